//! BM25F scores of all rows for one request.

use std::collections::BTreeSet;

use crate::index::postings::{FULL_IMPACT, PostingList};
use crate::{Result, Snapshot, text};

/// For each segment, the score of each row. A removed row scores zero.
pub(super) fn scores(snapshot: &Snapshot, request: &str) -> Result<Vec<Vec<f32>>> {
    let segments = &snapshot.segments;
    let postings = segments.iter().map(|segment| segment.index.postings());
    let postings = postings.collect::<Result<Vec<_>>>()?;
    let mut scores: Vec<_> = segments.iter().map(|s| vec![0.0; s.records.row_count()]).collect();

    let words = text::words(request).chain(text::compounds(request));
    for term in words.filter_map(text::term).collect::<BTreeSet<_>>() {
        let mut lists: Vec<(usize, PostingList<'_>)> = Vec::new();
        for (number, segment) in segments.iter().enumerate() {
            let list = postings[number].of(&term);
            lists.extend(segment.live_rows.iter().map(|rows| (number, list.within(rows))));
        }
        let holders = lists.iter().map(|(_, list)| list.rows.len()).sum();
        let weight = rarity(holders, snapshot.tool_count()) / FULL_IMPACT;
        for (number, list) in lists {
            let scores = &mut scores[number];
            for (&row, &impact) in list.rows.iter().zip(list.impacts) {
                scores[row as usize] += weight * f32::from(impact);
            }
        }
    }
    Ok(scores)
}

/// The inverse document frequency, in Lucene's form, which is never negative.
fn rarity(holders: usize, tools: usize) -> f32 {
    (((tools - holders) as f32 + 0.5) / (holders as f32 + 0.5)).ln_1p()
}
