//! The words on candidates' cards, each compared with the request once.

use std::rc::Rc;
use std::sync::{Arc, RwLock};

use foldhash::HashMap;

use crate::analysis;
use crate::analysis::floats;
use crate::index::vectors::Probe;
use crate::search::context::view::View;
use crate::search::query::bm25::Term;
use crate::search::query::prepared::{Query, Role};

/// Two words start to match at the first cosine of their table rows, and fully do at the second.
const LIKENESS: (f32, f32) = (0.3, 0.9);
/// The most words that are read of one field.
const MOST_WORDS: usize = 24;
/// A [`Dictionary`] starts afresh at this size, which is about 10 MB.
const MOST_ENTRIES: usize = 8_192;

/// What holds of words in one catalog, whatever the request. A stop word has no entry.
#[derive(Default)]
pub(crate) struct Dictionary(RwLock<HashMap<Box<str>, Option<Arc<Entry>>>>);

struct Entry {
    term: String,
    rarity: f32,
    vector: Probe,
    /// How much it says, by the table. Unlike rarity, that holds in a small catalog too.
    salience: f32,
}

impl Dictionary {
    fn entry(&self, view: &View<'_>, spelling: &str) -> Option<Arc<Entry>> {
        if let Some(entry) = self.0.read().expect("a lookup does not panic").get(spelling) {
            return entry.clone();
        }
        let entry = analysis::term(spelling).map(|term| {
            let sum = view.snapshot.table.sum_of(&analysis::fold(spelling));
            let Term { term, rarity, .. } = Term::new(view, term);
            Arc::new(Entry {
                term,
                rarity,
                vector: Probe::new(&sum),
                salience: floats::length(&sum),
            })
        });
        let mut entries = self.0.write().expect("a lookup does not panic");
        if entries.len() >= MOST_ENTRIES {
            entries.clear();
        }
        entries.insert(spelling.into(), entry.clone());
        entry
    }
}

/// One word of a tool's text.
pub(crate) struct Gloss {
    pub(crate) rarity: f32,
    pub(crate) salience: f32,
    /// How well it matches each of the request's action terms, from 0 to 1.
    pub(crate) likeness: Vec<f32>,
    /// How well it matches any part of the request.
    pub(crate) asked: f32,
    /// Its cosine to the action, whose vector is also near words that the request only implies.
    pub(crate) implied: f32,
    /// How far the request's shift goes towards it.
    pub(crate) shift: f32,
    /// Whether the request has it too, but one of the two as a plural.
    pub(crate) misnumbered: bool,
}

pub(crate) struct Glossary<'a> {
    view: &'a View<'a>,
    dictionary: &'a Dictionary,
    query: &'a Query<'a>,
    /// Of each action term.
    actions: Vec<Arc<Entry>>,
    pub(crate) saliences: Rc<[f32]>,
    known: HashMap<Box<str>, Option<Rc<Gloss>>>,
}

impl<'a> Glossary<'a> {
    pub(crate) fn new(
        view: &'a View<'a>,
        dictionary: &'a Dictionary,
        query: &'a Query<'a>,
    ) -> Self {
        let entry = |spelling| dictionary.entry(view, spelling);
        let actions =
            query.actions().iter().map(|it| entry(&it.word.spelling).expect("it has a term"));
        let actions: Vec<_> = actions.collect();
        let saliences = actions.iter().map(|entry| entry.salience).collect();
        Self { view, dictionary, query, actions, saliences, known: HashMap::default() }
    }

    /// The words of `text`, without its stop words.
    pub(crate) fn read(&mut self, text: &str) -> Vec<Rc<Gloss>> {
        analysis::words(text).take(MOST_WORDS).filter_map(|word| self.word(word)).collect()
    }

    fn word(&mut self, spelling: &str) -> Option<Rc<Gloss>> {
        if let Some(gloss) = self.known.get(spelling) {
            return gloss.clone();
        }
        let entry = self.dictionary.entry(self.view, spelling);
        let gloss = entry.map(|entry| Rc::new(self.gloss(spelling, &entry)));
        self.known.insert(spelling.into(), gloss.clone());
        gloss
    }

    fn gloss(&self, spelling: &str, entry: &Entry) -> Gloss {
        let like = |action: &Arc<Entry>| {
            let cosine = entry.vector.cosine(&action.vector);
            ((cosine - LIKENESS.0) / (LIKENESS.1 - LIKENESS.0)).clamp(0.0, 1.0)
        };
        let mut likeness: Vec<_> = self.actions.iter().map(like).collect();
        let same = self.query.terms.iter().position(|asked| asked.term.term == entry.term);
        if let Some(at) = same.filter(|&at| self.query.terms[at].role == Role::Action) {
            likeness[at] = 1.0;
        }
        let is_plural = |word: &str| word.ends_with(['s', 'S']);
        Gloss {
            rarity: entry.rarity,
            salience: entry.salience,
            asked: likeness.iter().copied().fold(f32::from(same.is_some()), f32::max),
            likeness,
            implied: entry.vector.cosine(&self.query.table_action),
            shift: self.query.aim.shift(|shift| entry.vector.cosine(shift)),
            misnumbered: same.is_some_and(|at| {
                is_plural(&self.query.terms[at].word.spelling) != is_plural(spelling)
            }),
        }
    }
}
