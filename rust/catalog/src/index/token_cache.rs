//! Tokenizing text into terms and WordPiece ids, with a cache of words and short phrases.

use std::ops::Range;

use foldhash::HashMap;
use toolvane_spec::json::Text;

use super::postings::{Label, Vocabulary};
use crate::analysis;
use crate::analysis::StaticEmbeddings;
use crate::analysis::glossary::has_chinese;

/// Names and short descriptions recur from tool to tool, so those up to this length are kept whole.
const LONGEST_PHRASE: usize = 128;
/// Phrases seldom recur in another API. Clearing them at this many keeps them in the CPU cache.
const MAX_PHRASES: usize = 4096;

/// How much of a text is glossed, for each word that its field has room for.
const BYTES_PER_WORD: usize = 16;

/// The tokens of one field of one tool.
#[derive(Default)]
pub(super) struct FieldText {
    pub(super) terms: Vec<u32>,
    /// Other senses and bigrams of Chinese words. They do not count towards the field's length.
    pub(super) related: Vec<u32>,
    pub(super) pieces: Vec<u16>,
    pub(super) words: usize,
}

impl FieldText {
    pub(super) fn clear(&mut self) {
        self.terms.clear();
        self.related.clear();
        self.pieces.clear();
        self.words = 0;
    }

    fn end(&self) -> (u32, u32, usize) {
        (self.terms.len() as u32, self.pieces.len() as u32, self.words)
    }

    /// What was added after an earlier [`Self::end`].
    fn since(&self, start: (u32, u32, usize)) -> Phrase {
        let end = self.end();
        Phrase { terms: start.0..end.0, pieces: start.1..end.1, words: end.2 - start.2 }
    }

    fn extend(&mut self, other: &Self, phrase: &Phrase) {
        self.terms.extend_from_slice(&other.terms[span(&phrase.terms)]);
        self.pieces.extend_from_slice(&other.pieces[span(&phrase.pieces)]);
        self.words += phrase.words;
    }
}

#[derive(Clone)]
struct Word {
    term: Option<u32>,
    pieces: Range<u32>,
}

/// The part of a [`FieldText`] that one text gave.
struct Phrase {
    terms: Range<u32>,
    pieces: Range<u32>,
    words: usize,
}

fn span(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// One thread's cache of tokenized words and phrases.
pub(super) struct TokenCache<'a> {
    table: &'a StaticEmbeddings,
    vocabulary: &'a Vocabulary,
    words: HashMap<Text, Word>,
    phrases: HashMap<Text, Phrase>,
    phrase_text: FieldText,
    /// For each kind of label, by its spelling.
    labels: [HashMap<Text, u32>; 3],
    pieces: Vec<u16>,
}

impl<'a> TokenCache<'a> {
    pub(super) fn new(table: &'a StaticEmbeddings, vocabulary: &'a Vocabulary) -> Self {
        Self {
            table,
            vocabulary,
            words: HashMap::default(),
            phrases: HashMap::default(),
            phrase_text: FieldText::default(),
            labels: Default::default(),
            pieces: Vec::new(),
        }
    }

    /// Adds the words of `text` to `field`, until that has `max_words`.
    pub(super) fn read(&mut self, text: &str, max_words: usize, field: &mut FieldText) {
        let room = max_words - field.words;
        let is_phrase = room > 0 && text.len() <= LONGEST_PHRASE;
        if is_phrase && let Some(phrase) = self.phrases.get(text).filter(|it| it.words <= room) {
            return field.extend(&self.phrase_text, phrase);
        }
        let head = &text[..text.floor_char_boundary(room * BYTES_PER_WORD)];
        if has_chinese(head) {
            return self.read_chinese(head, room, field);
        }
        let start = field.end();
        self.read_words(text, room, field);
        // A text that filled the field may have been cut.
        if is_phrase && field.words < max_words && !has_chinese(text) {
            self.remember(text, field, field.since(start));
        }
    }

    fn read_chinese(&mut self, text: &str, room: usize, field: &mut FieldText) {
        let gloss = self.table.glossary.gloss(text);
        self.read_words(&gloss.text, room, field);
        for term in gloss.related().filter_map(|word| self.word(word).term) {
            if !field.terms.contains(&term) && !field.related.contains(&term) {
                field.related.push(term);
            }
        }
    }

    fn read_words(&mut self, text: &str, room: usize, field: &mut FieldText) {
        for spelling in analysis::words(text).take(room) {
            let Word { term, pieces } = self.word(spelling);
            field.words += 1;
            field.terms.extend(term);
            match &self.pieces[span(&pieces)] {
                &[piece] => field.pieces.push(piece),
                pieces => field.pieces.extend_from_slice(pieces),
            }
        }
    }

    /// Adds the terms of the mixed-case names in `text`, taken whole.
    pub(super) fn read_compounds(&mut self, text: &str, field: &mut FieldText) {
        field.terms.extend(analysis::compounds(text).filter_map(|name| self.word(name).term));
    }

    /// The number of the label's term.
    pub(super) fn label(&mut self, label: &Label<'_>) -> u32 {
        let (known, spelling) = match *label {
            Label::Method(method) => (&mut self.labels[0], method),
            Label::Tag(tag) => (&mut self.labels[1], tag),
            Label::ReadOnly => (&mut self.labels[2], ""),
        };
        known.get(spelling).copied().unwrap_or_else(|| {
            let number = self.vocabulary.number(label.term());
            known.insert(spelling.into(), number);
            number
        })
    }

    fn remember(&mut self, text: &str, field: &FieldText, phrase: Phrase) {
        if self.phrases.len() == MAX_PHRASES {
            self.phrases.clear();
            self.phrase_text.clear();
        }
        let start = self.phrase_text.end();
        self.phrase_text.extend(field, &phrase);
        let mut key = Text::with_capacity(text.len());
        key.push_str(text);
        self.phrases.insert(key, self.phrase_text.since(start));
    }

    fn word(&mut self, spelling: &str) -> Word {
        if let Some(word) = self.words.get(spelling) {
            return word.clone();
        }
        let start = self.pieces.len() as u32;
        self.table.pieces(spelling, &mut self.pieces);
        let term = analysis::term(spelling).map(|term| self.vocabulary.number(term));
        let word = Word { term, pieces: start..self.pieces.len() as u32 };
        self.words.insert(spelling.into(), word.clone());
        word
    }
}
