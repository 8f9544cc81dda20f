//! The trained models that a search uses, with their cache for one snapshot.

use std::fmt::Display;

use super::weights::Weights;
use super::word_matcher::Dictionary;
use crate::search::context::view::View;
use crate::search::query::adapter::Interpreter;
use crate::search::query::parse::Phrase;
use crate::search::query::prepared::Query;
use crate::{Error, Result};

pub(crate) struct Ranker {
    pub(super) weights: Weights,
    pub(super) dictionary: Dictionary,
    interpreter: Interpreter,
}

impl Ranker {
    /// Reads the contents of `ranking.json` and `interpreter.bin`.
    pub(crate) fn new(weights: &[u8], interpreter: &[u8], dimensions: usize) -> Result<Self> {
        let damaged = |cause: &dyn Display| Error::BadRequest(format!("damaged weights: {cause}"));
        Ok(Self {
            weights: serde_json::from_slice(weights).map_err(|error| damaged(&error))?,
            dictionary: Dictionary::default(),
            interpreter: Interpreter::read(interpreter, dimensions)
                .ok_or_else(|| damaged(&"the interpreter is cut short"))?,
        })
    }

    pub(crate) fn prepare<'a>(&self, view: &View<'a>, phrase: &'a Phrase) -> Query<'a> {
        Query::new(view, phrase, &self.interpreter, self.weights.shortlist.hint)
    }
}
