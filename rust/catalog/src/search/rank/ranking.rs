//! The tools for one query or step, in order.

use std::cell::LazyCell;

use foldhash::HashSet;

use super::describer::{Describer, Ranked};
use super::options::{Options, Strategy};
use super::ranker::Ranker;
use super::weights::{Scorer, VectorSource, Weights};
use crate::Result;
use crate::search::context::scope::Scope;
use crate::search::context::view::View;
use crate::search::query::bm25::Bm25Scores;
use crate::search::query::parse::ParsedQuery;
use crate::search::query::vectors::QueryVectors;
use crate::search::retrieve::candidates::candidates;
use crate::search::retrieve::filter::Allowed;
use crate::search::retrieve::retriever::Retriever;
use crate::search::retrieve::{exact, servers};

/// A step adds only its best few tools, so its shortlist is this many times shorter.
const STEP_SHARE: usize = 2;
/// So is that of the servers that are probed, which has no strangers on it.
const PROBED_SHARE: usize = 2;
/// Unless the best tool of those servers has this confidence, the whole catalog is searched.
const PROBED_CONFIDENCE: f32 = 0.5;

pub(crate) struct Ranking<'a> {
    /// Best first.
    pub(crate) tools: Vec<Ranked>,
    pub(crate) hinted: bool,
    pub(crate) weights: &'a Weights,
    /// What gave the scores, unless the strategy has a formula of its own.
    pub(crate) scorer: Option<Scorer<'a>>,
    pub(crate) vectors: QueryVectors,
}

impl<'a> Ranking<'a> {
    /// With `probe`, a few likely servers are tried before the whole catalog.
    pub(crate) fn new(
        view: &View<'a>,
        ranker: &'a Ranker,
        parsed: &'a ParsedQuery,
        allowed: &Allowed,
        options: &Options,
        probe: bool,
    ) -> Result<Self> {
        let (query, weights) = (&ranker.prepare(view, parsed), &*ranker.weights);
        let (hinted, vectors) = (parsed.hint.is_some(), query.vectors.clone());
        let mut ranking = Self { tools: Vec::new(), hinted, weights, scorer: None, vectors };
        let mut exact = HashSet::default();
        if options.strategy == Strategy::Soft {
            exact.extend(exact::rows(view, query)?.into_iter().filter(|&it| allowed.has(view, it)));
        }
        let describer = Describer::new(view, query, &ranker.word_cache, &exact, options.explain);
        let retriever = Retriever { view, query, allowed, weights: &weights.shortlist };
        match options.strategy {
            Strategy::McpZero => ranking.route(retriever, describer, options.k)?,
            Strategy::Soft => ranking.retrieve(retriever, describer, options.k, probe)?,
        }
        Ok(ranking)
    }

    /// As MCP-Zero does: the best servers, and then their best tools.
    fn route(
        &mut self,
        retriever: Retriever<'_>,
        mut describer: Describer<'_>,
        k: usize,
    ) -> Result<()> {
        let Retriever { view, query, allowed, .. } = retriever;
        let (rows, scores): (Vec<_>, Vec<_>) =
            servers::route(view, query, allowed, k).into_iter().unzip();
        self.tools = describer.describe(&rows, &query.keywords(view, &Scope::All))?;
        self.tools.iter_mut().zip(scores).for_each(|(tool, score)| tool.score = score);
        Ok(())
    }

    /// Scores a shortlist: that of the probed servers if it is convincing, or else that of all.
    fn retrieve(
        &mut self,
        retriever: Retriever<'_>,
        mut describer: Describer<'_>,
        k: usize,
        probe: bool,
    ) -> Result<()> {
        let (Retriever { view, query, .. }, exact) = (retriever, describer.exact);
        let all_keywords = LazyCell::new(|| query.keywords(view, &Scope::All));
        let share = if query.parsed.whole_query_words.is_empty() { 1 } else { STEP_SHARE };
        let length = self.weights.shortlist.length / share;
        let mut tools_in = |scope: &Scope<'_>, keywords: &Bm25Scores<'_>, length: usize| {
            let rows = candidates(retriever, scope, keywords, exact, k..=k.max(length))?;
            describer.describe(&rows, keywords)
        };
        if probe && exact.is_empty() {
            self.tools = if self.hinted {
                let scope = retriever.probe_by_hint();
                tools_in(&scope, &query.keywords(view, &scope), length / PROBED_SHARE)?
            } else {
                let scope = retriever.probe_by_keywords(&all_keywords);
                tools_in(&scope, &all_keywords, length / PROBED_SHARE)?
            };
            self.score(view, VectorSource::of(view));
            let is_sure = |best| self.confidence(view, best) >= PROBED_CONFIDENCE;
            if self.tools.len() >= k && self.tools.first().is_some_and(is_sure) {
                return Ok(());
            }
        }
        self.tools = tools_in(&Scope::All, &all_keywords, length)?;
        self.score(view, VectorSource::of(view));
        Ok(())
    }

    /// How likely `tool` is what was asked for.
    pub(crate) fn confidence(&self, view: &View<'_>, tool: &Ranked) -> f32 {
        self.weights.confidence(self.hinted, VectorSource::of(view), &tool.features)
    }

    pub(crate) fn score(&mut self, view: &View<'_>, source: VectorSource) {
        let scorer = *self.scorer.insert(self.weights.scorer(self.hinted, source));
        self.tools.iter_mut().for_each(|tool| tool.score = scorer.score(&tool.features));
        self.tools.sort_unstable_by(|a, b| {
            b.score
                .total_cmp(&a.score)
                .then_with(|| view.tie_break_key(a.row).cmp(&view.tie_break_key(b.row)))
        });
    }
}
