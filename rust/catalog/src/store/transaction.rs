//! Changing a catalog's files: one writer at a time, and one rename as the only commit.
//!
//! Until that rename, new files are invisible to readers. Whatever the manifest on disk does not
//! name is garbage, which is deleted when a transaction starts and when it ends, however it ends.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use toolvane_ingest::Progress;

use super::disk::{HUGE_BLOCK_BYTES, SMALL_BLOCK_BYTES};
use super::lock::{self, IfLocked, Lock};
use super::manifest::{self, Manifest};
use super::sections::SectionWriter;
use crate::error::AtPath;
use crate::{Error, Result};

/// It exists all through a first build, which tells that from a catalog that lost its manifest.
const DRAFT_MANIFEST: &str = "catalog.manifest.next";

#[derive(Clone, Copy)]
pub(crate) enum FileKind {
    Records,
    Index,
    Graph,
    Vectors,
}

impl FileKind {
    const ALL: [Self; 4] = [Self::Records, Self::Index, Self::Graph, Self::Vectors];

    fn name(self, number: u64) -> String {
        let extension = match self {
            Self::Records => "records",
            Self::Index => "index",
            Self::Graph => "graph",
            Self::Vectors => "vectors",
        };
        format!("{number:06}.{extension}")
    }
}

pub(crate) struct Transaction {
    pub(crate) folder: PathBuf,
    /// What will be committed.
    pub(crate) manifest: Manifest,
    _lock: Lock,
}

impl Transaction {
    /// Takes the catalog in `folder`, or a new one.
    pub(crate) fn begin(folder: &Path, if_locked: IfLocked, progress: &Progress) -> Result<Self> {
        // In this order, a first build that starts in between is not taken for unrelated files.
        let occupied = folder.exists() && !(folder.is_dir() && names(folder)?.is_empty());
        if occupied && ![lock::FILE, manifest::FILE].iter().any(|it| folder.join(it).is_file()) {
            return Err(Error::NotACatalog(folder.to_owned()));
        }
        fs::create_dir_all(folder).at(folder)?;
        let lock = Lock::take(folder, if_locked, progress)?;
        let manifest = match Manifest::find(folder)? {
            Some(manifest) => manifest,
            None => start_first_build(folder)?,
        };
        collect_garbage(folder)?;
        Ok(Self { folder: folder.to_owned(), manifest, _lock: lock })
    }

    pub(crate) fn create(&mut self, kind: FileKind) -> Result<SectionWriter> {
        self.manifest.next_number += 1;
        let path = self.folder.join(kind.name(self.manifest.next_number - 1));
        let is_index = matches!(kind, FileKind::Index);
        SectionWriter::create(path, if is_index { HUGE_BLOCK_BYTES } else { SMALL_BLOCK_BYTES })
    }

    pub(crate) fn commit(mut self, progress: &Progress) -> Result<()> {
        self.manifest.raise_format();
        let next_number = self.manifest.next_number;
        let committed = Manifest::find(&self.folder)?.map(|old| Manifest { next_number, ..old });
        if committed.as_ref() == Some(&self.manifest) {
            return Ok(());
        }
        let draft = self.folder.join(DRAFT_MANIFEST);
        let mut file = File::create(&draft).at(&draft)?;
        file.write_all(&self.manifest.to_text()).and_then(|()| file.sync_all()).at(&draft)?;
        drop(file);
        sync_folder(&self.folder)?;
        progress.begin_commit()?;
        fs::rename(&draft, self.folder.join(manifest::FILE)).at(&draft)?;
        if let Err(error) = sync_folder(&self.folder) {
            progress.warn(format!("the change is made, but a power cut may undo it: {error}"));
        }
        Ok(())
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        // The next writer deletes whatever cannot be deleted now.
        let _ = collect_garbage(&self.folder);
    }
}

fn start_first_build(folder: &Path) -> Result<Manifest> {
    let draft = folder.join(DRAFT_MANIFEST);
    if !draft.exists() && names(folder)?.iter().any(|name| is_segment_file(name)) {
        return Err(Error::damaged(folder, format!("its {} is missing", manifest::FILE)));
    }
    File::create(&draft).at(&draft)?;
    sync_folder(folder)?;
    Ok(Manifest::empty())
}

/// Deletes the files that are named like ours and that the manifest on disk does not name.
fn collect_garbage(folder: &Path) -> Result<()> {
    let manifest = Manifest::find(folder)?;
    let live: HashSet<_> = manifest.iter().flat_map(Manifest::files).map(|it| &it.name).collect();
    let is_garbage = |name: &String| match name == DRAFT_MANIFEST {
        true => manifest.is_some(),
        false => is_segment_file(name) && !live.contains(name),
    };
    let garbage: Vec<_> = names(folder)?.into_iter().filter(is_garbage).collect();
    if !garbage.is_empty() {
        // A power cut must not bring back a manifest that names them.
        sync_folder(folder)?;
    }
    for name in garbage {
        // Windows refuses while a reader has the file mapped.
        let _ = fs::remove_file(folder.join(name));
    }
    Ok(())
}

fn names(folder: &Path) -> Result<Vec<String>> {
    let entries = fs::read_dir(folder).at(folder)?;
    entries.map(|entry| Ok(entry.at(folder)?.file_name().to_string_lossy().into_owned())).collect()
}

fn is_segment_file(name: &str) -> bool {
    let number = name.split_once('.').and_then(|(stem, _)| stem.parse().ok());
    number.is_some_and(|number| FileKind::ALL.iter().any(|kind| kind.name(number) == name))
}

/// Makes the folder's entries durable. Windows neither needs nor allows this.
fn sync_folder(folder: &Path) -> Result<()> {
    if cfg!(unix) {
        File::open(folder).and_then(|folder| folder.sync_all()).at(folder)?;
    }
    Ok(())
}
