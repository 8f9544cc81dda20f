//! Soft matching of the words in candidates' summaries, names and paths against the query.
//!
//! Each distinct word is compared once for a query, however many candidates have it.

use std::rc::Rc;
use std::sync::{Arc, RwLock};

use foldhash::HashMap;

use crate::analysis;
use crate::analysis::floats;
use crate::analysis::glossary::Gloss;
use crate::index::vectors::QuantizedVector;
use crate::search::context::view::View;
use crate::search::query::bm25::{OTHER_SENSE, Term};
use crate::search::query::prepared::{PreparedQuery, Role};

/// Two words start to match at the first cosine of their embeddings, and match fully at the second.
const SIMILARITY_RANGE: (f32, f32) = (0.3, 0.9);
/// The most words that are read of one field.
const MAX_WORDS: usize = 24;
/// A [`WordCache`] starts afresh at this size, which is about 10 MB.
const MAX_ENTRIES: usize = 8_192;

/// Each word's term, IDF and embedding, shared by the searches of a commit. A stop word has none.
#[derive(Default)]
pub(crate) struct WordCache(RwLock<HashMap<Box<str>, Option<Arc<Entry>>>>);

struct Entry {
    term: String,
    idf: f32,
    vector: QuantizedVector,
    /// Its embedding's norm: larger for informative words. Unlike IDF, it needs no large catalog.
    norm: f32,
}

impl WordCache {
    fn entry(&self, view: &View<'_>, spelling: &str) -> Option<Arc<Entry>> {
        if let Some(entry) = self.0.read().expect("a lookup does not panic").get(spelling) {
            return entry.clone();
        }
        let entry = analysis::term(spelling).map(|term| {
            let sum = view.snapshot.table.sum_of(&analysis::fold(spelling));
            let Term { term, idf, .. } = Term::new(view, term);
            Arc::new(Entry {
                term,
                idf,
                vector: QuantizedVector::new(&sum),
                norm: floats::norm(&sum),
            })
        });
        let mut entries = self.0.write().expect("a lookup does not panic");
        if entries.len() >= MAX_ENTRIES {
            entries.clear();
        }
        entries.insert(spelling.into(), entry.clone());
        entry
    }
}

/// One word of a tool's text.
pub(crate) struct WordMatch {
    pub(crate) idf: f32,
    pub(crate) norm: f32,
    /// How well it matches each of the query's action terms, from 0 to 1.
    pub(crate) similarity: Vec<f32>,
    /// How well it matches any part of the query.
    pub(crate) best_match: f32,
    /// Its cosine to the action, whose vector is also near words that the query only implies.
    pub(crate) action_cosine: f32,
    /// Its dot product with the query adapter's residual.
    pub(crate) residual: f32,
    /// Whether it is a verb that the query says not to do. A gerund names a topic.
    pub(crate) negated: bool,
    /// Whether the query has it too, but one of the two as a plural.
    pub(crate) plural_mismatch: bool,
}

pub(crate) struct WordMatcher<'a> {
    view: &'a View<'a>,
    word_cache: &'a WordCache,
    query: &'a PreparedQuery<'a>,
    /// Of each action term.
    actions: Vec<Arc<Entry>>,
    pub(crate) norms: Rc<[f32]>,
    known: HashMap<Box<str>, Option<Rc<WordMatch>>>,
}

impl<'a> WordMatcher<'a> {
    pub(crate) fn new(
        view: &'a View<'a>,
        word_cache: &'a WordCache,
        query: &'a PreparedQuery<'a>,
    ) -> Self {
        let entry = |spelling| word_cache.entry(view, spelling);
        let actions =
            query.actions().iter().map(|it| entry(&it.word.spelling).expect("it has a term"));
        let actions: Vec<_> = actions.collect();
        let norms = actions.iter().map(|entry| entry.norm).collect();
        Self { view, word_cache, query, actions, norms, known: HashMap::default() }
    }

    /// The words of a text, without its stop words, each in the sense that matches best.
    pub(crate) fn read(&mut self, gloss: &Gloss<'_>) -> Vec<Rc<WordMatch>> {
        let best_sense = |word| {
            let senses = [word].into_iter().chain(gloss.senses_of(word));
            let matches = senses.filter_map(|sense| self.word(sense));
            matches.reduce(|a, b| if OTHER_SENSE * b.best_match > a.best_match { b } else { a })
        };
        analysis::words(&gloss.text).take(MAX_WORDS).filter_map(best_sense).collect()
    }

    fn word(&mut self, spelling: &str) -> Option<Rc<WordMatch>> {
        if let Some(word_match) = self.known.get(spelling) {
            return word_match.clone();
        }
        let entry = self.word_cache.entry(self.view, spelling);
        let word_match = entry.map(|entry| Rc::new(self.word_match(spelling, &entry)));
        self.known.insert(spelling.into(), word_match.clone());
        word_match
    }

    fn word_match(&self, spelling: &str, entry: &Entry) -> WordMatch {
        let like = |action: &Arc<Entry>| {
            let cosine = entry.vector.cosine(&action.vector);
            ((cosine - SIMILARITY_RANGE.0) / (SIMILARITY_RANGE.1 - SIMILARITY_RANGE.0))
                .clamp(0.0, 1.0)
        };
        let mut similarity: Vec<_> = self.actions.iter().map(like).collect();
        let same = self.query.terms.iter().position(|it| it.term.term == entry.term);
        if let Some(at) = same.filter(|&at| self.query.terms[at].role == Role::Action) {
            similarity[at] = 1.0;
        }
        for (similarity, action) in similarity.iter_mut().zip(self.query.actions()) {
            if action.term.senses.iter().any(|sense| sense.term == entry.term) {
                *similarity = similarity.max(OTHER_SENSE);
            }
        }
        let is_plural = |word: &str| word.ends_with(['s', 'S']);
        WordMatch {
            idf: entry.idf,
            norm: entry.norm,
            best_match: similarity.iter().copied().fold(f32::from(same.is_some()), f32::max),
            similarity,
            action_cosine: entry.vector.cosine(&self.query.static_action),
            residual: self.query.vectors.residual(|residual| entry.vector.cosine(residual)),
            negated: self.query.parsed.negated.terms.contains(&entry.term)
                && !spelling.trim_end_matches('s').ends_with("ing"),
            plural_mismatch: same.is_some_and(|at| {
                is_plural(&self.query.terms[at].word.spelling) != is_plural(spelling)
            }),
        }
    }
}
