//! An immutable batch of servers, as one manifest sees it.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use toolvane_ingest::Progress;

use crate::analysis::StaticEmbeddings;
use crate::index::analyzer::Analyzer;
use crate::index::graph::Graph;
use crate::index::postings::{PostingList, Vocabulary};
use crate::index::space::Space;
use crate::index::{self, Index};
use crate::store::manifest::SegmentEntry;
use crate::store::records::Records;
use crate::store::sections::{SectionFile, SectionWriter};
use crate::{Error, Result};

/// What to do about an index that another version of toolvane derived.
#[derive(Clone, Copy)]
pub(crate) enum IfOutdated<'a> {
    Fail,
    RebuildInMemory(&'a Progress),
}

pub(crate) struct Segment {
    entry: SegmentEntry,
    pub(crate) records: Arc<Records>,
    pub(crate) index: Arc<Index>,
    pub(crate) graph: Option<Arc<Graph>>,
    /// From a user's embedder. They take the place of the index's.
    pub(crate) vectors: Option<Arc<SectionFile>>,
    /// The slots of the servers that have not been removed.
    pub(crate) live_slots: Vec<usize>,
    /// Their rows, ascending, with adjacent ranges joined.
    pub(crate) live_rows: Vec<Range<u32>>,
}

impl Segment {
    /// Opens the segment of `entry`, unless its files are those of one that is `open` already.
    pub(crate) fn open(
        folder: &Path,
        entry: &SegmentEntry,
        table: &StaticEmbeddings,
        open: &[Segment],
        if_outdated: IfOutdated<'_>,
    ) -> Result<Self> {
        if let Some(same) = open.iter().find(|it| it.entry.files().eq(entry.files())) {
            return Ok(Self::new(
                entry,
                same.records.clone(),
                same.index.clone(),
                same.graph.clone(),
                same.vectors.clone(),
            ));
        }
        let records = Arc::new(Records::open(entry.records.open(folder)?)?);
        let (index, graph) = match (Index::open(entry.index.open(folder)?, table), if_outdated) {
            (Err(Error::Outdated(_)), IfOutdated::RebuildInMemory(progress)) => {
                let rebuilt = reindex(&records, table, SectionWriter::in_memory(), progress)?;
                (Index::open(rebuilt, table)?, None)
            }
            (index, _) => (index?, entry.graph.as_ref().map(|it| it.open(folder)).transpose()?),
        };
        let vectors = entry.vectors.as_ref().map(|it| it.open(folder)).transpose()?.map(Arc::new);
        Ok(Self::new(entry, records, Arc::new(index), graph.map(Graph::new).map(Arc::new), vectors))
    }

    /// The segment of two files that were just written, and that no manifest names.
    pub(crate) fn in_memory(
        records: SectionFile,
        index: SectionFile,
        table: &StaticEmbeddings,
    ) -> Result<Self> {
        let entry = SegmentEntry::new(&records, &index);
        let (records, index) = (Records::open(records)?, Index::open(index, table)?);
        Ok(Self::new(&entry, Arc::new(records), Arc::new(index), None, None))
    }

    fn new(
        entry: &SegmentEntry,
        records: Arc<Records>,
        index: Arc<Index>,
        graph: Option<Arc<Graph>>,
        vectors: Option<Arc<SectionFile>>,
    ) -> Self {
        let is_live = |slot: &usize| !entry.removed.contains(&records.server(*slot).id);
        let live_slots: Vec<_> = records.slots().filter(is_live).collect();
        let mut live_rows: Vec<Range<u32>> = Vec::new();
        for rows in live_slots.iter().map(|&slot| records.rows(slot)) {
            match live_rows.last_mut() {
                Some(last) if last.end == rows.start => last.end = rows.end,
                _ => live_rows.push(rows),
            }
        }
        Self { entry: entry.clone(), records, index, graph, vectors, live_slots, live_rows }
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &SectionFile> {
        let graph = self.graph.as_ref().map(|graph| &graph.file);
        [&*self.records.file, &self.index.file]
            .into_iter()
            .chain(graph)
            .chain(self.vectors.as_deref())
    }

    /// The vectors that searches use.
    pub(crate) fn space(&self) -> Result<Space<'_>> {
        self.vectors.as_deref().map_or_else(|| self.index.space(), Space::open)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.files().map(|file| file.bytes().len()).sum()
    }

    pub(crate) fn live_tools(&self) -> usize {
        self.live_rows.iter().map(Range::len).sum()
    }

    /// How many rows of `list` are live.
    pub(crate) fn count_live(&self, list: PostingList<'_>) -> usize {
        // Most segments have lost nothing, and then the list need not be read.
        if self.live_slots.len() == self.records.slots().len() {
            return list.rows.len().min(self.records.row_count());
        }
        self.live_rows.iter().map(|rows| list.within(rows).rows.len()).sum()
    }

    pub(crate) fn is_live(&self, row: u32) -> bool {
        let at = self.live_rows.partition_point(|rows| rows.end <= row);
        self.live_rows.get(at).is_some_and(|rows| rows.contains(&row))
    }
}

/// Derives the index of `records` anew, removed servers included, since rows keep their numbers.
pub(crate) fn reindex(
    records: &Records,
    table: &StaticEmbeddings,
    out: SectionWriter,
    progress: &Progress,
) -> Result<SectionFile> {
    let vocabulary = Vocabulary::default();
    let analyzer = Analyzer::new(table, &vocabulary);
    let rows_of = |slot: usize| {
        progress.check()?;
        Ok(analyzer.rows(&records.server(slot).id, &records.pack(slot)?.current_api()?, None))
    };
    let by_server = records.slots().into_par_iter().map(rows_of).collect::<Result<Vec<_>>>()?;
    let rows = Vec::from_iter(by_server.into_iter().flatten());
    index::write(out, &rows, &vocabulary, table)
}
