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
    /// Zero for a stop word.
    pub(super) rarity: f32,
    /// How well it matches each of the request's action terms, from 0 to 1.
    pub(super) likeness: Vec<f32>,
    /// How well it matches any part of the request.
    pub(super) asked: f32,
    vector: Vec<f32>,
}

/// One field of a card.
pub(super) struct Line {
    pub(super) words: Vec<Rc<Gloss>>,
    /// Of its words' sum to the request's action.
    pub(super) cosine: f32,
}

pub(super) struct Glossary<'a> {
    view: &'a View<'a>,
    query: &'a Query<'a>,
    /// The unit vector of each action term.
    actions: Vec<Vec<f32>>,
    known: HashMap<String, Rc<Gloss>>,
}

impl<'a> Glossary<'a> {
    pub(super) fn new(view: &'a View<'a>, query: &'a Query<'a>) -> Self {
        let table = &view.snapshot.table;
        let actions = query.actions().iter().map(|it| table.embed(&it.word.spelling)).collect();
        Self { view, query, actions, known: HashMap::default() }
    }

    pub(super) fn read(&mut self, text: &str) -> Line {
        let mut words: Vec<_> =
            text::words(text).take(MOST_WORDS).map(|it| self.word(it)).collect();
        let mut sum = vec![0.0; self.query.table_action.len()];
        words.iter().for_each(|word| floats::add(&mut sum, 1.0, &word.vector));
        let length = floats::length(&sum).max(f32::MIN_POSITIVE);
        words.retain(|word| word.rarity > 0.0);
        Line { words, cosine: floats::dot(&sum, &self.query.table_action) / length }
    }

    fn word(&mut self, spelling: &str) -> Rc<Gloss> {
        let folded = text::fold(spelling);
        if let Some(gloss) = self.known.get(&folded) {
            return Rc::clone(gloss);
        }
        let gloss = Rc::new(self.gloss(&folded));
        self.known.insert(folded, Rc::clone(&gloss));
        gloss
    }

    fn gloss(&self, word: &str) -> Gloss {
        let vector = self.view.snapshot.table.sum_of(word);
        let Some(term) = text::term(word) else {
            return Gloss { rarity: 0.0, likeness: Vec::new(), asked: 0.0, vector };
        };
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
        Gloss { rarity: Term::new(self.view, term).rarity, likeness, asked, vector }
    }
}
