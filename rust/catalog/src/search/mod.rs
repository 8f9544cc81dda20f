//! Finding the tools that fit a request.
//!
//! ```text
//! request -> steps -> shortlist -> one of each edition -> features -> [rerank] -> merge -> hits
//! ```
//!
//! Scores depend only on the live tools, and ties go by id, so a result does not depend on how
//! the tools are spread over segments or in which order they were written.

mod best;
mod directory;
mod editions;
mod exact;
mod features;
mod filter;
mod glossary;
mod hits;
mod intent;
mod keywords;
mod links;
mod phrase;
mod query;
mod ranking;
mod rerank;
mod servers;
mod shortlist;
mod steps;
mod view;
mod weights;

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use serde::Deserialize;

use self::directory::Directory;
pub use self::filter::Filter;
pub use self::hits::{Explanation, Hit};
use self::phrase::Phrase;
use self::ranking::Ranking;
use self::rerank::ModelVectors;
pub use self::servers::ServerHit;
use self::view::View;
pub use self::weights::Weights;
use crate::embed::Embedder;
use crate::embed::identity::Identity;
use crate::{Error, Result, Snapshot, once};

/// What to search for.
#[derive(Deserialize)]
pub struct Request {
    /// What the tool should do.
    pub text: String,
    /// Which service is meant, in any words.
    pub hint: Option<String>,
}

/// How to search.
#[derive(Deserialize)]
pub struct Options {
    /// The most hits to return.
    pub k: usize,
    /// Whether the embedder should read the best tools itself.
    pub rerank: bool,
    /// Whether hits should carry an [`Explanation`].
    pub explain: bool,
    /// What a hint does.
    pub strategy: Strategy,
    /// Which tools may be found.
    pub filter: Filter,
}

/// How servers and tools are weighed against each other.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Strategy {
    /// All tools compete, and their server's fit is part of their score.
    Soft,
    /// Only the tools of the few best servers compete, as in MCP-Zero (arXiv:2506.01056).
    McpZero,
}

/// Searches one snapshot, and keeps what it works out about it. Making one reads nothing.
pub struct Searcher {
    snapshot: Arc<Snapshot>,
    weights: Weights,
    directory: OnceLock<Directory>,
    embedder_agrees: OnceLock<()>,
    model_vectors: ModelVectors,
}

impl Searcher {
    /// A searcher that scores with `weights`.
    pub fn new(snapshot: Arc<Snapshot>, weights: Weights) -> Self {
        Self {
            snapshot,
            weights,
            directory: OnceLock::new(),
            embedder_agrees: OnceLock::new(),
            model_vectors: Default::default(),
        }
    }

    /// The best tools for each request, best first, with one hit for all editions of an operation.
    ///
    /// Several requests are spread over all cores. The embedder is called on this thread alone:
    /// once for all requests, and once more to rerank.
    pub fn search(
        &self,
        requests: &[Request],
        options: &Options,
        embedder: &dyn Embedder,
    ) -> Result<Vec<Vec<Hit>>> {
        let view = self.view(embedder)?;
        let allowed = options.filter.apply(&view);
        let mut phrases: Vec<_> = (requests.iter())
            .map(|request| Phrase::with_steps(request, options.strategy == Strategy::Soft))
            .collect();
        phrase::embed(phrases.iter_mut().flatten(), embedder, &view)?;
        let mut rankings = spread(&phrases, |phrases| {
            let rank = |phrase| Ranking::new(&view, phrase, &allowed, options);
            phrases.iter().map(rank).collect::<Result<Vec<_>>>()
        })?;
        if options.rerank && options.strategy == Strategy::Soft {
            self.model_vectors.rerank(&view, &mut rankings, options.k, embedder)?;
        }
        spread(&rankings, |rankings| hits::of(&view, rankings, &allowed, options))
    }

    /// The `k` servers that best fit `text`, best first, with one hit for all editions of an API.
    pub fn search_servers(
        &self,
        text: &str,
        k: usize,
        embedder: &dyn Embedder,
    ) -> Result<Vec<ServerHit>> {
        let view = self.view(embedder)?;
        let mut phrase = Phrase::new(text, None);
        phrase::embed([&mut phrase], embedder, &view)?;
        Ok(servers::search(&view, &phrase, k))
    }

    fn view(&self, embedder: &dyn Embedder) -> Result<View<'_>> {
        if let Some(ours) = &self.snapshot.manifest.embedder {
            let check = || Identity::check(Some(ours), Some(&Identity::of(embedder)?));
            once::get_or_try(&self.embedder_agrees, check)?;
        }
        let directory = once::get_or_try(&self.directory, || Directory::of(&self.snapshot))?;
        View::new(&self.snapshot, directory, &self.weights)
    }
}

/// Maps `items` on a pool of its own: rayon's global one would hang a process that forks later.
fn spread<'a, T: Sync, U: Send>(
    items: &'a [T],
    work: impl Fn(&'a T) -> Result<U> + Sync + Send,
) -> Result<Vec<U>> {
    if items.len() < 2 {
        return items.iter().map(work).collect();
    }
    let pool = rayon::ThreadPoolBuilder::new().build();
    let pool = pool.map_err(|error| Error::BadRequest(format!("cannot start threads: {error}")))?;
    pool.install(|| items.par_iter().map(work).collect())
}
