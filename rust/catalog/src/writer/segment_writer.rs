//! Writing one new segment from servers that many threads deliver.

use std::sync::Mutex;

use toolvane_spec::Note;
use toolvane_tools::Api;

use crate::analysis::StaticEmbeddings;
use crate::index::analyzer::{Analyzer, Rows};
use crate::index::postings::Vocabulary;
use crate::reader::segment::Segment;
use crate::store::pack;
use crate::store::records::{RecordsWriter, Server};
use crate::store::sections::{SectionFile, SectionWriter};
use crate::{Result, index};

/// The two files that make a segment.
pub(crate) struct SegmentFiles<T> {
    pub(crate) records: T,
    pub(crate) index: T,
}

pub(crate) struct SegmentWriter<'a> {
    analyzer: Analyzer<'a>,
    /// One lock, so that records and rows stay in the same order.
    written: Mutex<(RecordsWriter, Vec<Rows>)>,
}

impl SegmentWriter<'_> {
    /// Writes the servers that `fill` delivers. If it delivers none, there is no segment.
    pub(crate) fn write<T>(
        out: SegmentFiles<SectionWriter>,
        table: &StaticEmbeddings,
        fill: impl FnOnce(&SegmentWriter<'_>) -> Result<T>,
    ) -> Result<(T, Option<SegmentFiles<SectionFile>>)> {
        let vocabulary = Vocabulary::default();
        let written = Mutex::new((RecordsWriter::new(out.records), Vec::new()));
        let writer = SegmentWriter { analyzer: Analyzer::new(table, &vocabulary), written };
        let result = fill(&writer)?;

        let (records, rows) = writer.written.into_inner().expect("appending does not panic");
        if records.is_empty() {
            return Ok((result, None));
        }
        let (records, index) =
            rayon::join(|| records.finish(), || index::write(out.index, &rows, &vocabulary, table));
        Ok((result, Some(SegmentFiles { records: records?, index: index? })))
    }

    pub(crate) fn add(&self, server: Server, api: &Api, notes: &[Note]) -> Result<()> {
        let write =
            if server.origin.has_credentials() { pack::write_redacted } else { pack::write };
        let (pack, rows) =
            rayon::join(|| write(api, notes), || self.analyzer.rows(&server.id, api, None));
        self.append(server, &pack, rows)
    }

    /// Takes over a server of another segment, without compressing or embedding it again.
    pub(crate) fn copy(&self, from: &Segment, slot: usize) -> Result<()> {
        // Damage must not be copied under a fresh checksum.
        from.records.check_pack(slot)?;
        let server = from.records.server(slot);
        let vectors = from.index.space()?.of_server(slot, from.records.rows(slot));
        let rows =
            self.analyzer.rows(&server.id, &from.records.pack(slot)?.current_api()?, Some(vectors));
        if server.origin.has_credentials() {
            return self.append(server.clone(), &from.records.pack(slot)?.redacted()?, rows);
        }
        self.append(server.clone(), from.records.pack_bytes(slot), rows)
    }

    fn append(&self, mut server: Server, pack: &[u8], batches: Vec<Rows>) -> Result<()> {
        if server.origin.has_credentials() {
            server.origin = server.origin.redacted();
        }
        let (records, rows) = &mut *self.written.lock().expect("appending does not panic");
        rows.extend(batches);
        records.push(server, pack)
    }
}
