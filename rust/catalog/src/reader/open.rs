//! Opening the latest commit of a catalog without writing to it.

use std::path::Path;
use std::sync::Arc;

use toolvane_ingest::Progress;

use crate::analysis::StaticEmbeddings;
use crate::reader::segment::IfOutdated;
use crate::store::manifest::Manifest;
use crate::{Error, Result, Snapshot};

impl Snapshot {
    /// Opens the catalog in `folder` without ever writing to it.
    pub(crate) fn read_only(
        folder: &Path,
        table: &Arc<StaticEmbeddings>,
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

    /// The same commit with the static embeddings, which every index has beside an embedder's.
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

pub(crate) fn latest(
    folder: &Path,
    table: &Arc<StaticEmbeddings>,
    earlier: Option<&Snapshot>,
    if_outdated: IfOutdated<'_>,
) -> Result<Snapshot> {
    loop {
        let manifest = Manifest::read(folder)?;
        match Snapshot::of(folder, &manifest, table, earlier, if_outdated) {
            // A writer has committed and deleted files of the manifest that was read.
            Err(Error::Io { .. }) if Manifest::read(folder)? != manifest => {}
            opened => return opened,
        }
    }
}
