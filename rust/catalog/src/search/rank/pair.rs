//! A query-tool pair, from which the features are computed.

use std::rc::Rc;

use toolvane_tools::Card;

use super::word_matcher::{WordMatch, WordMatcher};
use crate::analysis::verbs::Verb;
use crate::index::postings::Impact;
use crate::index::vectors::QuantizedVector;
use crate::reader::snapshot::Row;
use crate::search::context::server_table::ServerStats;
use crate::search::context::view::View;
use crate::search::query::intent;
use crate::search::query::link::Link;
use crate::search::query::prepared::{PreparedQuery, QueryTerm, Role};

pub(crate) struct Pair<'a> {
    pub(crate) view: &'a View<'a>,
    pub(crate) query: &'a PreparedQuery<'a>,
    pub(crate) row: Row,
    pub(crate) server: &'a ServerStats,
    pub(crate) card: &'a Card,
    pub(crate) exact: bool,
    pub(crate) verb: Option<Verb>,
    /// Of each of the query's terms.
    pub(crate) impacts: Vec<Impact>,
    pub(crate) norms: Rc<[f32]>,
    /// Its first sentence.
    pub(crate) summary: Vec<Rc<WordMatch>>,
    pub(crate) name: Vec<Rc<WordMatch>>,
    /// Without its variables.
    pub(crate) path: Vec<Rc<WordMatch>>,
}

impl<'a> Pair<'a> {
    pub(crate) fn new(
        view: &'a View<'a>,
        query: &'a PreparedQuery<'a>,
        matcher: &mut WordMatcher<'_>,
        (row, card): (Row, &'a Card),
        exact: bool,
    ) -> Self {
        let steps = card.path.as_deref().unwrap_or_default().split('/');
        let fixed_steps: Vec<_> = steps.filter(|step| !step.starts_with('{')).collect();
        Self {
            server: view.server_of(row),
            verb: intent::of_tool(card),
            impacts: query.terms.iter().map(|it| it.term.impact(row)).collect(),
            norms: Rc::clone(&matcher.norms),
            summary: matcher.read(card.summary.split(". ").next().unwrap_or_default()),
            name: matcher.read(card.operation_id.as_ref().unwrap_or(&card.name)),
            path: matcher.read(&fixed_steps.join(" ")),
            view,
            query,
            row,
            card,
            exact,
        }
    }

    /// The query's words that the tool or its server has.
    pub(crate) fn matched_words(&self) -> Vec<String> {
        let matched = self.terms().filter(|(_, impact)| impact.all > 0);
        matched.map(|(term, _)| term.word.spelling.clone()).collect()
    }

    pub(crate) fn cosine(&self, quantized: &QuantizedVector) -> f32 {
        self.view.columns[self.row.segment].space.tools.cosine(quantized, self.row.row)
    }

    pub(crate) fn centroid(&self, quantized: &QuantizedVector) -> f32 {
        let slot = self.server.slot;
        self.view.columns[slot.segment].space.centroids.cosine(quantized, slot.slot as u32)
    }

    pub(crate) fn terms(&self) -> impl Iterator<Item = (&QueryTerm<'a>, Impact)> {
        self.query.terms.iter().zip(self.impacts.iter().copied())
    }

    /// The mean of `value` over the terms with this role, weighted by their IDF.
    pub(crate) fn mean_by_idf(&self, role: Role, value: impl Fn(usize, Impact) -> f32) -> f32 {
        let (mut sum, mut total) = (0.0, f32::MIN_POSITIVE);
        for (at, (term, impact)) in self.terms().enumerate().filter(|(_, it)| it.0.role == role) {
            sum += term.term.idf * value(at, impact);
            total += term.term.idf;
        }
        sum / total
    }

    /// How well the best word on the card matches the action term at `at`.
    pub(crate) fn similarity(&self, at: usize) -> f32 {
        self.card_words().map(|word| word.similarity[at]).fold(0.0, f32::max)
    }

    pub(crate) fn card_words(&self) -> impl Iterator<Item = &Rc<WordMatch>> {
        [&self.summary, &self.name, &self.path].into_iter().flatten()
    }

    /// The mean of `value` over the action's terms, weighted by their embeddings' norms.
    pub(crate) fn mean_by_norm(&self, value: impl Fn(usize) -> f32) -> f32 {
        let weighted = self.norms.iter().enumerate().map(|(at, norm)| norm * value(at));
        weighted.sum::<f32>() / self.norms.iter().sum::<f32>().max(f32::MIN_POSITIVE)
    }

    /// Whether the tool has the action term at `at` anywhere, or a similar word on its card.
    pub(crate) fn coverage(&self, at: usize) -> f32 {
        self.similarity(at).max(f32::from(self.impacts[at].all > 0))
    }

    /// 1 if `line` says all that the action does and nothing more, and falling fast from there.
    pub(crate) fn line_match(&self, line: &[Rc<WordMatch>]) -> f32 {
        let recall =
            self.mean_by_norm(|at| line.iter().map(|it| it.similarity[at]).fold(0.0, f32::max));
        let precision =
            line.iter().map(|word| word.best_match).sum::<f32>() / line.len().max(1) as f32;
        (recall * precision).powi(2)
    }

    /// The word that the path, or else the name, ends in.
    pub(crate) fn resource(&self) -> Option<&Rc<WordMatch>> {
        self.path.last().or(self.name.last())
    }

    pub(crate) fn link(&self) -> Link {
        self.query.links[self.server.number]
    }

    pub(crate) fn asks(&self, verb: Verb) -> bool {
        self.query.parsed.verb == Some(verb)
    }

    pub(crate) fn route(&self) -> &str {
        self.card.path.as_deref().unwrap_or_default()
    }
}
