//! BM25F: the IDF of a query's terms, and the scores of all rows, computed term at a time.

use crate::index::postings::{FULL_IMPACT, Impact, PostingList, idf};
use crate::reader::snapshot::Row;
use crate::search::context::server_table::ServerStats;
use crate::search::context::view::View;

/// What another sense of a query's word counts, beside the first.
pub(crate) const OTHER_SENSE: f32 = 0.8;
/// The impact of a term in a caller's description of a server: that of one in a title.
const DESCRIBED: u8 = 160;

/// A term, looked up in every segment.
pub(crate) struct Term<'a> {
    pub(crate) term: String,
    pub(crate) idf: f32,
    /// How many tools have it.
    pub(crate) doc_freq: usize,
    /// Terms that match in its place, as in Pirkola's structured queries.
    pub(crate) senses: Vec<Self>,
    lists: Vec<PostingList<'a>>,
    /// The servers whose description by the caller has it.
    described: Vec<&'a ServerStats>,
}

impl<'a> Term<'a> {
    pub(crate) fn new(view: &View<'a>, term: String) -> Self {
        let lists: Vec<_> = view.columns.iter().map(|columns| columns.postings.of(&term)).collect();
        let doc_freqs = view.snapshot.segments.iter().zip(&lists).flat_map(|(segment, list)| {
            segment.live_rows.iter().map(|rows| list.within(rows).rows.len())
        });
        let doc_freq = doc_freqs.sum();
        let described = view.descriptions.iter().filter(|it| it.1.terms.contains(&term));
        let described = described.map(|it| &view.server_table.servers[*it.0]).collect();
        Self {
            term,
            idf: idf(view.tools, doc_freq),
            doc_freq,
            senses: Vec::new(),
            lists,
            described,
        }
    }

    /// With these other senses. It is then as common as the commonest of them.
    pub(crate) fn or(mut self, senses: impl Iterator<Item = Self>) -> Self {
        self.senses.extend(senses.filter(|sense| sense.doc_freq > 0));
        self.idf = self.senses.iter().map(|sense| sense.idf).fold(self.idf, f32::min);
        self
    }

    pub(crate) fn impact(&self, row: Row) -> Impact {
        let mut best = self.lists[row.segment].impact(row.row);
        if self
            .described
            .iter()
            .any(|it| it.slot.segment == row.segment && it.rows.contains(&row.row))
        {
            best.all = best.all.max(DESCRIBED);
        }
        for other in self.senses.iter().map(|sense| sense.impact(row)) {
            let max = |own: u8, other: u8| own.max((OTHER_SENSE * f32::from(other)) as u8);
            best = Impact {
                all: max(best.all, other.all),
                purpose: max(best.purpose, other.purpose),
                inputs: max(best.inputs, other.inputs),
            };
        }
        best
    }

    /// Whether any tool of `server` has it.
    pub(crate) fn is_in(&self, server: &ServerStats) -> bool {
        !self.lists[server.slot.segment].within(&server.rows).rows.is_empty()
            || self.described.iter().any(|it| it.number == server.number)
            || self.senses.iter().any(|sense| sense.is_in(server))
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
        let with_senses = terms.flat_map(|(term, boost)| {
            // A tool may have several senses, so each counts less.
            let weight = boost * term.idf / FULL_IMPACT;
            let share = OTHER_SENSE / (term.senses.len() as f32).sqrt();
            term.senses.iter().map(move |sense| (sense, share * weight)).chain([(term, weight)])
        });
        for (term, weight) in with_senses {
            for ServerStats { slot, rows, .. } in &term.described {
                let scores = &mut scores[slot.segment][rows.start as usize..rows.end as usize];
                scores.iter_mut().for_each(|score| *score += weight * f32::from(DESCRIBED));
            }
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
