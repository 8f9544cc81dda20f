//! Finding the tools that fit a request.
//!
//! ```text
//! request -> steps -> aim -> shortlist -> one of each edition -> features -> [rerank] -> merge -> hits
//! ```
//!
//! Scores depend only on the live tools, and ties go by id, so a result does not depend on how
//! the tools are spread over segments or in which order they were written.

mod aim;
mod best;
mod directory;
mod editions;
mod exact;
mod features;
mod filter;
mod glossary;
mod hits;
mod intent;
mod interpreter;
mod keywords;
mod links;
mod pair;
mod phrase;
mod query;
mod ranking;
mod rerank;
mod servers;
mod shortlist;
mod steps;
mod study;
mod view;
mod weights;

use std::fmt::Display;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use serde::Deserialize;

use self::directory::Directory;
use self::filter::Allowed;
pub use self::filter::Filter;
pub use self::hits::{Explanation, Hit};
use self::interpreter::Interpreter;
use self::phrase::Phrase;
use self::ranking::Ranking;
use self::rerank::ModelVectors;
pub use self::servers::ServerHit;
pub use self::study::Study;
use self::view::View;
use self::weights::Weights;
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

/// Searches one snapshot, and keeps what it works out about it. Making one reads none of it.
pub struct Searcher {
    snapshot: Arc<Snapshot>,
    weights: Weights,
    interpreter: Interpreter,
    directory: OnceLock<Directory>,
    embedder_agrees: OnceLock<()>,
    model_vectors: ModelVectors,
}

impl Searcher {
    /// A searcher that scores with what `ranking.json` and `interpreter.bin` hold.
    pub fn new(snapshot: Arc<Snapshot>, weights: &[u8], interpreter: &[u8]) -> Result<Self> {
        let damaged = |cause: &dyn Display| Error::BadRequest(format!("damaged weights: {cause}"));
        Ok(Self {
            weights: serde_json::from_slice(weights).map_err(|error| damaged(&error))?,
            interpreter: Interpreter::read(interpreter, snapshot.table.dimensions())
                .ok_or_else(|| damaged(&"the interpreter is cut short"))?,
            snapshot,
            directory: OnceLock::new(),
            embedder_agrees: OnceLock::new(),
            model_vectors: Default::default(),
        })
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
        let phrases = self.read(&view, requests, options.strategy == Strategy::Soft, embedder)?;
        let rankings = self.rank(&view, &phrases, &allowed, options, embedder)?;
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

    /// Each request's phrases, embedded: the whole, and then its steps if `split` is set.
    fn read(
        &self,
        view: &View<'_>,
        requests: &[Request],
        split: bool,
        embedder: &dyn Embedder,
    ) -> Result<Vec<Vec<Phrase>>> {
        let mut phrases: Vec<_> = requests.iter().map(|it| Phrase::with_steps(it, split)).collect();
        phrase::embed(phrases.iter_mut().flatten(), embedder, view)?;
        Ok(phrases)
    }

    fn rank<'a>(
        &self,
        view: &View<'a>,
        phrases: &'a [Vec<Phrase>],
        allowed: &Allowed,
        options: &Options,
        embedder: &dyn Embedder,
    ) -> Result<Vec<Vec<Ranking<'a>>>> {
        let mut rankings = spread(phrases, |phrases| {
            phrases.iter().map(|phrase| Ranking::new(view, phrase, allowed, options)).collect()
        })?;
        if options.rerank && options.strategy == Strategy::Soft && view.has_table_vectors() {
            self.model_vectors.rerank(view, &mut rankings, options.k, embedder)?;
        }
        Ok(rankings)
    }

    fn view(&self, embedder: &dyn Embedder) -> Result<View<'_>> {
        if let Some(ours) = &self.snapshot.manifest.embedder {
            let check = || Identity::check(Some(ours), Some(&Identity::of(embedder)?));
            once::get_or_try(&self.embedder_agrees, check)?;
        }
        let directory = once::get_or_try(&self.directory, || Directory::of(&self.snapshot))?;
        View::new(&self.snapshot, directory, &self.weights, &self.interpreter)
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
