//! A query-tool pair, from which the features are computed.

use std::rc::Rc;

use toolvane_tools::Card;

use super::server_match::ServerMatch;
use super::word_matcher::{WordMatch, WordMatcher};
use crate::analysis::verbs::Verb;
use crate::analysis::{first_sentence, wording};
use crate::index::postings::Impact;
use crate::index::vectors::QuantizedVector;
use crate::reader::snapshot::Row;
use crate::search::context::view::View;
use crate::search::query::intent::{self, MainClause};
use crate::search::query::prepared::{PreparedQuery, QueryTerm, Role};

pub(crate) struct Pair<'a> {
    pub(crate) view: &'a View<'a>,
    pub(crate) query: &'a PreparedQuery<'a>,
    pub(crate) row: Row,
    pub(crate) server: &'a ServerMatch<'a>,
    pub(crate) card: &'a Card,
    pub(crate) exact: bool,
    pub(crate) verb: Option<Verb>,
    /// BM25F, as a share of the best tool's.
    pub(crate) bm25: f32,
    /// The cosine of the action to the tool.
    pub(crate) action_cosine: f32,
    /// Of each of the query's terms.
    pub(crate) impacts: Vec<Impact>,
    pub(crate) norms: Rc<[f32]>,
    /// Whether its summary or an example has the query's very words.
    pub(crate) verbatim: bool,
    /// Its first sentence, or the example request that fits better.
    pub(crate) summary: Vec<Rc<WordMatch>>,
    pub(crate) name: Vec<Rc<WordMatch>>,
    /// Without its variables.
    pub(crate) path: Vec<Rc<WordMatch>>,
    /// How well the best word of those three matches each action term.
    similarities: Vec<f32>,
}

impl<'a> Pair<'a> {
    pub(crate) fn new(
        view: &'a View<'a>,
        query: &'a PreparedQuery<'a>,
        matcher: &mut WordMatcher<'_>,
        (server, row, card): (&'a ServerMatch<'a>, Row, &'a Card),
        bm25: f32,
        exact: bool,
    ) -> Self {
        let steps = card.path.as_deref().unwrap_or_default().split('/');
        let fixed_steps: Vec<_> = steps.filter(|step| !step.starts_with('{')).collect();
        let glossary = &view.snapshot.table.glossary;
        let sentence = first_sentence(&card.summary);
        let (summary, asked) = (glossary.gloss(sentence), &query.parsed.wording);
        let longer = Some(&card.summary).filter(|it| it.len() > sentence.len());
        let others = longer.into_iter().chain(&card.examples);
        let mut lines = [sentence].into_iter().chain(others.map(|it| &**it));
        let is_asked = |line| wording(&glossary.simplify(line)).eq(asked.iter().map(|it| &**it));
        let mut pair = Self {
            action_cosine: view.columns[row.segment]
                .space
                .tools
                .cosine(&query.vectors.action, row.row),
            similarities: vec![0.0; query.actions().len()],
            verb: intent::of_tool(card, &glossary.gloss(&card.summary).text),
            verbatim: !asked.is_empty() && lines.any(is_asked),
            impacts: server.terms.iter().map(|term| term.impact(row.row)).collect(),
            norms: Rc::clone(&matcher.norms),
            summary: matcher.read(&summary),
            name: matcher.read(&glossary.gloss(card.operation_id.as_ref().unwrap_or(&card.name))),
            path: matcher.read(&glossary.gloss(&fixed_steps.join(" "))),
            view,
            query,
            server,
            row,
            bm25,
            card,
            exact,
        };
        for example in &card.examples {
            let example = glossary.gloss(example);
            let words = matcher.read(&example);
            if pair.line_match(&words) > pair.line_match(&pair.summary) {
                pair.summary = words;
                // The example says how users put it, which may be another kind of verb.
                if intent::of_query(&example.text) == query.parsed.verb {
                    pair.verb = query.parsed.verb.or(pair.verb);
                }
            }
        }
        for word in [&pair.summary, &pair.name, &pair.path].into_iter().flatten() {
            for (best, &similarity) in pair.similarities.iter_mut().zip(&word.similarity) {
                *best = best.max(similarity);
            }
        }
        pair
    }

    /// The positions of those of `terms` that are action terms.
    pub(crate) fn positions(&self, terms: &[String]) -> impl Iterator<Item = usize> {
        let actions = self.query.actions();
        terms.iter().filter_map(move |term| actions.iter().position(|it| it.term.term == *term))
    }

    /// The mean of `value` over those of `terms` that are action terms, weighted by their norms.
    pub(crate) fn mean_over(&self, terms: &[String], value: impl Fn(usize) -> f32) -> f32 {
        let (mut sum, mut total) = (0.0, f32::MIN_POSITIVE);
        for at in self.positions(terms) {
            sum += self.norms[at] * value(at);
            total += self.norms[at];
        }
        sum / total
    }

    pub(crate) fn main_clause(&self) -> &'a MainClause {
        &self.query.parsed.main_clause
    }

    /// The query's words that the tool or its server has.
    pub(crate) fn matched_words(&self) -> Vec<String> {
        let matched = self.terms().filter(|(_, impact)| impact.all > 0);
        matched.map(|(term, _)| term.word.spelling.clone()).collect()
    }

    pub(crate) fn cosine(&self, quantized: &QuantizedVector) -> f32 {
        self.view.columns[self.row.segment].space.tools.cosine(quantized, self.row.row)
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
        self.similarities[at]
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

    /// The same, but only in what the tool says it does.
    pub(crate) fn stated(&self, at: usize) -> f32 {
        self.similarity(at).max(f32::from(self.impacts[at].purpose > 0))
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

    pub(crate) fn asks(&self, verb: Verb) -> bool {
        self.query.parsed.verb == Some(verb)
    }

    pub(crate) fn route(&self) -> &str {
        self.card.path.as_deref().unwrap_or_default()
    }
}
