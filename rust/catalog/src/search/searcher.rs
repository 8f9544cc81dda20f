//! Running the stages of a search over one snapshot.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::context::descriptions;
use super::context::server_table::ServerTable;
use super::context::view::View;
use super::query::embed::embed;
use super::query::parse::{ParsedQuery, Query};
use super::query::spelling::without_typos;
use super::rank::hits::{self, Hit};
use super::rank::options::{Options, Strategy};
use super::rank::ranker::{Models, Ranker};
use super::rank::ranking::Ranking;
use super::rank::rerank::Reranker;
use super::retrieve::filter::Allowed;
use super::retrieve::probing;
use super::retrieve::servers::{self, ServerHit};
use crate::analysis::Embedder;
use crate::analysis::identity::Identity;
use crate::{Error, Result, Snapshot, once};

/// Searches one snapshot, and keeps what it works out about it. Making one reads none of it.
pub struct Searcher {
    snapshot: Arc<Snapshot>,
    ranker: Ranker,
    server_table: OnceLock<ServerTable>,
    embedder_agrees: OnceLock<()>,
    reranker: Reranker,
}

impl Searcher {
    /// `models` must be for vectors as wide as the snapshot's static embeddings.
    pub fn new(snapshot: Arc<Snapshot>, models: &Models) -> Self {
        Self {
            ranker: Ranker::new(models),
            snapshot,
            server_table: OnceLock::new(),
            embedder_agrees: OnceLock::new(),
            reranker: Default::default(),
        }
    }

    /// The best tools for each query, best first, with one hit for all editions of an operation.
    ///
    /// Several queries or steps are spread over all cores. The embedder is called on this thread alone:
    /// once for all queries, and once more to rerank.
    pub fn search(
        &self,
        queries: &[Query],
        options: &Options,
        embedder: &dyn Embedder,
    ) -> Result<Vec<Vec<Hit>>> {
        let mut view = self.view(embedder)?;
        view.descriptions =
            descriptions::analyse(view.snapshot, view.server_table, &options.descriptions);
        let allowed = options.filter.apply(&view);
        let parts = self.parse(&view, queries, options.strategy == Strategy::Soft, embedder)?;
        let probe = probing::pays(&view);
        let rankings = self.rank(&view, &parts, &allowed, options, probe, embedder)?;
        par_map(&rankings, |rankings| hits::of(&view, rankings, &allowed, options))
    }

    /// The `k` servers that best fit `text`, best first, with one hit for all editions of an API.
    pub fn search_servers(
        &self,
        text: &str,
        k: usize,
        embedder: &dyn Embedder,
    ) -> Result<Vec<ServerHit>> {
        let view = self.view(embedder)?;
        let mut parsed = ParsedQuery::new(&self.snapshot.table.glossary, text, None);
        embed([&mut parsed], embedder, &view)?;
        Ok(servers::search(&view, &self.ranker.prepare(&view, &parsed), k))
    }

    /// Parses and embeds the parts of each query: the whole, and then its steps if `split` is set.
    pub(super) fn parse(
        &self,
        view: &View<'_>,
        queries: &[Query],
        split: bool,
        embedder: &dyn Embedder,
    ) -> Result<Vec<Vec<ParsedQuery>>> {
        let glossary = &self.snapshot.table.glossary;
        let parse = |query: &Query| {
            ParsedQuery::with_steps(glossary, query, &without_typos(view, &query.text), split)
        };
        let mut parts: Vec<_> = queries.iter().map(parse).collect();
        embed(parts.iter_mut().flatten(), embedder, view)?;
        Ok(parts)
    }

    pub(super) fn rank<'a>(
        &'a self,
        view: &View<'a>,
        parts: &'a [Vec<ParsedQuery>],
        allowed: &Allowed,
        options: &Options,
        probe: bool,
        embedder: &dyn Embedder,
    ) -> Result<Vec<Vec<Ranking<'a>>>> {
        let rank =
            |&parsed: &&'a _| Ranking::new(view, &self.ranker, parsed, allowed, options, probe);
        let mut all = par_map(&Vec::from_iter(parts.iter().flatten()), rank)?.into_iter();
        let mut rankings =
            Vec::from_iter(parts.iter().map(|it| all.by_ref().take(it.len()).collect()));
        if options.rerank && options.strategy == Strategy::Soft && view.has_static_vectors() {
            self.reranker.rerank(view, &mut rankings, options.k, embedder)?;
        }
        Ok(rankings)
    }

    pub(super) fn view(&self, embedder: &dyn Embedder) -> Result<View<'_>> {
        if let Some(ours) = &self.snapshot.manifest.embedder {
            let check = || Identity::check(Some(ours), Some(&Identity::of(embedder)?));
            once::get_or_try(&self.embedder_agrees, check)?;
        }
        let server_table =
            once::get_or_try(&self.server_table, || ServerTable::of(&self.snapshot))?;
        View::new(&self.snapshot, server_table)
    }
}

/// Maps `items` on a pool of its own: rayon's global one would hang a process that forks later.
fn par_map<'a, T: Sync, U: Send>(
    items: &'a [T],
    work: impl Fn(&'a T) -> Result<U> + Sync + Send,
) -> Result<Vec<U>> {
    if items.len() < 2 {
        return items.iter().map(work).collect();
    }
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    // Zero leaves the number to rayon.
    let threads = if items.len() < cores { items.len() } else { 0 };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    let pool = pool.map_err(|error| Error::BadRequest(format!("cannot start threads: {error}")))?;
    pool.install(|| items.par_iter().map(work).collect())
}
