//! The words on candidates' cards, each compared with the request once.

use std::rc::Rc;

use foldhash::HashMap;

use super::keywords::Term;
use super::query::{Query, Role};
use super::view::View;
use crate::embed::floats;
use crate::text;

/// Two words start to match at the first cosine of their table rows, and fully do at the second.
const LIKENESS: (f32, f32) = (0.3, 0.9);
/// The most words that are read of one field.
const MOST_WORDS: usize = 24;

/// One word of a tool's text.
pub(super) struct Gloss {
    pub(super) rarity: f32,
    /// How well it matches each of the request's action terms, from 0 to 1.
    pub(super) likeness: Vec<f32>,
    /// How well it matches any part of the request.
    pub(super) asked: f32,
    /// Its cosine to the action, whose vector is also near words that the request only implies.
    pub(super) implied: f32,
    /// Whether the request has it too, but one of the two as a plural.
    pub(super) misnumbered: bool,
}

pub(super) struct Glossary<'a> {
    view: &'a View<'a>,
    query: &'a Query<'a>,
    /// The unit vector of each action term.
    actions: Vec<Vec<f32>>,
    /// How much each says, by the table. Unlike rarity, that holds in a small catalog too.
    pub(super) saliences: Rc<[f32]>,
    known: HashMap<String, Option<Rc<Gloss>>>,
}

impl<'a> Glossary<'a> {
    pub(super) fn new(view: &'a View<'a>, query: &'a Query<'a>) -> Self {
        let table = &view.snapshot.table;
        let sums: Vec<_> =
            query.actions().iter().map(|it| table.sum_of(&it.word.spelling)).collect();
        let saliences = sums.iter().map(|sum| floats::length(sum)).collect();
        let actions = sums.into_iter().map(floats::unit).collect();
        Self { view, query, actions, saliences, known: HashMap::default() }
    }

    /// The words of `text`, without its stop words.
    pub(super) fn read(&mut self, text: &str) -> Vec<Rc<Gloss>> {
        text::words(text).take(MOST_WORDS).filter_map(|word| self.word(word)).collect()
    }

    fn word(&mut self, spelling: &str) -> Option<Rc<Gloss>> {
        let folded = text::fold(spelling);
        if let Some(gloss) = self.known.get(&folded) {
            return gloss.clone();
        }
        let gloss = text::term(&folded).map(|term| Rc::new(self.gloss(&folded, term)));
        self.known.insert(folded, gloss.clone());
        gloss
    }

    fn gloss(&self, word: &str, term: String) -> Gloss {
        let vector = self.view.snapshot.table.sum_of(word);
        let length = floats::length(&vector).max(f32::MIN_POSITIVE);
        let like = |other: &Vec<f32>| {
            let cosine = floats::dot(&vector, other) / length;
            ((cosine - LIKENESS.0) / (LIKENESS.1 - LIKENESS.0)).clamp(0.0, 1.0)
        };
        let mut likeness: Vec<_> = self.actions.iter().map(like).collect();
        let same = self.query.terms.iter().position(|asked| asked.term.term == term);
        if let Some(at) = same.filter(|&at| self.query.terms[at].role == Role::Action) {
            likeness[at] = 1.0;
        }
        let asked = likeness.iter().copied().fold(f32::from(same.is_some()), f32::max);
        Gloss {
            rarity: Term::new(self.view, term).rarity,
            likeness,
            asked,
            misnumbered: same.is_some_and(|at| {
                self.query.terms[at].word.spelling.ends_with('s') != word.ends_with('s')
            }),
            implied: floats::dot(&vector, &self.query.table_action) / length,
        }
    }
}
