//! A catalog's write lock. The operating system releases it when its holder dies.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use toolvane_ingest::Progress;

use crate::error::AtPath;
use crate::{Error, Result};

/// Made before anything else, so it also marks the folder of an unfinished first build as ours.
pub(super) const FILE: &str = "toolvane.lock";
const POLL: Duration = Duration::from_millis(50);

/// What to do while another writer has the lock.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum IfLocked {
    Wait,
    Fail,
}

pub(super) struct Lock(File);

impl Lock {
    pub(super) fn take(folder: &Path, if_locked: IfLocked, progress: &Progress) -> Result<Self> {
        let path = &folder.join(FILE);
        let file = File::options().create(true).write(true).truncate(false).open(path).at(path)?;
        for attempt in 0.. {
            match file.try_lock() {
                Ok(()) => break,
                Err(TryLockError::Error(error)) => return Err(error).at(path),
                Err(TryLockError::WouldBlock) => progress.check()?,
            }
            let locked = || Error::Locked { path: folder.to_owned(), holder: holder(path) };
            match (if_locked, attempt) {
                (IfLocked::Fail, _) => return Err(locked()),
                // By the second attempt, even a new holder has written its process id.
                (IfLocked::Wait, 1) => progress.warn(format!("{}; waiting for it", locked())),
                (IfLocked::Wait, _) => {}
            }
            std::thread::sleep(POLL);
        }
        // The process id only improves the message of those who wait, so a failure is ignored.
        let _ = file.set_len(0).and_then(|()| write!(&file, "process {}", std::process::id()));
        Ok(Self(file))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing would not do: a forked child shares the open file, and with it the lock.
        let _ = self.0.unlock();
    }
}

fn holder(path: &Path) -> String {
    let text = fs::read_to_string(path).ok().filter(|text| !text.is_empty());
    text.unwrap_or_else(|| "another process".to_owned())
}
