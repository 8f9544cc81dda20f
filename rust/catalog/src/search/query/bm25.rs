//! BM25F: the IDF of a query's terms, and the scores of all rows, computed term at a time.

use crate::index::postings::{FULL_IMPACT, Impact, PostingList, idf};
use crate::reader::snapshot::Row;
use crate::search::context::view::View;

/// A term, looked up in every segment.
pub(crate) struct Term<'a> {
    pub(crate) term: String,
    pub(crate) idf: f32,
    lists: Vec<PostingList<'a>>,
}

impl<'a> Term<'a> {
    pub(crate) fn new(view: &View<'a>, term: String) -> Self {
        let lists: Vec<_> = view.columns.iter().map(|columns| columns.postings.of(&term)).collect();
        let doc_freqs = view.snapshot.segments.iter().zip(&lists).flat_map(|(segment, list)| {
            segment.live_rows.iter().map(|rows| list.within(rows).rows.len())
        });
        let idf = idf(view.tools, doc_freqs.sum());
        Self { term, idf, lists }
    }

    pub(crate) fn impact(&self, row: Row) -> Impact {
        self.lists[row.segment].impact(row.row)
    }
}

pub(crate) struct Bm25Scores {
    /// By segment and row. A removed row scores zero.
    pub(crate) scores: Vec<Vec<f32>>,
    /// What scales the best score to 1.
    pub(crate) scale: f32,
}

impl Bm25Scores {
    /// Sums the scores of the terms, each with its boost.
    pub(crate) fn new<'t>(
        view: &View<'_>,
        terms: impl Iterator<Item = (&'t Term<'t>, f32)>,
    ) -> Self {
        let segments = &view.snapshot.segments;
        let mut scores: Vec<_> =
            segments.iter().map(|s| vec![0.0; s.records.row_count()]).collect();
        for (term, boost) in terms {
            let weight = boost * term.idf / FULL_IMPACT;
            for ((segment, list), scores) in segments.iter().zip(&term.lists).zip(&mut scores) {
                for list in segment.live_rows.iter().map(|rows| list.within(rows)) {
                    for (&row, impact) in list.rows.iter().zip(list.impacts) {
                        scores[row as usize] += weight * f32::from(impact.all);
                    }
                }
            }
        }
        let best = scores.iter().map(|scores| highest(scores)).fold(0.0, f32::max);
        Self { scores, scale: if best > 0.0 { best.recip() } else { 0.0 } }
    }

    pub(crate) fn score(&self, row: Row) -> f32 {
        self.scores[row.segment][row.row as usize]
    }
}

/// No score is negative, so their bits are ordered as they are, and integers vectorise.
pub(crate) fn highest(scores: &[f32]) -> f32 {
    f32::from_bits(scores.iter().map(|score| score.to_bits()).fold(0, u32::max))
}
