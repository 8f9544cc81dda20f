//! One request beside one tool: what the features are worked out from.

use std::rc::Rc;

use toolvane_tools::Card;

use super::word_matcher::{Gloss, Glossary};
use crate::analysis::verbs::Verb;
use crate::index::postings::Impact;
use crate::index::vectors::Probe;
use crate::reader::snapshot::Row;
use crate::search::context::server_table::Listing;
use crate::search::context::view::View;
use crate::search::query::intent;
use crate::search::query::link::Link;
use crate::search::query::prepared::{Query, QueryTerm, Role};

pub(crate) struct Pair<'a> {
    pub(crate) view: &'a View<'a>,
    pub(crate) query: &'a Query<'a>,
    pub(crate) row: Row,
    pub(crate) server: &'a Listing,
    pub(crate) card: &'a Card,
    pub(crate) exact: bool,
    pub(crate) verb: Option<Verb>,
    /// Of each of the query's terms.
    pub(crate) impacts: Vec<Impact>,
    pub(crate) saliences: Rc<[f32]>,
    /// Its first sentence.
    pub(crate) summary: Vec<Rc<Gloss>>,
    pub(crate) name: Vec<Rc<Gloss>>,
    /// Without its variables.
    pub(crate) path: Vec<Rc<Gloss>>,
}

impl<'a> Pair<'a> {
    pub(crate) fn new(
        view: &'a View<'a>,
        query: &'a Query<'a>,
        glossary: &mut Glossary<'_>,
        (row, card): (Row, &'a Card),
        exact: bool,
    ) -> Self {
        let steps = card.path.as_deref().unwrap_or_default().split('/');
        let fixed_steps: Vec<_> = steps.filter(|step| !step.starts_with('{')).collect();
        Self {
            server: view.server_of(row),
            verb: intent::of_tool(card),
            impacts: query.terms.iter().map(|it| it.term.impact(row)).collect(),
            saliences: Rc::clone(&glossary.saliences),
            summary: glossary.read(card.summary.split(". ").next().unwrap_or_default()),
            name: glossary.read(card.operation_id.as_ref().unwrap_or(&card.name)),
            path: glossary.read(&fixed_steps.join(" ")),
            view,
            query,
            row,
            card,
            exact,
        }
    }

    /// The request's words that the tool or its server has.
    pub(crate) fn matched_words(&self) -> Vec<String> {
        let matched = self.terms().filter(|(_, impact)| impact.all > 0);
        matched.map(|(term, _)| term.word.spelling.clone()).collect()
    }

    pub(crate) fn cosine(&self, probe: &Probe) -> f32 {
        self.view.columns[self.row.segment].space.tools.cosine(probe, self.row.row)
    }

    pub(crate) fn centroid(&self, probe: &Probe) -> f32 {
        let slot = self.server.slot;
        self.view.columns[slot.segment].space.centroids.cosine(probe, slot.slot as u32)
    }

    pub(crate) fn terms(&self) -> impl Iterator<Item = (&QueryTerm<'a>, Impact)> {
        self.query.terms.iter().zip(self.impacts.iter().copied())
    }

    /// The mean of `value` over the terms with this role, weighted by their rarity.
    pub(crate) fn share(&self, role: Role, value: impl Fn(usize, Impact) -> f32) -> f32 {
        let (mut sum, mut total) = (0.0, f32::MIN_POSITIVE);
        for (at, (term, impact)) in self.terms().enumerate().filter(|(_, it)| it.0.role == role) {
            sum += term.term.rarity * value(at, impact);
            total += term.term.rarity;
        }
        sum / total
    }

    /// How well the best word on the card matches the action term at `at`.
    pub(crate) fn likeness(&self, at: usize) -> f32 {
        self.card_words().map(|word| word.likeness[at]).fold(0.0, f32::max)
    }

    pub(crate) fn card_words(&self) -> impl Iterator<Item = &Rc<Gloss>> {
        [&self.summary, &self.name, &self.path].into_iter().flatten()
    }

    /// The mean of `value` over the action's terms, weighted by how much each says.
    pub(crate) fn salient_share(&self, value: impl Fn(usize) -> f32) -> f32 {
        let weighted = self.saliences.iter().enumerate().map(|(at, salience)| salience * value(at));
        weighted.sum::<f32>() / self.saliences.iter().sum::<f32>().max(f32::MIN_POSITIVE)
    }

    /// Whether the tool has the action term at `at` anywhere, or has the like of it on its card.
    pub(crate) fn coverage(&self, at: usize) -> f32 {
        self.likeness(at).max(f32::from(self.impacts[at].all > 0))
    }

    /// 1 if `line` says all that the action does and nothing more, and falling fast from there.
    pub(crate) fn echo(&self, line: &[Rc<Gloss>]) -> f32 {
        let said =
            self.salient_share(|at| line.iter().map(|it| it.likeness[at]).fold(0.0, f32::max));
        let asked = line.iter().map(|word| word.asked).sum::<f32>() / line.len().max(1) as f32;
        (said * asked).powi(2)
    }

    /// The word that the path, or else the name, ends in.
    pub(crate) fn resource(&self) -> Option<&Rc<Gloss>> {
        self.path.last().or(self.name.last())
    }

    pub(crate) fn link(&self) -> Link {
        self.query.links[self.server.number]
    }

    pub(crate) fn asks(&self, verb: Verb) -> bool {
        self.query.phrase.verb == Some(verb)
    }

    pub(crate) fn route(&self) -> &str {
        self.card.path.as_deref().unwrap_or_default()
    }
}
