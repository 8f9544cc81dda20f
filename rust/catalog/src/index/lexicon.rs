//! Reading text into terms and word pieces, working each distinct word out only once.

use std::ops::Range;

use foldhash::HashMap;
use toolvane_spec::json::Text;

use super::postings::{Label, Vocabulary};
use crate::embed::Table;
use crate::text;

/// What one field of one tool says.
#[derive(Default)]
pub(super) struct FieldText {
    pub(super) terms: Vec<u32>,
    pub(super) pieces: Vec<u16>,
    pub(super) words: usize,
}

impl FieldText {
    pub(super) fn clear(&mut self) {
        self.terms.clear();
        self.pieces.clear();
        self.words = 0;
    }
}

#[derive(Clone)]
struct Word {
    term: Option<u32>,
    pieces: Range<u32>,
}

/// One thread's memory of the words that it has met.
pub(super) struct Lexicon<'a> {
    table: &'a Table,
    vocabulary: &'a Vocabulary,
    words: HashMap<Text, Word>,
    labels: HashMap<String, u32>,
    pieces: Vec<u16>,
}

impl<'a> Lexicon<'a> {
    pub(super) fn new(table: &'a Table, vocabulary: &'a Vocabulary) -> Self {
        Self {
            table,
            vocabulary,
            words: HashMap::default(),
            labels: HashMap::default(),
            pieces: Vec::new(),
        }
    }

    /// Adds the words of `text` to `field`, until that has `most_words`.
    pub(super) fn read(&mut self, text: &str, most_words: usize, field: &mut FieldText) {
        for spelling in text::words(text).take(most_words - field.words) {
            let Word { term, pieces } = self.word(spelling);
            field.words += 1;
            field.terms.extend(term);
            field.pieces.extend(&self.pieces[pieces.start as usize..pieces.end as usize]);
        }
    }

    /// Adds the terms of the mixed-case names in `text`, taken whole.
    pub(super) fn read_compounds(&mut self, text: &str, field: &mut FieldText) {
        field.terms.extend(text::compounds(text).filter_map(|name| self.word(name).term));
    }

    /// The number of the label's term.
    pub(super) fn label(&mut self, label: &Label<'_>) -> u32 {
        let number = |term: &String| self.vocabulary.number(term.clone());
        *self.labels.entry(label.term()).or_insert_with_key(number)
    }

    fn word(&mut self, spelling: &str) -> Word {
        if let Some(word) = self.words.get(spelling) {
            return word.clone();
        }
        let start = self.pieces.len() as u32;
        self.table.pieces(spelling, &mut self.pieces);
        let term = text::term(spelling).map(|term| self.vocabulary.number(term));
        let word = Word { term, pieces: start..self.pieces.len() as u32 };
        self.words.insert(spelling.into(), word.clone());
        word
    }
}
