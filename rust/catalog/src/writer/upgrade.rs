//! Opening a catalog that another version of toolvane indexed, which may write to it.

use std::path::Path;
use std::sync::Arc;

use toolvane_ingest::Progress;

use super::{Verification, Writer};
use crate::analysis::StaticEmbeddings;
use crate::reader::open::latest;
use crate::reader::segment::IfOutdated;
use crate::store::lock::IfLocked;
use crate::store::transaction::Transaction;
use crate::{Error, Result, Snapshot};

impl Snapshot {
    /// Opens the catalog in `folder`.
    ///
    /// Indexes that another version derived are rebuilt from the records: on disk if the catalog
    /// can be written just now, and otherwise in memory.
    pub fn open(folder: &Path, table: &Arc<StaticEmbeddings>, progress: &Progress) -> Result<Self> {
        match latest(folder, table, None, IfOutdated::Fail) {
            Err(Error::Outdated(_)) => {}
            opened => return opened,
        }
        let upgraded = Transaction::begin(folder, IfLocked::Fail, progress)
            .and_then(|transaction| {
                Writer::recover(transaction, table, Verification::Trailer, progress)
            })
            .and_then(|writer| writer.commit(None, progress));
        match upgraded {
            Err(cause @ (Error::Io { .. } | Error::Locked { .. })) => progress.warn(format!(
                "another version of toolvane indexed {}, so it is indexed again in memory, which \
                 takes time on each start. It could not be updated on disk: {cause}",
                folder.display()
            )),
            other => other?,
        }
        Self::read_only(folder, table, progress)
    }
}
