//! The trained models that a search uses, with their cache for one snapshot.

use std::fmt::Display;
use std::sync::Arc;

use super::weights::Weights;
use super::word_matcher::WordCache;
use crate::search::context::view::View;
use crate::search::query::adapter::QueryAdapter;
use crate::search::query::parse::ParsedQuery;
use crate::search::query::prepared::PreparedQuery;
use crate::{Error, Result};

/// The ranking weights and the query adapter, which the searchers of all commits share.
pub struct Models {
    weights: Arc<Weights>,
    adapter: Arc<QueryAdapter>,
}

impl Models {
    /// Reads the contents of `ranking.json` and `interpreter.bin`.
    pub fn read(weights: &[u8], adapter: &[u8], dimensions: usize) -> Result<Self> {
        let damaged = |cause: &dyn Display| Error::BadRequest(format!("damaged weights: {cause}"));
        let weights = serde_json::from_slice(weights).map_err(|error| damaged(&error))?;
        let adapter = QueryAdapter::read(adapter, dimensions)
            .ok_or_else(|| damaged(&"the query adapter is cut short"))?;
        Ok(Self { weights: Arc::new(weights), adapter: Arc::new(adapter) })
    }
}

pub(crate) struct Ranker {
    pub(super) weights: Arc<Weights>,
    pub(super) word_cache: WordCache,
    adapter: Arc<QueryAdapter>,
}

impl Ranker {
    pub(crate) fn new(models: &Models) -> Self {
        Self {
            weights: Arc::clone(&models.weights),
            word_cache: WordCache::default(),
            adapter: Arc::clone(&models.adapter),
        }
    }

    pub(crate) fn prepare<'a>(
        &self,
        view: &View<'a>,
        parsed: &'a ParsedQuery,
    ) -> PreparedQuery<'a> {
        PreparedQuery::new(view, parsed, &self.adapter, self.weights.shortlist.hint)
    }
}
