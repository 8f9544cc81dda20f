//! An immutable batch of servers, as one manifest sees it.

use std::ops::Range;
use std::path::Path;

use crate::Result;
use crate::embed::Table;
use crate::index::Index;
use crate::index::graph::Graph;
use crate::store::manifest::{FileKind, SegmentEntry};
use crate::store::records::Records;

pub(crate) struct Segment {
    pub(crate) records: Records,
    pub(crate) index: Index,
    pub(crate) graph: Option<Graph>,
    /// The slots of the servers that have not been removed.
    pub(crate) live_slots: Vec<usize>,
    /// Their rows, ascending, with neighbours joined.
    pub(crate) live_rows: Vec<Range<u32>>,
}

impl Segment {
    pub(crate) fn open(folder: &Path, entry: &SegmentEntry, table: &Table) -> Result<Self> {
        let records = Records::open(FileKind::Records.path(folder, entry.records))?;
        let is_live = |slot: &usize| !entry.removed.contains(&records.server(*slot).id);
        let live_slots: Vec<_> = records.slots().filter(is_live).collect();
        let mut live_rows: Vec<Range<u32>> = Vec::new();
        for rows in live_slots.iter().map(|&slot| records.rows(slot)) {
            match live_rows.last_mut() {
                Some(last) if last.end == rows.start => last.end = rows.end,
                _ => live_rows.push(rows),
            }
        }
        let graph = entry.graph.map(|number| Graph::open(FileKind::Graph.path(folder, number)));
        Ok(Self {
            index: Index::open(FileKind::Index.path(folder, entry.index), table)?,
            graph: graph.transpose()?,
            records,
            live_slots,
            live_rows,
        })
    }

    pub(crate) fn live_tools(&self) -> usize {
        self.live_rows.iter().map(Range::len).sum()
    }

    pub(crate) fn is_live(&self, row: u32) -> bool {
        let at = self.live_rows.partition_point(|rows| rows.end <= row);
        self.live_rows.get(at).is_some_and(|rows| rows.contains(&row))
    }
}
