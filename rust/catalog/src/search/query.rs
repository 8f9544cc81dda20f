//! A phrase as one catalog understands it: its terms, its vectors and the servers that it names.

use std::cmp::Ordering;

use super::aim::Aim;
use super::directory::Listing;
use super::keywords::{Keywords, Term};
use super::links::Link;
use super::phrase::{Phrase, Word};
use super::view::View;
use crate::embed::floats::{self, unit};
use crate::index::vectors::{Probe, Vectors};
use crate::text;

/// What a term of a literal value counts for. It is mostly noise, but may be an enum's value.
const VALUE_SHARE: f32 = 0.3;

/// Where in the request a term stands.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// It says what to do.
    Action,
    /// It says where: it is in the hint, or names the best-linked server.
    Service,
    Value,
}

pub(super) struct QueryTerm<'a> {
    pub(super) word: Word,
    pub(super) term: Term<'a>,
    pub(super) role: Role,
}

pub(super) struct Query<'a> {
    pub(super) phrase: &'a Phrase,
    /// Distinct, and in the request's order within each role.
    pub(super) terms: Vec<QueryTerm<'a>>,
    pub(super) keywords: Keywords,
    /// By server.
    pub(super) links: Vec<Link>,
    /// The strength of the strongest link.
    pub(super) named: f32,
    pub(super) aim: Aim,
    /// The action in the token table's space, whatever the catalog's embedder.
    pub(super) table_action: Probe,
    /// The hint, or else the request.
    service: Probe,
}

impl<'a> Query<'a> {
    pub(super) fn new(view: &View<'a>, phrase: &'a Phrase) -> Self {
        let (text, hint, table) = (&phrase.text, phrase.hint.as_ref(), &view.snapshot.table);
        let mut links = view.link(&hint.unwrap_or(text).words);
        let strongest = links.iter().max_by(|a, b| a.strength().total_cmp(&b.strength()));
        let name_bits = strongest.filter(|_| hint.is_none()).map_or(0, |link| link.words);
        if hint.is_none() && name_bits == 0 && !phrase.context.is_empty() {
            links = view.link(&phrase.context);
        }
        let with_name = |named: bool| -> Vec<&Word> {
            let is_name = |at: u32| name_bits.unbounded_shr(at) & 1 == 1;
            (0..).zip(&text.words).filter(|it| is_name(it.0) == named).map(|it| it.1).collect()
        };
        let (mut actions, mut names) = (with_name(false), with_name(true));
        if actions.iter().all(|word| text::term(&word.spelling).is_none()) {
            actions.append(&mut names);
        }

        let embed = |words: &[&Word]| {
            table.embed(&words.iter().map(|word| &*word.spelling).collect::<Vec<_>>().join(" "))
        };
        let (mut whole, mut action) = (text.vector.clone(), text.vector.clone());
        if let Some(hint) = hint {
            floats::add(&mut whole, view.weights.shortlist.hint, &hint.vector);
        }
        let (table_action, shift) = if view.has_table_vectors() {
            // Taking the name's direction out spares embedding the request a second time.
            let name = embed(&names);
            floats::add(&mut action, -floats::dot(&text.vector, &name), &name);
            action = unit(action);
            (Probe::new(&action), view.interpreter.shift(&action))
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

    pub(super) fn actions(&self) -> &[QueryTerm<'a>] {
        &self.terms[..self.terms.partition_point(|term| term.role == Role::Action)]
    }

    /// Greater if, of two editions, `a` is the one that is named or else the more current or larger.
    pub(super) fn prefer(&self, a: &Listing, b: &Listing) -> Ordering {
        let link = |server: &Listing| self.links[server.number].strength();
        link(a)
            .total_cmp(&link(b))
            .then_with(|| a.edition.currency(&b.edition))
            .then(a.rows.len().cmp(&b.rows.len()))
    }

    /// The cosine to what `server` says of itself.
    pub(super) fn about(&self, view: &View<'_>, Listing { slot, .. }: &Listing) -> f32 {
        view.columns[slot.segment].space.abouts.cosine(&self.service, slot.slot as u32)
    }

    /// The cosine to the mean of the tools of `server`.
    pub(super) fn centroid(&self, view: &View<'_>, Listing { slot, .. }: &Listing) -> f32 {
        view.columns[slot.segment].space.centroids.cosine(&self.service, slot.slot as u32)
    }

    /// [`Self::centroid`] by segment and slot, read in the order of storage.
    pub(super) fn centroids(&self, view: &View<'_>) -> Vec<Vec<f32>> {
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
            let term = text::term(&spelling)?;
            view.directory.names.has(&term).then_some(Word { spelling, proper: pair[0].proper })
        });
        for word in words.iter().copied().cloned().chain(joined) {
            let term = text::term(&word.spelling);
            if let Some(term) = term.filter(|new| terms.iter().all(|old| old.term.term != *new)) {
                terms.push(QueryTerm { word, term: Term::new(view, term), role });
            }
        }
    }
    terms
}
