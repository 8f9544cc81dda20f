//! A new file that is synced in the background as it is written, so that the last fsync is short.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::thread::{self, JoinHandle};

const BUFFER_BYTES: usize = 256 << 10;
/// A sync is started for about this many bytes.
const SYNC_BYTES: usize = 8 << 20;

pub(super) struct DiskFile {
    file: BufWriter<File>,
    unsynced: usize,
    syncing: Option<JoinHandle<io::Result<()>>>,
}

impl DiskFile {
    pub(super) fn create(path: &Path) -> io::Result<Self> {
        let file = BufWriter::with_capacity(BUFFER_BYTES, File::create_new(path)?);
        Ok(Self { file, unsynced: 0, syncing: None })
    }

    pub(super) fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        for piece in bytes.chunks(SYNC_BYTES) {
            self.file.write_all(piece)?;
            self.unsynced += piece.len();
            if self.unsynced >= SYNC_BYTES && self.syncing.iter().all(JoinHandle::is_finished) {
                self.await_sync()?;
                let file = self.file.get_ref().try_clone()?;
                self.syncing = Some(thread::Builder::new().spawn(move || file.sync_data())?);
                self.unsynced = 0;
            }
        }
        Ok(())
    }

    /// Returns once all of the file is on disk.
    pub(super) fn close(mut self) -> io::Result<()> {
        self.file.flush()?;
        self.await_sync()?;
        self.file.get_ref().sync_all()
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
        let mut file = DiskFile::create(&path).unwrap();
        file.append(&bytes[..10]).unwrap();
        file.append(&bytes[10..]).unwrap();
        file.close().unwrap();
        assert!(std::fs::read(path).unwrap() == bytes);
    }
}
