//! One request beside one tool: what the features are worked out from.

use std::rc::Rc;

use toolvane_tools::Card;

use super::directory::Listing;
use super::glossary::{Gloss, Glossary};
use super::intent;
use super::links::Link;
use super::query::{Query, QueryTerm, Role};
use super::view::View;
use crate::index::postings::Impact;
use crate::index::vectors::Probe;
use crate::reader::snapshot::Row;
use crate::text::verbs::Verb;

pub(super) struct Pair<'a> {
    pub(super) view: &'a View<'a>,
    pub(super) query: &'a Query<'a>,
    pub(super) row: Row,
    pub(super) server: &'a Listing,
    pub(super) card: &'a Card,
    pub(super) exact: bool,
    pub(super) verb: Option<Verb>,
    /// Of each of the query's terms.
    pub(super) impacts: Vec<Impact>,
    pub(super) saliences: Rc<[f32]>,
    /// Its first sentence.
    pub(super) summary: Vec<Rc<Gloss>>,
    pub(super) name: Vec<Rc<Gloss>>,
    /// Without its variables.
    pub(super) path: Vec<Rc<Gloss>>,
}

impl<'a> Pair<'a> {
    pub(super) fn new(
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
    pub(super) fn matched_words(&self) -> Vec<String> {
        let matched = self.terms().filter(|(_, impact)| impact.all > 0);
        matched.map(|(term, _)| term.word.spelling.clone()).collect()
    }

    pub(super) fn cosine(&self, probe: &Probe) -> f32 {
        self.view.columns[self.row.segment].space.tools.cosine(probe, self.row.row)
    }

    pub(super) fn centroid(&self, probe: &Probe) -> f32 {
        let slot = self.server.slot;
        self.view.columns[slot.segment].space.centroids.cosine(probe, slot.slot as u32)
    }

    pub(super) fn terms(&self) -> impl Iterator<Item = (&QueryTerm<'a>, Impact)> {
        self.query.terms.iter().zip(self.impacts.iter().copied())
    }

    /// The mean of `value` over the terms with this role, weighted by their rarity.
    pub(super) fn share(&self, role: Role, value: impl Fn(usize, Impact) -> f32) -> f32 {
        let (mut sum, mut total) = (0.0, f32::MIN_POSITIVE);
        for (at, (term, impact)) in self.terms().enumerate().filter(|(_, it)| it.0.role == role) {
            sum += term.term.rarity * value(at, impact);
            total += term.term.rarity;
        }
        sum / total
    }

    /// How well the best word on the card matches the action term at `at`.
    pub(super) fn likeness(&self, at: usize) -> f32 {
        self.card_words().map(|word| word.likeness[at]).fold(0.0, f32::max)
    }

    pub(super) fn card_words(&self) -> impl Iterator<Item = &Rc<Gloss>> {
        [&self.summary, &self.name, &self.path].into_iter().flatten()
    }

    /// The mean of `value` over the action's terms, weighted by how much each says.
    pub(super) fn salient_share(&self, value: impl Fn(usize) -> f32) -> f32 {
        let weighted = self.saliences.iter().enumerate().map(|(at, salience)| salience * value(at));
        weighted.sum::<f32>() / self.saliences.iter().sum::<f32>().max(f32::MIN_POSITIVE)
    }

    /// Whether the tool has the action term at `at` anywhere, or has the like of it on its card.
    pub(super) fn coverage(&self, at: usize) -> f32 {
        self.likeness(at).max(f32::from(self.impacts[at].all > 0))
    }

    /// 1 if `line` says all that the action does and nothing more, and falling fast from there.
    pub(super) fn echo(&self, line: &[Rc<Gloss>]) -> f32 {
        let said =
            self.salient_share(|at| line.iter().map(|it| it.likeness[at]).fold(0.0, f32::max));
        let asked = line.iter().map(|word| word.asked).sum::<f32>() / line.len().max(1) as f32;
        (said * asked).powi(2)
    }

    /// The word that the path, or else the name, ends in.
    pub(super) fn resource(&self) -> Option<&Rc<Gloss>> {
        self.path.last().or(self.name.last())
    }

    /// 1 for a catalog of up to 100 tools, falling to 0 at 100,000.
    pub(super) fn smallness(&self) -> f32 {
        ((5.0 - (self.view.tools as f32).log10()) / 3.0).clamp(0.0, 1.0)
    }

    pub(super) fn link(&self) -> Link {
        self.query.links[self.server.number]
    }

    pub(super) fn asks(&self, verb: Verb) -> bool {
        self.query.phrase.verb == Some(verb)
    }

    pub(super) fn route(&self) -> &str {
        self.card.path.as_deref().unwrap_or_default()
    }
}
