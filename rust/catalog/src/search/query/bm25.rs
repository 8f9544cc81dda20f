//! BM25F: the IDF of a query's terms, and the scores of rows, computed term at a time.

use std::ops::Range;

use crate::index::postings::{FULL_IMPACT, Impact, PostingList, idf};
use crate::reader::snapshot::Row;
use crate::search::context::scope::Scope;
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
        let segments = view.snapshot.segments.iter();
        let doc_freq = segments.zip(&lists).map(|(segment, list)| segment.count_live(*list)).sum();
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

    pub(crate) fn on(&self, server: &ServerStats) -> ServerTerm<'a> {
        ServerTerm {
            list: self.lists[server.slot.segment].within(&server.rows),
            is_described: self.described.iter().any(|it| it.number == server.number),
            senses: self.senses.iter().map(|sense| sense.on(server)).collect(),
        }
    }
}

/// A term, among the tools of one server.
pub(crate) struct ServerTerm<'a> {
    list: PostingList<'a>,
    is_described: bool,
    senses: Vec<Self>,
}

impl ServerTerm<'_> {
    pub(crate) fn impact(&self, row: u32) -> Impact {
        let mut best = self.list.impact(row);
        if self.is_described {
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

    /// Whether any of the tools has it.
    pub(crate) fn occurs(&self) -> bool {
        !self.list.rows.is_empty() || self.is_described || self.senses.iter().any(Self::occurs)
    }
}

/// The scores of the rows of one scope.
pub(crate) struct Bm25Scores<'t> {
    /// Each with its weight.
    terms: Vec<(&'t Term<'t>, f32)>,
    /// Runs of rows in order, each with its first row.
    runs: Vec<(Row, Vec<f32>)>,
    /// What scales the best score to 1.
    pub(crate) scale: f32,
}

impl<'t> Bm25Scores<'t> {
    /// Sums the scores of the terms, each with its boost.
    pub(crate) fn new(
        view: &View<'_>,
        scope: &Scope<'_>,
        terms: impl Iterator<Item = (&'t Term<'t>, f32)>,
    ) -> Self {
        let with_senses = terms.flat_map(|(term, boost)| {
            // A tool may have several senses, so each counts less.
            let weight = boost * term.idf / FULL_IMPACT;
            let share = OTHER_SENSE / (term.senses.len() as f32).sqrt();
            term.senses.iter().map(move |sense| (sense, share * weight)).chain([(term, weight)])
        });
        let terms: Vec<_> = with_senses.collect();
        let runs = scope.runs(view.snapshot).into_iter().filter(|(_, rows)| !rows.is_empty());
        let runs: Vec<_> = runs
            .map(|(segment, rows)| (Row { segment, row: rows.start }, sum(&terms, segment, rows)))
            .collect();
        let best = runs.iter().map(|(_, scores)| highest(scores)).fold(0.0, f32::max);
        Self { terms, runs, scale: if best > 0.0 { best.recip() } else { 0.0 } }
    }

    /// The score of any live row.
    pub(crate) fn score(&self, row: Row) -> f32 {
        let stored = self.from(row).and_then(|scores| scores.first().copied());
        stored.unwrap_or_else(|| sum(&self.terms, row.segment, row.row..row.row + 1)[0])
    }

    /// The scores of the tools of a server of the scope.
    pub(crate) fn of(&self, ServerStats { slot, rows, .. }: &ServerStats) -> &[f32] {
        &self.from(Row { segment: slot.segment, row: rows.start }).unwrap_or_default()[..rows.len()]
    }

    pub(crate) fn runs(&self) -> &[(Row, Vec<f32>)] {
        &self.runs
    }

    /// The scores from `row` to the end of its run.
    fn from(&self, row: Row) -> Option<&[f32]> {
        let earlier = &self.runs[..self.runs.partition_point(|run| run.0 <= row)];
        let (first, scores) = earlier.last().filter(|run| run.0.segment == row.segment)?;
        scores.get((row.row - first.row) as usize..)
    }
}

/// The scores of `rows`, given each term's weight.
fn sum(terms: &[(&Term<'_>, f32)], segment: usize, rows: Range<u32>) -> Vec<f32> {
    let mut scores = vec![0.0; rows.len()];
    let at = |row: u32| row.saturating_sub(rows.start) as usize;
    for &(term, weight) in terms {
        for ServerStats { rows, .. } in
            term.described.iter().filter(|it| it.slot.segment == segment)
        {
            let scores = scores.iter_mut().take(at(rows.end)).skip(at(rows.start));
            scores.for_each(|score| *score += weight * f32::from(DESCRIBED));
        }
        let list = term.lists[segment].within(&rows);
        for (&row, impact) in list.rows.iter().zip(list.impacts) {
            scores[at(row)] += weight * f32::from(impact.all);
        }
    }
    scores
}

/// No score is negative. The lanes are spelt out so that the loop vectorises.
pub(crate) fn highest(scores: &[f32]) -> f32 {
    let max = |a: f32, &b: &f32| if a > b { a } else { b };
    let ((runs, rest), mut lanes) = (scores.as_chunks::<8>(), [0.0; 8]);
    for run in runs {
        lanes = std::array::from_fn(|at| max(lanes[at], &run[at]));
    }
    lanes.iter().chain(rest).fold(0.0, max)
}
