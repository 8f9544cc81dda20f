//! The vectors that a user's embedder gave a segment.
//!
//! They cost time or money and cannot be derived again, so they have a file of their own, which
//! counts as records. Every segment of such a catalog has one.

use toolvane_ingest::Progress;

use crate::analysis::Embedder;
use crate::index::passage;
use crate::index::space::SpaceRows;
use crate::reader::snapshot::Row;
use crate::store::records::Records;
use crate::store::sections::{SectionFile, SectionWriter};
use crate::{Error, Result, Snapshot};

/// How much of a tool or a server is read. Sentence models stop at about this length.
const WORDS: usize = 150;
/// Texts for one call of the embedder, between which a build can be stopped.
const BATCH: usize = 256;

/// Embeds the servers and tools of one of the segments of `snapshot`.
pub(crate) fn write(
    mut out: SectionWriter,
    snapshot: &Snapshot,
    segment: usize,
    embedder: &dyn Embedder,
    dimensions: usize,
    progress: &Progress,
) -> Result<SectionFile> {
    let records = &snapshot.segments[segment].records;
    let mut texts = records.slots().flat_map(|slot| {
        let server = records.server(slot);
        let tools = records.rows(slot).map(move |row| {
            Ok(passage::of_tool(server, &snapshot.tool_in(Row { segment, row })?, WORDS))
        });
        tools.chain([Ok(passage::of_server(server, WORDS))])
    });
    let mut ready = Vec::new().into_iter();
    let mut next = || loop {
        match ready.next() {
            Some(vector) if Vec::len(&vector) == dimensions => return Ok(vector),
            Some(vector) => return Err(Error::dimensions(vector.len(), dimensions)),
            None => {
                progress.check()?;
                let batch = texts.by_ref().take(BATCH).collect::<Result<Vec<_>>>()?;
                ready =
                    embedder.embed(&Vec::from_iter(batch.iter().map(String::as_str)))?.into_iter();
            }
        }
    };
    let mut parts = Vec::new();
    for slot in records.slots() {
        let mut tools = SpaceRows::default();
        for _ in records.rows(slot) {
            tools.push_tool(&next()?);
        }
        let mut server = SpaceRows::default();
        server.push_server(&next()?, [&tools].into_iter());
        parts.extend([tools, server]);
    }
    SpaceRows::write(parts.iter(), &mut out)?;
    out.finish()
}

/// Takes the vectors of the servers in `records` over from where `snapshot` has them.
pub(crate) fn copy(
    mut out: SectionWriter,
    records: &Records,
    snapshot: &Snapshot,
) -> Result<SectionFile> {
    let mut rows = SpaceRows::default();
    for slot in records.slots() {
        let from = snapshot.slot_named(&records.server(slot).id)?;
        let segment = &snapshot.segments[from.segment];
        rows.extend(segment.space()?.of_server(from.slot, segment.records.rows(from.slot)));
    }
    SpaceRows::write([&rows].into_iter(), &mut out)?;
    out.finish()
}
