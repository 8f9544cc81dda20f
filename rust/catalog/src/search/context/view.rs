//! The parts of a snapshot that a search reads, opened once.

use super::descriptions::Descriptions;
use super::server_table::{ServerStats, ServerTable};
use crate::index::keys::Keys;
use crate::index::postings::Postings;
use crate::index::space::Space;
use crate::index::traits::Traits;
use crate::reader::snapshot::Row;
use crate::{Result, Snapshot};

pub(crate) struct View<'a> {
    pub(crate) snapshot: &'a Snapshot,
    pub(crate) server_table: &'a ServerTable,
    /// By segment.
    pub(crate) columns: Vec<Columns<'a>>,
    pub(crate) tools: usize,
    pub(crate) descriptions: Descriptions,
}

pub(crate) struct Columns<'a> {
    pub(crate) postings: Postings<'a>,
    pub(crate) space: Space<'a>,
    pub(crate) editions: Keys<'a>,
    pub(crate) traits: &'a [Traits],
}

impl<'a> View<'a> {
    pub(crate) fn new(snapshot: &'a Snapshot, server_table: &'a ServerTable) -> Result<Self> {
        let columns = snapshot.segments.iter().map(|segment| {
            Ok(Columns {
                postings: segment.index.postings()?,
                space: segment.space()?,
                editions: segment.index.editions()?,
                traits: segment.index.traits()?,
            })
        });
        let columns = columns.collect::<Result<_>>()?;
        let (tools, descriptions) = (snapshot.tool_count(), Descriptions::default());
        Ok(Self { snapshot, server_table, columns, tools, descriptions })
    }

    /// Whether the stored vectors are static embeddings, and so in MiniLM's space.
    pub(crate) fn has_static_vectors(&self) -> bool {
        self.snapshot.manifest.embedder.is_none()
    }

    /// 1 for a catalog of up to 100 tools, falling to 0 at 100,000.
    pub(crate) fn smallness(&self) -> f32 {
        ((5.0 - (self.tools as f32).log10()) / 3.0).clamp(0.0, 1.0)
    }

    /// The server of a live row.
    pub(crate) fn server_of(&self, row: Row) -> &'a ServerStats {
        self.server_table.of_row(row).expect("the row is live")
    }

    /// Orders live rows by server id, and then as their source lists them.
    pub(crate) fn tie_break_key(&self, row: Row) -> (usize, u32) {
        (self.server_of(row).number, row.row)
    }

    /// The rows, best first.
    pub(crate) fn sort_by_score(&self, mut scored: Vec<(f32, Row)>) -> Vec<Row> {
        scored.sort_unstable_by(|a, b| {
            b.0.total_cmp(&a.0).then_with(|| self.tie_break_key(a.1).cmp(&self.tie_break_key(b.1)))
        });
        scored.into_iter().map(|(_, row)| row).collect()
    }

    pub(crate) fn traits(&self, row: Row) -> Traits {
        self.columns[row.segment].traits[row.row as usize]
    }
}
