//! The trained models that a search uses, with their cache for one snapshot.

use std::fmt::Display;

use super::weights::Weights;
use super::word_matcher::WordCache;
use crate::search::context::view::View;
use crate::search::query::adapter::QueryAdapter;
use crate::search::query::parse::ParsedQuery;
use crate::search::query::prepared::PreparedQuery;
use crate::{Error, Result};

pub(crate) struct Ranker {
    pub(super) weights: Weights,
    pub(super) word_cache: WordCache,
    adapter: QueryAdapter,
}

impl Ranker {
    /// Reads the contents of `ranking.json` and `interpreter.bin`.
    pub(crate) fn new(weights: &[u8], adapter: &[u8], dimensions: usize) -> Result<Self> {
        let damaged = |cause: &dyn Display| Error::BadRequest(format!("damaged weights: {cause}"));
        Ok(Self {
            weights: serde_json::from_slice(weights).map_err(|error| damaged(&error))?,
            word_cache: WordCache::default(),
            adapter: QueryAdapter::read(adapter, dimensions)
                .ok_or_else(|| damaged(&"the query adapter is cut short"))?,
        })
    }

    pub(crate) fn prepare<'a>(
        &self,
        view: &View<'a>,
        parsed: &'a ParsedQuery,
    ) -> PreparedQuery<'a> {
        PreparedQuery::new(view, parsed, &self.adapter, self.weights.shortlist.hint)
    }
}
