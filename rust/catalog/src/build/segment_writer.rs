//! Writing one new segment from servers that many threads deliver.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Mutex;

use toolvane_spec::Note;
use toolvane_tools::Api;

use crate::Result;
use crate::embed::Table;
use crate::index;
use crate::index::analyzer::{Analyzer, Rows};
use crate::index::postings::Vocabulary;
use crate::store::manifest::{FileKind, SegmentEntry};
use crate::store::pack;
use crate::store::records::{RecordsWriter, Server};

pub(super) struct SegmentWriter<'a> {
    folder: &'a Path,
    number: u64,
    table: &'a Table,
    vocabulary: &'a Vocabulary,
    analyzer: Analyzer<'a>,
    /// One lock, so that records and rows stay in the same order.
    written: Mutex<(RecordsWriter, Rows)>,
}

impl<'a> SegmentWriter<'a> {
    pub(super) fn create(
        folder: &'a Path,
        number: u64,
        table: &'a Table,
        vocabulary: &'a Vocabulary,
    ) -> Result<Self> {
        let records = RecordsWriter::create(FileKind::Records.path(folder, number))?;
        let (analyzer, written) = (Analyzer::new(table, vocabulary), (records, Rows::default()));
        Ok(Self { folder, number, table, vocabulary, analyzer, written: Mutex::new(written) })
    }

    pub(super) fn add(&self, server: Server, api: &Api, notes: &[Note]) -> Result<()> {
        let (pack, batches) =
            rayon::join(|| pack::write(api, notes), || self.analyzer.rows(&server.id, api));
        let (records, rows) = &mut *self.written.lock().expect("appending does not panic");
        for batch in &batches {
            rows.append(batch);
        }
        records.push(server, &pack)
    }

    pub(super) fn finish(self) -> Result<SegmentEntry> {
        let (records, rows) = self.written.into_inner().expect("appending does not panic");
        let path = FileKind::Index.path(self.folder, self.number);
        let (recorded, indexed) = rayon::join(
            || records.finish(),
            || index::write(path, &rows, self.vocabulary, self.table),
        );
        recorded.and(indexed)?;
        let number = self.number;
        Ok(SegmentEntry { records: number, index: number, graph: None, removed: BTreeSet::new() })
    }
}
