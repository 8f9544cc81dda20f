//! The tools nearest to a query, in the segments that are searched by a graph and not scanned.

use super::top_k::TopK;
use crate::index::binary::BinaryQuery;
use crate::index::graph::Graph;
use crate::index::vectors::QuantizedVector;
use crate::reader::snapshot::Row;
use crate::search::query::bm25::{Bm25Scores, highest};
use crate::{Result, Snapshot};

/// The clusters that are read of a segment, divided by the square root of its rows. With
/// [`MIN_CANDIDATES`], this gives a recall@10 of about 0.95.
const PROBES: f32 = 1.25;
const MIN_CANDIDATES: usize = 1024;
/// Keyword scores are skipped in blocks of this size, when a block's maximum is too low.
const SKIM_ROWS: usize = 32;

/// Rows that are `wanted`, among which are about the `count` nearest to `vector`.
///
/// `graphs` go by segment.
pub(crate) fn by_vector(
    snapshot: &Snapshot,
    graphs: &[Option<&Graph>],
    vector: &QuantizedVector,
    count: usize,
    wanted: impl Fn(Row) -> bool,
) -> Result<Vec<Row>> {
    let (mut best, mut cosines) = (TopK::new(count.max(MIN_CANDIDATES)), Vec::new());
    for (segment, graph) in graphs.iter().enumerate() {
        let Some(graph) = graph else { continue };
        let tools = snapshot.segments[segment].space()?.tools;
        let binary = snapshot.embedder().is_none().then(|| BinaryQuery::new(vector));
        let probes = (PROBES * (tools.len() as f32).sqrt()) as usize;
        for (rows, bits) in graph.near(&vector.bytes, probes.max(count / 4))? {
            cosines.resize(rows.len(), 0.0);
            if let Some(binary) = &binary {
                binary.estimate(bits, 0, &mut cosines);
            } else {
                rows.iter().for_each(|&row| tools.prefetch(row));
                cosines.iter_mut().zip(rows).for_each(|(it, &row)| *it = tools.cosine(vector, row));
            }
            for (&cosine, &row) in cosines.iter().zip(rows) {
                if best.wants(cosine) && wanted(Row { segment, row }) {
                    best.offer(cosine, Row { segment, row });
                }
            }
        }
    }
    Ok(best.into_items().into_iter().map(|(_, row)| row).collect())
}

/// The `count` rows that are `wanted` and match the most words, in the segments of `graphs`.
pub(super) fn by_keyword(
    graphs: &[Option<&Graph>],
    keywords: &Bm25Scores<'_>,
    count: usize,
    wanted: impl Fn(Row) -> bool,
) -> Vec<Row> {
    let mut best = TopK::new(count);
    let runs = keywords.runs().iter().filter(|(first, _)| graphs[first.segment].is_some());
    for &(Row { segment, row }, ref run) in runs {
        for (first, scores) in (row..).step_by(SKIM_ROWS).zip(run.chunks(SKIM_ROWS)) {
            let top = highest(scores);
            if top == 0.0 || !best.wants(top) {
                continue;
            }
            for (row, &score) in (first..).zip(scores) {
                if best.wants(score) && score > 0.0 && wanted(Row { segment, row }) {
                    best.offer(score, Row { segment, row });
                }
            }
        }
    }
    best.into_items().into_iter().map(|(_, row)| row).collect()
}
