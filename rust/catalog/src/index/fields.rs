//! The fields of a tool's text, with their BM25F weights and their weights in its vector.

use toolvane_tools::Field;

use super::postings::{FULL_IMPACT, Impact};

/// BM25's `k1`: the weighted frequency at which a term reaches half of its full impact.
const K1: f32 = 1.2;
/// BM25's `b`: how much a field's length counts against its terms.
const B: f32 = 0.75;
/// Inputs weigh little beside the other fields. Counted alone, they weigh this much more.
const INPUTS_ALONE: f32 = 5.0;

/// The groups of fields whose terms are also counted apart.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Purpose,
    Inputs,
    Rest,
}

#[derive(Clone, Copy)]
pub(super) struct Weights {
    pub(super) part: Part,
    /// What one occurrence of a term adds to its frequency, in a field of average length.
    keyword: f32,
    /// The share of the field's unit vector in the tool's.
    pub(super) vector: f32,
    /// A fixed figure rather than the catalog's mean, so that a tool's impacts do not depend on
    /// the other tools and can be stored ready to add.
    average_length: f32,
    /// Words after these are not read.
    pub(super) max_words: usize,
}

const fn weights(
    part: Part,
    keyword: f32,
    vector: f32,
    average_length: f32,
    max_words: usize,
) -> Weights {
    Weights { part, keyword, vector, average_length, max_words }
}

pub(super) const SERVER_NAME: Weights = weights(Part::Rest, 2.0, 1.0, 7.0, 40);
pub(super) const SERVER_DESCRIPTION: Weights = weights(Part::Rest, 0.3, 0.3, 20.0, 40);
/// A passage of a knowledge base, which is all one field.
pub(super) const PASSAGE: Weights = weights(Part::Purpose, 1.0, 1.0, 80.0, usize::MAX);

#[rustfmt::skip]
pub(super) const TOOL_FIELDS: [(Field, Weights); 9] = [
    (Field::Summary,     weights(Part::Purpose, 2.0, 1.0,  5.0,  40)),
    (Field::Description, weights(Part::Purpose, 1.0, 1.0, 18.0,  60)),
    (Field::Name,        weights(Part::Purpose, 1.5, 0.7,  5.0,  24)),
    (Field::Path,        weights(Part::Purpose, 1.0, 0.5,  8.0,  40)),
    (Field::Tags,        weights(Part::Purpose, 0.5, 0.0,  2.0,  16)),
    (Field::Examples,    weights(Part::Purpose, 2.0, 1.0, 20.0, 400)),
    (Field::Parameters,  weights(Part::Inputs,  0.5, 0.3, 10.0,  60)),
    (Field::Body,        weights(Part::Inputs,  0.2, 0.0, 30.0, 100)),
    (Field::Response,    weights(Part::Rest,    0.2, 0.2, 12.0,  40)),
];

impl Weights {
    /// What one occurrence adds to a term's frequency when the field has this many `terms`.
    pub(super) fn occurrence(self, terms: usize) -> f32 {
        self.keyword / (1.0 - B + B * terms as f32 / self.average_length)
    }
}

/// A term's impacts, given its frequency in each [`Part`].
pub(super) fn impact([purpose, inputs, rest]: [f32; 3]) -> Impact {
    let saturate = |frequency: f32| (frequency / (frequency + K1) * FULL_IMPACT + 0.5) as u8;
    Impact {
        all: saturate(purpose + inputs + rest),
        purpose: saturate(purpose),
        inputs: saturate(inputs * INPUTS_ALONE),
    }
}
