//! A phrase as one catalog understands it: its terms, its vectors and the servers that it names.

use std::cmp::Ordering;

use super::adapter::Interpreter;
use super::bm25::{Keywords, Term};
use super::link::{Link, link};
use super::parse::{Phrase, Word};
use super::vectors::Aim;
use crate::analysis;
use crate::analysis::floats::{self, unit};
use crate::index::vectors::{Probe, Vectors};
use crate::search::context::server_table::Listing;
use crate::search::context::view::View;

/// What a term of a literal value counts for. It is mostly noise, but may be an enum's value.
const VALUE_SHARE: f32 = 0.3;

/// Where in the request a term stands.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// It says what to do.
    Action,
    /// It says where: it is in the hint, or names the best-linked server.
    Service,
    Value,
}

pub(crate) struct QueryTerm<'a> {
    pub(crate) word: Word,
    pub(crate) term: Term<'a>,
    pub(crate) role: Role,
}

pub(crate) struct Query<'a> {
    pub(crate) phrase: &'a Phrase,
    /// Distinct, and in the request's order within each role.
    pub(crate) terms: Vec<QueryTerm<'a>>,
    pub(crate) keywords: Keywords,
    /// By server.
    pub(crate) links: Vec<Link>,
    /// The strength of the strongest link.
    pub(crate) named: f32,
    pub(crate) aim: Aim,
    /// The action in the token table's space, whatever the catalog's embedder.
    pub(crate) table_action: Probe,
    /// The hint, or else the request.
    service: Probe,
}

impl<'a> Query<'a> {
    pub(crate) fn new(
        view: &View<'a>,
        phrase: &'a Phrase,
        interpreter: &Interpreter,
        hint_weight: f32,
    ) -> Self {
        let (text, hint, table) = (&phrase.text, phrase.hint.as_ref(), &view.snapshot.table);
        let mut links = link(view, &hint.unwrap_or(text).words);
        let strongest = links.iter().max_by(|a, b| a.strength().total_cmp(&b.strength()));
        let name_bits = strongest.filter(|_| hint.is_none()).map_or(0, |link| link.words);
        if hint.is_none() && name_bits == 0 && !phrase.context.is_empty() {
            links = link(view, &phrase.context);
        }
        let with_name = |named: bool| -> Vec<&Word> {
            let is_name = |at: u32| name_bits.unbounded_shr(at) & 1 == 1;
            (0..).zip(&text.words).filter(|it| is_name(it.0) == named).map(|it| it.1).collect()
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
            floats::add(&mut whole, hint_weight, &hint.vector);
        }
        let (table_action, shift) = if view.has_table_vectors() {
            // Taking the name's direction out spares embedding the request a second time.
            let name = embed(&names);
            floats::add(&mut action, -floats::dot(&text.vector, &name), &name);
            action = unit(action);
            (Probe::new(&action), interpreter.shift(&action))
        } else {
            (Probe::new(&embed(&actions)), Vec::new())
        };

        names.extend(hint.iter().flat_map(|hint| &hint.words));
        let values = phrase.values.iter().collect();
        let terms =
            terms(view, [(Role::Action, actions), (Role::Service, names), (Role::Value, values)]);
        let share = |role| if role == Role::Value { VALUE_SHARE } else { 1.0 };
        Self {
            keywords: Keywords::new(view, terms.iter().map(|it| (&it.term, share(it.role)))),
            named: links.iter().map(Link::strength).fold(0.0, f32::max),
            aim: Aim::new(unit(whole), &action, &shift),
            service: Probe::new(&hint.unwrap_or(text).vector),
            phrase,
            terms,
            links,
            table_action,
        }
    }

    pub(crate) fn actions(&self) -> &[QueryTerm<'a>] {
        &self.terms[..self.terms.partition_point(|term| term.role == Role::Action)]
    }

    /// Greater if, of two editions, `a` is the one that is named or else the more current or larger.
    pub(crate) fn prefer(&self, a: &Listing, b: &Listing) -> Ordering {
        let link = |server: &Listing| self.links[server.number].strength();
        link(a)
            .total_cmp(&link(b))
            .then_with(|| a.edition.currency(&b.edition))
            .then(a.rows.len().cmp(&b.rows.len()))
    }

    /// The cosine to what `server` says of itself.
    pub(crate) fn about(&self, view: &View<'_>, Listing { slot, .. }: &Listing) -> f32 {
        view.columns[slot.segment].space.abouts.cosine(&self.service, slot.slot as u32)
    }

    /// The cosine to the mean of the tools of `server`.
    pub(crate) fn centroid(&self, view: &View<'_>, Listing { slot, .. }: &Listing) -> f32 {
        view.columns[slot.segment].space.centroids.cosine(&self.service, slot.slot as u32)
    }

    /// [`Self::centroid`] by segment and slot, read in the order of storage.
    pub(crate) fn centroids(&self, view: &View<'_>) -> Vec<Vec<f32>> {
        let cosines = |centroids: Vectors<'_>| {
            let mut cosines = vec![0.0; centroids.len()];
            centroids.cosines(&self.service, 0, &mut cosines);
            cosines
        };
        view.columns.iter().map(|columns| cosines(columns.space.centroids)).collect()
    }
}

fn terms<'a>(view: &View<'a>, groups: [(Role, Vec<&Word>); 3]) -> Vec<QueryTerm<'a>> {
    let mut terms: Vec<QueryTerm<'_>> = Vec::new();
    for (role, words) in groups {
        // `SendGrid` came apart, but a domain has it whole.
        let joined = words.windows(2).filter(|_| role == Role::Service).filter_map(|pair| {
            let spelling = format!("{}{}", pair[0].spelling, pair[1].spelling);
            let term = analysis::term(&spelling)?;
            view.directory.names.has(&term).then_some(Word { spelling, proper: pair[0].proper })
        });
        for word in words.iter().copied().cloned().chain(joined) {
            let term = analysis::term(&word.spelling);
            if let Some(term) = term.filter(|new| terms.iter().all(|old| old.term.term != *new)) {
                terms.push(QueryTerm { word, term: Term::new(view, term), role });
            }
        }
    }
    terms
}
