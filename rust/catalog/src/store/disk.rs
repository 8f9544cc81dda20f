//! A new file that is synced in the background as it is written, so that the last fsync is short.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::thread::{self, JoinHandle};

/// Linux can cache an aligned write of this size as a huge page, and map it as one. That spares
/// searches many misses of the TLB.
pub(super) const HUGE_BLOCK_BYTES: usize = 2 << 20;
/// For a file that is read here and there, since touching a huge page maps all of it.
pub(super) const SMALL_BLOCK_BYTES: usize = 256 << 10;
/// A sync is started for about this many bytes.
const SYNC_BYTES: usize = 8 << 20;

pub(super) struct DiskFile {
    file: File,
    block_bytes: usize,
    /// The start of the next block.
    pending: Vec<u8>,
    unsynced: usize,
    syncing: Option<JoinHandle<io::Result<()>>>,
}

impl DiskFile {
    pub(super) fn create(path: &Path, block_bytes: usize) -> io::Result<Self> {
        let file = File::create_new(path)?;
        Ok(Self { file, block_bytes, pending: Vec::new(), unsynced: 0, syncing: None })
    }

    pub(super) fn append(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        while let Some(rest_of_block) = bytes.split_off(..self.block_bytes - self.pending.len()) {
            if self.pending.is_empty() {
                self.file.write_all(rest_of_block)?;
            } else {
                self.pending.extend_from_slice(rest_of_block);
                self.file.write_all(&self.pending)?;
                self.pending.clear();
            }
            self.unsynced += self.block_bytes;
            if self.unsynced >= SYNC_BYTES && self.syncing.iter().all(JoinHandle::is_finished) {
                self.await_sync()?;
                let file = self.file.try_clone()?;
                self.syncing = Some(thread::Builder::new().spawn(move || file.sync_data())?);
                self.unsynced = 0;
            }
        }
        self.pending.extend_from_slice(bytes);
        Ok(())
    }

    /// Returns once all of the file is on disk.
    pub(super) fn close(mut self) -> io::Result<()> {
        self.file.write_all(&self.pending)?;
        self.await_sync()?;
        self.file.sync_all()
    }

    /// The system reports a failed write to one sync only, so the result of each is checked.
    fn await_sync(&mut self) -> io::Result<()> {
        self.syncing.take().map_or(Ok(()), |sync| sync.join().expect("syncing does not panic"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_takes_several_syncs_is_whole() {
        let folder = tempfile::tempdir().unwrap();
        let (path, bytes) = (folder.path().join("file"), b"abc".repeat(SYNC_BYTES));
        let mut file = DiskFile::create(&path, HUGE_BLOCK_BYTES).unwrap();
        file.append(&bytes[..10]).unwrap();
        file.append(&bytes[10..]).unwrap();
        file.close().unwrap();
        assert!(std::fs::read(path).unwrap() == bytes);
    }
}
