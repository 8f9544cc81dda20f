//! Changing a catalog: one writer at a time, and one rename as the only commit.
//!
//! Until that rename, new files are invisible to readers. Whatever the manifest on disk does not
//! name is swept away when a transaction starts and when it ends, however it ends.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::manifest::{self, FileKind, Manifest};
use super::sections::to_json;
use crate::error::AtPath;
use crate::{Error, Progress, Result};

/// Made before anything else, so it also marks the folder of an unfinished first build as ours.
const LOCK_FILE: &str = "toolvane.lock";
const NEXT_MANIFEST: &str = "catalog.manifest.next";
const LOCK_POLL: Duration = Duration::from_millis(50);

pub(crate) struct Transaction {
    pub(crate) folder: PathBuf,
    /// What will be committed.
    pub(crate) manifest: Manifest,
    _lock: File,
}

impl Transaction {
    /// Takes the catalog in `folder`, or a new one, as soon as no other writer has it.
    pub(crate) fn begin(folder: &Path, progress: &Progress) -> Result<Self> {
        let ours = [LOCK_FILE, manifest::FILE].iter().any(|name| folder.join(name).is_file());
        if !ours && folder.exists() && !is_empty_folder(folder)? {
            return Err(Error::NotACatalog(folder.to_owned()));
        }
        fs::create_dir_all(folder).at(folder)?;
        let lock = lock(&folder.join(LOCK_FILE), progress)?;
        sweep(folder)?;
        let manifest = Manifest::read(folder)?.unwrap_or_else(Manifest::empty);
        Ok(Self { folder: folder.to_owned(), manifest, _lock: lock })
    }

    /// A number for a new file.
    pub(crate) fn next_number(&mut self) -> u64 {
        self.manifest.next_number += 1;
        self.manifest.next_number - 1
    }

    pub(crate) fn commit(self, progress: &Progress) -> Result<()> {
        if Manifest::read(&self.folder)?.as_ref() == Some(&self.manifest) {
            return Ok(());
        }
        let next = self.folder.join(NEXT_MANIFEST);
        let mut file = File::create(&next).at(&next)?;
        file.write_all(&to_json(&self.manifest)).and_then(|()| file.sync_all()).at(&next)?;
        drop(file);
        sync_folder(&self.folder)?;
        progress.begin_commit()?;
        fs::rename(&next, self.folder.join(manifest::FILE)).at(&next)?;
        sync_folder(&self.folder)
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        // What cannot be swept now is only garbage, which the next writer meets again.
        let _ = sweep(&self.folder);
    }
}

fn is_empty_folder(path: &Path) -> Result<bool> {
    Ok(path.is_dir() && fs::read_dir(path).at(path)?.next().is_none())
}

fn lock(path: &Path, progress: &Progress) -> Result<File> {
    let file = File::options().create(true).write(true).truncate(false).open(path).at(path)?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error).at(path),
            Err(TryLockError::WouldBlock) => progress.check()?,
        }
        std::thread::sleep(LOCK_POLL);
    }
}

/// Deletes the files that are named like ours and that the manifest on disk does not name.
fn sweep(folder: &Path) -> Result<()> {
    let manifest = Manifest::read(folder)?.unwrap_or_else(Manifest::empty);
    let live: HashSet<_> = manifest.files(folder).collect();
    for entry in fs::read_dir(folder).at(folder)? {
        let path = entry.at(folder)?.path();
        let number = path.file_stem().and_then(|stem| stem.to_str()?.parse().ok());
        let ours = path.ends_with(NEXT_MANIFEST)
            || number.is_some_and(|n| FileKind::ALL.iter().any(|k| k.path(folder, n) == path));
        if ours && !live.contains(&path) {
            // Windows refuses while a reader has the file mapped.
            let _ = fs::remove_file(&path);
        }
    }
    Ok(())
}

/// Makes the folder's entries durable. Windows neither needs nor allows this.
fn sync_folder(folder: &Path) -> Result<()> {
    if cfg!(unix) {
        File::open(folder).and_then(|folder| folder.sync_all()).at(folder)?;
    }
    Ok(())
}
