//! Changing a catalog: builds, merges and maintenance.
//!
//! Every change goes through a [`Writer`], which recovers the derived files, applies the change,
//! compacts segments, adds HNSW graphs and commits.

pub(crate) mod build;
mod compaction;
mod embedded;
mod in_memory;
pub(crate) mod maintenance;
pub(crate) mod merge;
mod salvage;
mod segment_writer;
mod upgrade;

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use toolvane_ingest::Progress;

use self::compaction::Size;
use self::segment_writer::{SegmentFiles, SegmentWriter};
use crate::analysis::identity::Identity;
use crate::analysis::{Embedder, StaticEmbeddings};
use crate::index::{Index, graph};
use crate::reader::segment::{IfOutdated, Segment, reindex};
use crate::store::lock::IfLocked;
use crate::store::manifest::{FileId, IndexKind, SegmentEntry};
use crate::store::records::Records;
use crate::store::sections::{SectionFile, SectionWriter};
use crate::store::transaction::{FileKind, Transaction};
use crate::{Error, Result, Snapshot};

/// From this many tools up, [`IndexKind::Auto`] builds HNSW graphs of another embedder's vectors.
/// The static embeddings' binary vectors are scanned as fast as a graph is searched.
const AUTO_GRAPH_TOOLS: usize = 500_000;
/// Even then, a segment with fewer tools is scanned about as fast as a graph is searched.
const AUTO_GRAPH_SEGMENT_TOOLS: usize = 20_000;

/// How closely files are checked before they are kept.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Verification {
    /// Only the end of each file is read, which finds a truncated one.
    Trailer,
    /// Every byte is read.
    Checksum,
}

pub(crate) struct Writer {
    /// The catalog before the change. Its segments stay the first of the manifest's.
    pub(crate) before: Snapshot,
    transaction: Transaction,
    /// Damaged records files, whose intact servers must move to a new segment.
    corrupt: Vec<FileId>,
}

impl Writer {
    /// Takes the catalog in `folder` or a new one, once no other writer has it.
    pub(crate) fn begin(
        folder: &Path,
        table: &Arc<StaticEmbeddings>,
        progress: &Progress,
    ) -> Result<Self> {
        let transaction = Transaction::begin(folder, IfLocked::Wait, progress)?;
        Self::recover(transaction, table, Verification::Trailer, progress)
    }

    /// Starts by replacing the derived files that are outdated, missing or damaged.
    pub(crate) fn recover(
        mut transaction: Transaction,
        table: &Arc<StaticEmbeddings>,
        verification: Verification,
        progress: &Progress,
    ) -> Result<Self> {
        let folder = &transaction.folder.clone();
        let open = |id: &FileId| {
            id.open(folder)
                .ok()
                .filter(|file| verification == Verification::Trailer || file.verify().is_ok())
        };
        let mut corrupt = Vec::new();
        for mut entry in std::mem::take(&mut transaction.manifest.segments) {
            if verification == Verification::Checksum && open(&entry.records).is_none() {
                if !salvage::drop_corrupt_servers(folder, &mut entry, progress)? {
                    continue;
                }
                corrupt.push(entry.records.clone());
            }
            if open(&entry.index).is_none_or(|file| Index::open(file, table).is_err()) {
                let records = Records::open(entry.records.open(folder)?)?;
                let out = transaction.create(FileKind::Index)?;
                (entry.index, entry.graph) =
                    (FileId::of(&reindex(&records, table, out, progress)?), None);
            }
            entry.graph.take_if(|graph| open(graph).is_none());
            transaction.manifest.segments.push(entry);
        }
        let before = Snapshot::of(folder, &transaction.manifest, table, None, IfOutdated::Fail)?;
        Ok(Self { before, transaction, corrupt })
    }

    pub(crate) fn new_files(&mut self) -> Result<SegmentFiles<SectionWriter>> {
        let records = self.transaction.create(FileKind::Records)?;
        Ok(SegmentFiles { records, index: self.transaction.create(FileKind::Index)? })
    }

    /// Adds a segment that was written to [`Self::new_files`].
    pub(crate) fn push(&mut self, files: &SegmentFiles<SectionFile>) -> &mut SegmentEntry {
        self.transaction.manifest.segments.push_mut(SegmentEntry::new(&files.records, &files.index))
    }

    /// Adds a copy of a segment that was written elsewhere.
    pub(crate) fn import_segment(
        &mut self,
        records: &[u8],
        index: &[u8],
    ) -> Result<&mut SegmentEntry> {
        let out = self.new_files()?;
        let files =
            SegmentFiles { records: out.records.copy(records)?, index: out.index.copy(index)? };
        Ok(self.push(&files))
    }

    /// Adds a copy of a graph or of vectors.
    pub(crate) fn import_file(&mut self, kind: FileKind, file: &SectionFile) -> Result<FileId> {
        Ok(FileId::of(&self.transaction.create(kind)?.copy(file.bytes())?))
    }

    /// Declares what embeds the segments to come. Only a catalog without any can change that.
    pub(crate) fn expect_vectors_of(&mut self, embedder: Option<&Identity>) -> Result<()> {
        let manifest = &mut self.transaction.manifest;
        if !manifest.segments.is_empty() {
            Identity::check(manifest.embedder.as_ref(), embedder)?;
        }
        manifest.embedder = embedder.cloned();
        Ok(())
    }

    /// The same for another catalog's segments, which must not redirect this one's queries.
    pub(crate) fn expect_segments_of(&mut self, embedder: Option<&Identity>) -> Result<()> {
        let manifest = &self.transaction.manifest;
        let mut embedder = embedder.cloned();
        if let (Some(ours), Some(theirs)) = (&manifest.embedder, &mut embedder)
            && !manifest.segments.is_empty()
            && ours.endpoint != theirs.endpoint
        {
            theirs.endpoint = None;
        }
        self.expect_vectors_of(embedder.as_ref())
    }

    /// Records the hash of the MCP entry that `server` was listed from.
    pub(crate) fn pin_launch(&mut self, server: &str, hash: &str) {
        self.transaction.manifest.launches.insert(server.to_owned(), hash.to_owned());
    }

    /// Gives the new segments their vectors, in a catalog that has an embedder.
    pub(crate) fn embed(
        &mut self,
        embedder: Option<&dyn Embedder>,
        progress: &Progress,
    ) -> Result<()> {
        let Some(identity) = self.transaction.manifest.embedder.clone() else { return Ok(()) };
        let current = self.current()?;
        for number in self.before.segments.len()..current.segments.len() {
            let reason =
                || format!("the catalog was embedded by {}; give that embedder", identity.name);
            let embedder = embedder.ok_or_else(|| Error::Embedder(reason().into()))?;
            let out = self.transaction.create(FileKind::Vectors)?;
            let file =
                embedded::write(out, &current, number, embedder, identity.dimensions, progress)?;
            self.transaction.manifest.segments[number].vectors = Some(FileId::of(&file));
        }
        Ok(())
    }

    /// Removes a server that the catalog had before.
    pub(crate) fn remove(&mut self, server: &str) -> Result<()> {
        let segment = self.before.slot_named(server)?.segment;
        self.transaction.manifest.segments[segment].removed.insert(server.to_owned());
        self.transaction.manifest.launches.remove(server);
        Ok(())
    }

    /// Makes the change visible. Without an `index`, the catalog keeps its kind.
    pub(crate) fn commit(mut self, index: Option<IndexKind>, progress: &Progress) -> Result<()> {
        self.transaction.manifest.index = index.unwrap_or(self.transaction.manifest.index);
        self.compact(progress)?;
        self.update_graphs(progress)?;
        // Windows cannot delete files that are still mapped.
        drop(self.before);
        self.transaction.commit(progress)
    }

    fn current(&self) -> Result<Snapshot> {
        let Transaction { folder, manifest, .. } = &self.transaction;
        Snapshot::of(folder, manifest, &self.before.table, Some(&self.before), IfOutdated::Fail)
    }

    fn compact(&mut self, progress: &Progress) -> Result<()> {
        let current @ Snapshot { segments, table, manifest, .. } = &self.current()?;
        self.transaction.manifest.launches.retain(|server, _| current.server(server).is_ok());
        self.transaction.manifest.downloads.retain(|_, it| current.server(&it.server).is_ok());
        self.transaction.manifest.lists.retain(|_, servers| {
            servers.retain(|server| current.server(server).is_ok());
            !servers.is_empty()
        });
        // An earlier release stored URLs whole, and a removed server stays in its file.
        let must_rewrite = |records: &Records| {
            self.corrupt.contains(&FileId::of(&records.file))
                || records.slots().any(|slot| records.server(slot).origin.has_credentials())
        };
        let size = |segment: &Segment| Size {
            live: segment.live_tools() + segment.live_slots.len(),
            stored: match must_rewrite(&segment.records) {
                true => usize::MAX / 4,
                false => segment.records.row_count() + segment.records.slots().len(),
            },
        };
        let groups = compaction::plan(&Vec::from_iter(segments.iter().map(size)));
        let mut stays = (0..segments.len()).map(|number| {
            !segments[number].live_slots.is_empty() && !groups.iter().any(|it| it.contains(&number))
        });
        self.transaction.manifest.segments.retain(|_| stays.next() == Some(true));

        for group in &groups {
            let ((), files) = SegmentWriter::write(self.new_files()?, table, |out| {
                group.iter().map(|&number| &segments[number]).try_for_each(|segment| {
                    let copy = |&slot| {
                        progress.check()?;
                        out.copy(segment, slot)
                    };
                    segment.live_slots.par_iter().try_for_each(copy)
                })
            })?;
            let files = files.expect("each segment of a group has a live server");
            let mut entry = SegmentEntry::new(&files.records, &files.index);
            if manifest.embedder.is_some() {
                let out = self.transaction.create(FileKind::Vectors)?;
                let copy = embedded::copy(out, &Records::open(files.records)?, current)?;
                entry.vectors = Some(FileId::of(&copy));
            }
            self.transaction.manifest.segments.push(entry);
        }
        Ok(())
    }

    fn update_graphs(&mut self, progress: &Progress) -> Result<()> {
        let current = self.current()?;
        let pays = current.embedder().is_some() && current.tool_count() >= AUTO_GRAPH_TOOLS;
        let min_tools = match current.manifest.index {
            IndexKind::Hnsw => 1,
            IndexKind::Auto if pays => AUTO_GRAPH_SEGMENT_TOOLS,
            IndexKind::Auto | IndexKind::Exact => usize::MAX,
        };
        for (number, segment) in current.segments.iter().enumerate() {
            let graph = match &segment.graph {
                _ if segment.live_tools() < min_tools => None,
                Some(graph) => Some(FileId::of(&graph.file)),
                None => {
                    let out = self.transaction.create(FileKind::Graph)?;
                    Some(FileId::of(&graph::write(out, segment.space()?.tools, progress)?))
                }
            };
            self.transaction.manifest.segments[number].graph = graph;
        }
        Ok(())
    }
}
