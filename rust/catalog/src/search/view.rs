//! The parts of a snapshot that a search reads, opened once.

use super::directory::{Directory, Listing};
use super::interpreter::Interpreter;
use super::weights::{Evidence, Weights};
use crate::index::Traits;
use crate::index::keys::Keys;
use crate::index::postings::Postings;
use crate::index::space::Space;
use crate::reader::snapshot::Row;
use crate::{Result, Snapshot};

pub(super) struct View<'a> {
    pub(super) snapshot: &'a Snapshot,
    pub(super) directory: &'a Directory,
    pub(super) weights: &'a Weights,
    pub(super) interpreter: &'a Interpreter,
    /// By segment.
    pub(super) columns: Vec<Columns<'a>>,
    pub(super) tools: usize,
}

pub(super) struct Columns<'a> {
    pub(super) postings: Postings<'a>,
    pub(super) space: Space<'a>,
    pub(super) editions: Keys<'a>,
    pub(super) traits: &'a [Traits],
}

impl<'a> View<'a> {
    pub(super) fn new(
        snapshot: &'a Snapshot,
        directory: &'a Directory,
        weights: &'a Weights,
        interpreter: &'a Interpreter,
    ) -> Result<Self> {
        let columns = snapshot.segments.iter().map(|segment| {
            Ok(Columns {
                postings: segment.index.postings()?,
                space: segment.space()?,
                editions: segment.index.editions()?,
                traits: segment.index.traits()?,
            })
        });
        let columns = columns.collect::<Result<_>>()?;
        Ok(Self {
            snapshot,
            directory,
            weights,
            interpreter,
            columns,
            tools: snapshot.tool_count(),
        })
    }

    /// Whether the stored vectors are the token table's, and so in MiniLM's space.
    pub(super) fn has_table_vectors(&self) -> bool {
        self.snapshot.manifest.embedder.is_none()
    }

    /// What the features rest on, before any reranking.
    pub(super) fn evidence(&self) -> Evidence {
        if self.has_table_vectors() { Evidence::Table } else { Evidence::Foreign }
    }

    /// The server of a live row.
    pub(super) fn server_of(&self, row: Row) -> &'a Listing {
        self.directory.in_slot(self.snapshot.slot_of(row)).expect("the row is live")
    }

    /// Orders live rows by server id, and then as their source lists them.
    pub(super) fn place(&self, row: Row) -> (usize, u32) {
        (self.server_of(row).number, row.row)
    }

    /// The rows, best first.
    pub(super) fn in_order(&self, mut scored: Vec<(f32, Row)>) -> Vec<Row> {
        scored.sort_unstable_by(|a, b| {
            b.0.total_cmp(&a.0).then_with(|| self.place(a.1).cmp(&self.place(b.1)))
        });
        scored.into_iter().map(|(_, row)| row).collect()
    }

    pub(super) fn traits(&self, row: Row) -> Traits {
        self.columns[row.segment].traits[row.row as usize]
    }
}
