//! A parsed query, prepared for one catalog: its terms, its vectors and the servers that it names.

use std::cmp::Ordering;

use super::adapter::QueryAdapter;
use super::bm25::{Bm25Scores, Term};
use super::link::{Links, link};
use super::parse::{ParsedQuery, Word};
use super::spelling::corrected;
use super::vectors::QueryVectors;
use crate::analysis;
use crate::analysis::floats::{self, normalize};
use crate::index::vectors::QuantizedVector;
use crate::search::context::scope::Scope;
use crate::search::context::server_table::ServerStats;
use crate::search::context::view::View;

/// The boost of a term from a literal value. It is mostly noise, but may be an enum's value.
const VALUE_BOOST: f32 = 0.3;

/// Where in the query a term stands.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// It says what to do.
    Action,
    /// It says where: it is in the hint, or names the best-linked server.
    Service,
    /// It is in a literal value, such as an id or quoted text, or else only hints at the action.
    Value,
}

pub(crate) struct QueryTerm<'a> {
    pub(crate) word: Word,
    pub(crate) term: Term<'a>,
    pub(crate) role: Role,
}

pub(crate) struct PreparedQuery<'a> {
    pub(crate) parsed: &'a ParsedQuery,
    /// Distinct, and in the query's order within each role.
    pub(crate) terms: Vec<QueryTerm<'a>>,
    pub(crate) links: Links<'a>,
    /// The strength of the strongest link.
    pub(crate) named: f32,
    pub(crate) vectors: QueryVectors,
    /// The action in the space of the static embeddings, whatever the catalog's embedder.
    pub(crate) static_action: QuantizedVector,
    /// The hint, or else the query.
    pub(crate) service: QuantizedVector,
}

impl<'a> PreparedQuery<'a> {
    pub(crate) fn new(
        view: &View<'a>,
        parsed: &'a ParsedQuery,
        adapter: &QueryAdapter,
        hint_weight: f32,
    ) -> Self {
        let (text, hint, table) = (&parsed.text, parsed.hint.as_ref(), &view.snapshot.table);
        let naming = corrected(view, &hint.unwrap_or(text).words, hint.is_some());
        let words = if hint.is_some() { &text.words } else { &naming };
        let mut links = link(view, &naming);
        let slot = parsed.hint_source.as_ref().and_then(|id| view.snapshot.slot_named(id).ok());
        if let Some(server) = slot.and_then(|slot| view.server_table.in_slot(slot)) {
            links.single_out(server.number);
        }
        let name_bits = if hint.is_none() { links.strongest().words } else { 0 };
        if hint.is_none() && name_bits == 0 && !parsed.whole_query_words.is_empty() {
            links = link(view, &parsed.whole_query_words);
        }
        let with_name = |named: bool| -> Vec<&Word> {
            let is_name = |at: u32| name_bits.unbounded_shr(at) & 1 == 1;
            (0..).zip(words).filter(|it| is_name(it.0) == named).map(|it| it.1).collect()
        };
        let (mut actions, mut names) = (with_name(false), with_name(true));
        if actions.iter().all(|word| analysis::term(&word.spelling).is_none()) {
            actions.append(&mut names);
        }

        let embed = |words: &[&Word]| {
            table.embed(&words.iter().map(|word| &*word.spelling).collect::<Vec<_>>().join(" "))
        };
        let (mut whole, mut action) = (text.vector.clone(), text.vector.clone());
        if let Some(hint) = hint {
            floats::add_scaled(&mut whole, hint_weight, &hint.vector);
        }
        let (static_action, residual) = if view.has_static_vectors() {
            // Projecting the name out saves embedding the query a second time.
            let name = embed(&names);
            floats::add_scaled(&mut action, -floats::dot(&text.vector, &name), &name);
            action = normalize(action);
            let quantized = QuantizedVector::new(&action);
            let residual = adapter.residual(&quantized);
            (quantized, residual)
        } else {
            (QuantizedVector::new(&embed(&actions)), Vec::new())
        };

        names.extend(naming.iter().filter(|_| hint.is_some()));
        let is_past = |word: &mut &Word| parsed.past_verbs.contains(&word.spelling.to_lowercase());
        let is_known = |word: &&Word| Term::new(view, word.spelling.clone()).doc_freq > 0;
        let values = (actions.extract_if(.., is_past).chain(&parsed.values))
            .chain(parsed.bigrams.iter().filter(is_known))
            .collect();
        let terms =
            terms(view, [(Role::Action, actions), (Role::Service, names), (Role::Value, values)]);
        Self {
            named: links.strongest().strength(),
            vectors: QueryVectors::new(normalize(whole), &action, &residual),
            service: QuantizedVector::new(&hint.unwrap_or(text).vector),
            parsed,
            terms,
            links,
            static_action,
        }
    }

    pub(crate) fn keywords(&self, view: &View<'_>, scope: &Scope<'_>) -> Bm25Scores<'_> {
        let boost = |role| if role == Role::Value { VALUE_BOOST } else { 1.0 };
        Bm25Scores::new(view, scope, self.terms.iter().map(|it| (&it.term, boost(it.role))))
    }

    pub(crate) fn actions(&self) -> &[QueryTerm<'a>] {
        &self.terms[..self.terms.partition_point(|term| term.role == Role::Action)]
    }

    /// A hint leaves only the servers that it names best, or all if the catalog has one provider.
    pub(crate) fn may_mean(&self, view: &View<'_>, server: &ServerStats) -> bool {
        let is_named = self.named > 0.0 && self.links.to(server.number).strength() >= self.named;
        self.parsed.hint.is_none() || is_named || view.server_table.providers.count == 1
    }

    /// Greater if, of two editions, `a` is the one that is named, or else newer, or else larger.
    pub(crate) fn prefer(&self, a: &ServerStats, b: &ServerStats) -> Ordering {
        let link = |server: &ServerStats| self.links.to(server.number).strength();
        link(a)
            .total_cmp(&link(b))
            .then_with(|| a.edition.cmp_recency(&b.edition))
            .then(a.rows.len().cmp(&b.rows.len()))
    }

    /// The cosine to the name and description of `server`.
    pub(crate) fn description_cosine(
        &self,
        view: &View<'_>,
        ServerStats { slot, number, .. }: &ServerStats,
    ) -> f32 {
        let stored = view.columns[slot.segment].space.descriptions;
        stored.cosine(&self.service, slot.slot as u32).max(self.described_cosine(view, *number))
    }

    /// The cosine to the mean of the tools of `server`.
    pub(crate) fn centroid(
        &self,
        view: &View<'_>,
        ServerStats { slot, number, .. }: &ServerStats,
    ) -> f32 {
        let stored = view.columns[slot.segment].space.centroids;
        stored.cosine(&self.service, slot.slot as u32).max(self.described_cosine(view, *number))
    }

    /// The cosine to the caller's description of a server, or -1 if there is none to compare.
    pub(crate) fn described_cosine(&self, view: &View<'_>, server: usize) -> f32 {
        let description = view.descriptions.get(&server).filter(|_| view.has_static_vectors());
        description.map_or(-1.0, |it| it.vector.cosine(&self.service))
    }
}

fn terms<'a>(view: &View<'a>, groups: [(Role, Vec<&Word>); 3]) -> Vec<QueryTerm<'a>> {
    let mut terms: Vec<QueryTerm<'_>> = Vec::new();
    for (role, words) in groups {
        // `SendGrid` was split into two words, but a domain has it as one.
        let joined = words.windows(2).filter(|_| role == Role::Service).filter_map(|pair| {
            let spelling = format!("{}{}", pair[0].spelling, pair[1].spelling);
            let term = analysis::term(&spelling)?;
            view.server_table.names.has(&term).then_some(Word::new(&spelling, pair[0].proper))
        });
        for word in words.iter().copied().cloned().chain(joined) {
            let term = analysis::term(&word.spelling);
            if let Some(term) = term.filter(|new| terms.iter().all(|old| old.term.term != *new)) {
                let senses = word.senses.iter().filter_map(|sense| analysis::term(sense));
                let term = Term::new(view, term).or(senses.map(|sense| Term::new(view, sense)));
                terms.push(QueryTerm { word, term, role });
            }
        }
    }
    terms
}
