//! Turning a server's tools into index rows.

use std::sync::Mutex;

use rayon::prelude::*;
use toolvane_tools::{Api, Entry};

use super::fields::{self, SERVER_DESCRIPTION, SERVER_NAME, TOOL_FIELDS, Weights};
use super::lexicon::{FieldText, Lexicon};
use super::postings::{FULL_IMPACT, RowTerms, Vocabulary};
use super::vectors::RowVectors;
use super::{edition, id_key};
use crate::embed::Table;
use crate::store::sections::to_json;

const TOOLS_PER_JOB: usize = 256;

/// The index's columns for some consecutive rows.
#[derive(Default)]
pub(crate) struct Rows {
    pub(super) cards: Vec<u8>,
    pub(super) card_lengths: Vec<u32>,
    pub(super) ids: Vec<u64>,
    pub(super) editions: Vec<u64>,
    pub(super) terms: RowTerms,
    pub(super) vectors: RowVectors,
}

impl Rows {
    pub(crate) fn append(&mut self, other: &Self) {
        self.cards.extend(&other.cards);
        self.card_lengths.extend(&other.card_lengths);
        self.ids.extend(&other.ids);
        self.editions.extend(&other.editions);
        self.terms.append(&other.terms);
        self.vectors.append(&other.vectors);
    }
}

/// Makes the rows of one segment, from any number of threads.
pub(crate) struct Analyzer<'a> {
    table: &'a Table,
    vocabulary: &'a Vocabulary,
    idle: Mutex<Vec<Worker<'a>>>,
}

impl<'a> Analyzer<'a> {
    pub(crate) fn new(table: &'a Table, vocabulary: &'a Vocabulary) -> Self {
        Self { table, vocabulary, idle: Mutex::default() }
    }

    /// The rows of all of a server's tools, in order.
    pub(crate) fn rows(&self, server: &str, api: &Api) -> Vec<Rows> {
        let idle = || self.idle.lock().expect("the list is not held while working");
        let analyse = |entries| {
            let worker = idle().pop();
            let mut worker = worker.unwrap_or_else(|| Worker::new(self.table, self.vocabulary));
            let rows = worker.rows(server, api, entries);
            idle().push(worker);
            rows
        };
        api.entries.par_chunks(TOOLS_PER_JOB).map(analyse).collect()
    }
}

struct Worker<'a> {
    lexicon: Lexicon<'a>,
    fields: [FieldText; TOOL_FIELDS.len()],
    tally: Tally<'a>,
}

impl<'a> Worker<'a> {
    fn new(table: &'a Table, vocabulary: &'a Vocabulary) -> Self {
        let lexicon = Lexicon::new(table, vocabulary);
        Self { lexicon, fields: Default::default(), tally: Tally::new(table) }
    }

    fn rows(&mut self, server: &str, api: &Api, entries: &[Entry]) -> Rows {
        let (mut name, mut description) = <(FieldText, FieldText)>::default();
        self.lexicon.read(server, SERVER_NAME.most_words, &mut name);
        self.lexicon.read(&api.about.title, SERVER_NAME.most_words, &mut name);
        self.lexicon.read_compounds(&api.about.title, &mut name);
        self.lexicon.read(&api.about.description, SERVER_DESCRIPTION.most_words, &mut description);
        let server_fields = [(&name, SERVER_NAME), (&description, SERVER_DESCRIPTION)];
        self.tally.vector.fill(0.0);
        for (field, weights) in server_fields {
            self.tally.add_vector(field, weights);
        }
        let server_vector = self.tally.vector.clone();

        let mut rows = Rows::default();
        for entry in entries {
            self.read(entry, api);
            self.tally.vector.copy_from_slice(&server_vector);
            for (field, weights) in server_fields {
                self.tally.add_terms(field, weights);
            }
            for (field, (_, weights)) in self.fields.iter().zip(TOOL_FIELDS) {
                self.tally.add_terms(field, weights);
                self.tally.add_vector(field, weights);
            }
            rows.terms.push_row(self.tally.take_impacts());
            rows.vectors.push_row(&self.tally.vector);

            let card = to_json(&entry.card);
            rows.card_lengths.push(card.len() as u32);
            rows.cards.extend(card);
            rows.ids.push(id_key(&format!("{server}/{}", entry.card.name)));
            rows.editions.push(edition::tool_key(&entry.card));
        }
        rows
    }

    fn read(&mut self, entry: &Entry, api: &Api) {
        self.fields.iter_mut().for_each(FieldText::clear);
        entry.visit_text(&api.schemas, |field, text| {
            if let Some(at) = TOOL_FIELDS.iter().position(|&(known, _)| known == field) {
                self.lexicon.read(text, TOOL_FIELDS[at].1.most_words, &mut self.fields[at]);
            }
        });
    }
}

/// Sums one tool's fields: its BM25F term frequencies, and its vector.
struct Tally<'a> {
    table: &'a Table,
    /// By term number, and zero for all but the terms in `met`.
    frequencies: Vec<f32>,
    met: Vec<u32>,
    vector: Vec<f32>,
    field_vector: Vec<f32>,
}

impl<'a> Tally<'a> {
    fn new(table: &'a Table) -> Self {
        let vector = vec![0.0; table.dimensions()];
        Self {
            table,
            frequencies: Vec::new(),
            met: Vec::new(),
            field_vector: vector.clone(),
            vector,
        }
    }

    fn add_terms(&mut self, field: &FieldText, weights: Weights) {
        let occurrence = weights.occurrence(field.terms.len());
        for &term in &field.terms {
            if self.frequencies.len() <= term as usize {
                self.frequencies.resize(term as usize + 1, 0.0);
            }
            let frequency = &mut self.frequencies[term as usize];
            if *frequency == 0.0 {
                self.met.push(term);
            }
            *frequency += occurrence;
        }
    }

    fn take_impacts(&mut self) -> impl ExactSizeIterator<Item = (u32, u8)> {
        self.met.drain(..).map(|term| {
            let frequency = std::mem::take(&mut self.frequencies[term as usize]);
            (term, (fields::saturate(frequency) * FULL_IMPACT + 0.5) as u8)
        })
    }

    fn add_vector(&mut self, field: &FieldText, weights: Weights) {
        if weights.vector == 0.0 || field.pieces.is_empty() {
            return;
        }
        self.table.sum(&field.pieces, &mut self.field_vector);
        let length = length(&self.field_vector);
        if length > 0.0 {
            let share = weights.vector / length;
            for (total, value) in self.vector.iter_mut().zip(&self.field_vector) {
                *total += share * value;
            }
        }
    }
}

/// Float sums may not be reordered by the compiler, so the lanes are spelt out.
fn length(vector: &[f32]) -> f32 {
    let (chunks, rest) = vector.as_chunks::<16>();
    let mut lanes = [0.0; 16];
    for chunk in chunks {
        for (lane, value) in lanes.iter_mut().zip(chunk) {
            *lane += value * value;
        }
    }
    lanes.into_iter().chain(rest.iter().map(|value| value * value)).sum::<f32>().sqrt()
}
