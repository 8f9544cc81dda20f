//! Opening the latest commit of a catalog, whichever version of toolvane indexed it.

use std::path::Path;
use std::sync::Arc;

use crate::embed::Table;
use crate::segment::IfOutdated;
use crate::store::lock::IfLocked;
use crate::store::manifest::Manifest;
use crate::store::transaction::Transaction;
use crate::write::{Scrutiny, Writer};
use crate::{Error, Progress, Result, Snapshot};

impl Snapshot {
    /// Opens the catalog in `folder`.
    ///
    /// Indexes that another version derived are rebuilt from the records: on disk if the catalog
    /// can be written just now, and otherwise in memory.
    pub fn open(folder: &Path, table: &Arc<Table>, progress: &Progress) -> Result<Self> {
        match latest(folder, table, None, IfOutdated::Fail) {
            Err(Error::Outdated(_)) => {}
            opened => return opened,
        }
        let upgraded = Transaction::begin(folder, IfLocked::Fail, progress)
            .and_then(|transaction| Writer::mend(transaction, table, Scrutiny::Ends, progress))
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

    /// Opens the catalog in `folder` without ever writing to it.
    pub(crate) fn read_only(
        folder: &Path,
        table: &Arc<Table>,
        progress: &Progress,
    ) -> Result<Self> {
        latest(folder, table, None, IfOutdated::RebuildInMemory(progress))
    }

    /// The hash of the endpoint that embedded the catalog, if it has one.
    pub fn endpoint(&self) -> Option<&str> {
        self.manifest.embedder.as_ref()?.endpoint.as_deref()
    }

    /// The hash of the MCP entry that `server` was listed from, if the catalog has one.
    pub fn launch(&self, server: &str) -> Option<&str> {
        self.manifest.launches.get(server).map(String::as_str)
    }

    /// The same commit with the token table's vectors, which every index has beside an embedder's.
    pub fn without_embedder(&self, folder: &Path, progress: &Progress) -> Result<Self> {
        let mut manifest = self.manifest.clone();
        manifest.embedder = None;
        for entry in &mut manifest.segments {
            (entry.vectors, entry.graph) = (None, None);
        }
        Self::of(folder, &manifest, &self.table, None, IfOutdated::RebuildInMemory(progress))
    }

    /// Whether `folder` holds another commit than this one. That costs one small read.
    pub fn is_behind(&self, folder: &Path) -> Result<bool> {
        Ok(Manifest::read(folder)? != self.manifest)
    }

    /// The latest commit in `folder`, sharing this one's files where they are still in use.
    ///
    /// It never writes, so readers of two versions do not undo each other's indexes for ever.
    pub fn reopen(&self, folder: &Path, progress: &Progress) -> Result<Self> {
        latest(folder, &self.table, Some(self), IfOutdated::RebuildInMemory(progress))
    }
}

fn latest(
    folder: &Path,
    table: &Arc<Table>,
    earlier: Option<&Snapshot>,
    if_outdated: IfOutdated<'_>,
) -> Result<Snapshot> {
    loop {
        let manifest = Manifest::read(folder)?;
        match Snapshot::of(folder, &manifest, table, earlier, if_outdated) {
            // A writer has committed and swept away files of the manifest that was read.
            Err(Error::Io { .. }) if Manifest::read(folder)? != manifest => {}
            opened => return opened,
        }
    }
}
