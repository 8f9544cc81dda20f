//! Turning a server's tools into index rows.

use std::sync::Mutex;

use rayon::prelude::*;
use toolvane_tools::{Api, Card, Entry};

use super::edition;
use super::fields::{self, Part, SERVER_DESCRIPTION, SERVER_NAME, TOOL_FIELDS, Weights};
use super::keys::{id_key, wording_key};
use super::postings::{Impact, Label, RowTerms, Vocabulary};
use super::space::{Space, SpaceRows};
use super::token_cache::{FieldText, TokenCache};
use super::traits::Traits;
use crate::analysis::glossary::Glossary;
use crate::analysis::{StaticEmbeddings, first_sentence, floats, wording};
use crate::store::sections::append_json;

const TOOLS_PER_JOB: usize = 256;
/// About what a tool needs, so that the long columns seldom have to move as they grow.
const CARD_BYTES: usize = 320;
const TERMS: usize = 64;
/// What a related term counts, beside one that the text has.
const RELATED_SHARE: f32 = 0.6;

/// The index's columns for some consecutive rows.
#[derive(Default)]
pub(crate) struct Rows {
    pub(super) cards: Vec<u8>,
    pub(super) card_lengths: Vec<u32>,
    pub(super) ids: Vec<u64>,
    pub(super) editions: Vec<u64>,
    pub(super) names: Vec<u64>,
    pub(super) operation_ids: Vec<u64>,
    pub(super) paths: Vec<u64>,
    pub(super) wordings: Vec<u64>,
    pub(super) traits: Vec<Traits>,
    pub(super) terms: RowTerms,
    pub(super) vectors: SpaceRows,
    pub(super) binary_vectors: Vec<u64>,
}

/// Makes the rows of one segment, from any number of threads.
pub(crate) struct Analyzer<'a> {
    table: &'a StaticEmbeddings,
    vocabulary: &'a Vocabulary,
    idle: Mutex<Vec<Worker<'a>>>,
}

impl<'a> Analyzer<'a> {
    pub(crate) fn new(table: &'a StaticEmbeddings, vocabulary: &'a Vocabulary) -> Self {
        Self { table, vocabulary, idle: Mutex::default() }
    }

    /// The rows of a server and of all its tools, in order. A server without tools has some too.
    ///
    /// The entries must be new or [current](Entry::current). Its vectors are not computed again if
    /// they are `stored` already.
    pub(crate) fn rows(&self, server: &str, api: &Api, stored: Option<Space<'_>>) -> Vec<Rows> {
        let about = self.work(|worker| worker.about(server, api, stored.is_none()));
        let analyse = |entries| self.work(|worker| worker.rows(server, &about, api, entries));
        let mut rows: Vec<_> = api.entries.par_chunks(TOOLS_PER_JOB).map(analyse).collect();
        let mut last = Rows::default();
        if let Some(vector) = &about.vector {
            last.vectors.push_server(vector, rows.iter().map(|rows| &rows.vectors));
        }
        stored.into_iter().for_each(|stored| last.vectors.extend(stored));
        last.binary_vectors = last.vectors.binary_vectors();
        rows.push(last);
        rows
    }

    fn work<T>(&self, job: impl FnOnce(&mut Worker<'a>) -> T) -> T {
        let idle = || self.idle.lock().expect("the list is not held while working");
        let worker = idle().pop();
        let mut worker = worker.unwrap_or_else(|| Worker::new(self.table, self.vocabulary));
        let result = job(&mut worker);
        idle().push(worker);
        result
    }
}

/// A server's name and description, which are indexed with each of its tools.
struct About {
    fields: [(FieldText, Weights); 2],
    /// Absent when no vectors are to be computed.
    vector: Option<Vec<f32>>,
}

struct Worker<'a> {
    glossary: &'a Glossary,
    tokens: TokenCache<'a>,
    fields: [FieldText; TOOL_FIELDS.len()],
    accumulator: Accumulator<'a>,
}

impl<'a> Worker<'a> {
    fn new(table: &'a StaticEmbeddings, vocabulary: &'a Vocabulary) -> Self {
        let tokens = TokenCache::new(table, vocabulary);
        Self {
            glossary: &table.glossary,
            tokens,
            fields: Default::default(),
            accumulator: Accumulator::new(table),
        }
    }

    fn about(&mut self, server: &str, api: &Api, embed: bool) -> About {
        let (mut name, mut description) = <(FieldText, FieldText)>::default();
        self.tokens.read(server, SERVER_NAME.max_words, &mut name);
        self.tokens.read(&api.about.title, SERVER_NAME.max_words, &mut name);
        self.tokens.read_compounds(&api.about.title, &mut name);
        self.tokens.read(&api.about.description, SERVER_DESCRIPTION.max_words, &mut description);
        let fields = [(name, SERVER_NAME), (description, SERVER_DESCRIPTION)];
        let vector = embed.then(|| {
            self.accumulator.vector.fill(0.0);
            for (at, (field, weights)) in fields.iter().enumerate() {
                self.accumulator.add_vector(at, field, *weights);
            }
            self.accumulator.vector.clone()
        });
        About { fields, vector }
    }

    fn rows(&mut self, server: &str, about: &About, api: &Api, entries: &[Entry]) -> Rows {
        let mut rows = Rows::default();
        rows.cards.reserve(entries.len() * CARD_BYTES);
        rows.terms.reserve(entries.len() * TERMS);
        if let Some(vector) = &about.vector {
            rows.vectors.reserve_tools(entries.len(), vector.len());
        }
        for entry in entries {
            let visible = entry.visible();
            let entry @ Entry { card, .. } = &*visible;
            self.read(entry, api);
            if let Some(vector) = &about.vector {
                self.accumulator.vector.copy_from_slice(vector);
                for (at, field) in self.fields.iter().enumerate() {
                    self.accumulator.add_vector(at, field, TOOL_FIELDS[at].1);
                }
                rows.vectors.push_tool(&self.accumulator.vector);
            }
            for (field, weights) in &about.fields {
                self.accumulator.add_terms(field, *weights);
            }
            let mut input_words = 0;
            for (field, (_, weights)) in self.fields.iter().zip(TOOL_FIELDS) {
                self.accumulator.add_terms(field, weights);
                if let Part::Inputs = weights.part {
                    input_words += field.words;
                }
            }
            let labels = self.labels(card).into_iter().map(|label| (label, Impact::default()));
            rows.terms.push_row(self.accumulator.take_impacts().chain(labels));
            rows.traits.push(Traits {
                input_words: input_words.try_into().unwrap_or(u8::MAX),
                deprecated: card.deprecated.into(),
            });

            let start = rows.cards.len();
            append_json(card, &mut rows.cards);
            rows.card_lengths.push((rows.cards.len() - start) as u32);
            rows.ids.push(id_key(&[server, "/", &card.name].concat()));
            rows.editions.push(edition::tool_key(card));
            rows.names.push(id_key(&card.name));
            rows.operation_ids.push(id_key(card.operation_id.as_deref().unwrap_or_default()));
            rows.paths.push(id_key(card.path.as_deref().unwrap_or_default()));
            let sentence = self.glossary.simplify(first_sentence(&card.summary));
            rows.wordings.push(wording_key(wording(&sentence)));
        }
        rows.binary_vectors = rows.vectors.binary_vectors();
        rows
    }

    fn labels(&mut self, card: &Card) -> Vec<u32> {
        let labels = (card.tags.iter().map(|tag| Label::Tag(tag)))
            .chain(card.method.as_deref().map(Label::Method))
            .chain(card.read_only.then_some(Label::ReadOnly));
        let mut numbers: Vec<_> = labels.map(|label| self.tokens.label(&label)).collect();
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }

    fn read(&mut self, entry: &Entry, api: &Api) {
        self.fields.iter_mut().for_each(FieldText::clear);
        entry.visit_text(&api.schemas, |field, text| {
            if let Some(at) = TOOL_FIELDS.iter().position(|&(known, _)| known == field) {
                self.tokens.read(text, TOOL_FIELDS[at].1.max_words, &mut self.fields[at]);
            }
        });
    }
}

/// Sums one tool's fields: its BM25F term frequencies, and its vector.
struct Accumulator<'a> {
    table: &'a StaticEmbeddings,
    /// By term number and [`Part`], and zero for all but the terms in `seen`.
    frequencies: Vec<[f32; 3]>,
    seen: Vec<u32>,
    vector: Vec<f32>,
    /// The latest sum of each field. Neighbouring tools often share a path, inputs or a response.
    sums: [FieldSum; TOOL_FIELDS.len()],
}

struct FieldSum {
    pieces: Vec<u16>,
    vector: Vec<f32>,
    length: f32,
}

impl<'a> Accumulator<'a> {
    fn new(table: &'a StaticEmbeddings) -> Self {
        let vector = vec![0.0; table.dimensions()];
        let empty = |_| FieldSum { pieces: Vec::new(), vector: vector.clone(), length: 0.0 };
        let sums = std::array::from_fn(empty);
        Self { table, frequencies: Vec::new(), seen: Vec::new(), vector, sums }
    }

    fn add_terms(&mut self, field: &FieldText, weights: Weights) {
        let occurrence = weights.occurrence(field.terms.len());
        self.add_each(&field.terms, weights.part, occurrence);
        self.add_each(&field.related, weights.part, RELATED_SHARE * occurrence);
    }

    fn add_each(&mut self, terms: &[u32], part: Part, occurrence: f32) {
        let mut kept = self.seen.len();
        self.seen.resize(kept + terms.len(), 0);
        for &term in terms {
            if self.frequencies.len() <= term as usize {
                self.frequencies.resize(term as usize + 1, [0.0; 3]);
            }
            let frequency = &mut self.frequencies[term as usize];
            // Branchless, since the CPU cannot predict a new term: always write, and keep if new.
            self.seen[kept] = term;
            kept += usize::from(frequency.iter().fold(0, |bits, it| bits | it.to_bits()) == 0);
            frequency[part as usize] += occurrence;
        }
        self.seen.truncate(kept);
    }

    fn take_impacts(&mut self) -> impl Iterator<Item = (u32, Impact)> {
        let mut take = |term| fields::impact(std::mem::take(&mut self.frequencies[term as usize]));
        self.seen.drain(..).map(move |term| (term, take(term)))
    }

    fn add_vector(&mut self, at: usize, field: &FieldText, weights: Weights) {
        if weights.vector == 0.0 || field.pieces.is_empty() {
            return;
        }
        let sum = &mut self.sums[at];
        if sum.pieces != field.pieces {
            sum.pieces.clone_from(&field.pieces);
            self.table.sum(&sum.pieces, &mut sum.vector);
            sum.length = floats::norm(&sum.vector);
        }
        if sum.length > 0.0 {
            floats::add_scaled(&mut self.vector, weights.vector / sum.length, &sum.vector);
        }
    }
}
