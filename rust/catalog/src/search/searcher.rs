//! Running the stages of a search over one snapshot.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::context::server_table::Directory;
use super::context::view::View;
use super::query::embed::embed;
use super::query::parse::{Phrase, Request};
use super::rank::hits::{self, Hit};
use super::rank::options::{Options, Strategy};
use super::rank::ranker::Ranker;
use super::rank::ranking::Ranking;
use super::rank::rerank::ModelVectors;
use super::retrieve::filter::Allowed;
use super::retrieve::servers::{self, ServerHit};
use crate::analysis::Embedder;
use crate::analysis::identity::Identity;
use crate::{Error, Result, Snapshot, once};

/// Searches one snapshot, and keeps what it works out about it. Making one reads none of it.
pub struct Searcher {
    snapshot: Arc<Snapshot>,
    ranker: Ranker,
    directory: OnceLock<Directory>,
    embedder_agrees: OnceLock<()>,
    model_vectors: ModelVectors,
}

impl Searcher {
    /// A searcher that scores with what `ranking.json` and `interpreter.bin` hold.
    pub fn new(snapshot: Arc<Snapshot>, weights: &[u8], interpreter: &[u8]) -> Result<Self> {
        Ok(Self {
            ranker: Ranker::new(weights, interpreter, snapshot.table.dimensions())?,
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
        embed([&mut phrase], embedder, &view)?;
        Ok(servers::search(&view, &self.ranker.prepare(&view, &phrase), k))
    }

    /// Each request's phrases, embedded: the whole, and then its steps if `split` is set.
    pub(super) fn read(
        &self,
        view: &View<'_>,
        requests: &[Request],
        split: bool,
        embedder: &dyn Embedder,
    ) -> Result<Vec<Vec<Phrase>>> {
        let mut phrases: Vec<_> = requests.iter().map(|it| Phrase::with_steps(it, split)).collect();
        embed(phrases.iter_mut().flatten(), embedder, view)?;
        Ok(phrases)
    }

    pub(super) fn rank<'a>(
        &'a self,
        view: &View<'a>,
        phrases: &'a [Vec<Phrase>],
        allowed: &Allowed,
        options: &Options,
        embedder: &dyn Embedder,
    ) -> Result<Vec<Vec<Ranking<'a>>>> {
        let mut rankings = spread(phrases, |phrases| {
            phrases
                .iter()
                .map(|phrase| Ranking::new(view, &self.ranker, phrase, allowed, options))
                .collect()
        })?;
        if options.rerank && options.strategy == Strategy::Soft && view.has_table_vectors() {
            self.model_vectors.rerank(view, &mut rankings, options.k, embedder)?;
        }
        Ok(rankings)
    }

    pub(super) fn view(&self, embedder: &dyn Embedder) -> Result<View<'_>> {
        if let Some(ours) = &self.snapshot.manifest.embedder {
            let check = || Identity::check(Some(ours), Some(&Identity::of(embedder)?));
            once::get_or_try(&self.embedder_agrees, check)?;
        }
        let directory = once::get_or_try(&self.directory, || Directory::of(&self.snapshot))?;
        View::new(&self.snapshot, directory)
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
