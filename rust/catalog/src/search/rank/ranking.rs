//! The tools for one query or step, in order.

use foldhash::HashSet;
use toolvane_tools::Card;

use super::features::{self, Features};
use super::options::{Options, Strategy};
use super::pair::Pair;
use super::ranker::Ranker;
use super::weights::{Scorer, VectorSource, Weights};
use super::word_matcher::WordMatcher;
use crate::Result;
use crate::reader::snapshot::Row;
use crate::search::context::view::View;
use crate::search::query::parse::ParsedQuery;
use crate::search::query::vectors::QueryVectors;
use crate::search::retrieve::candidates::candidates;
use crate::search::retrieve::filter::Allowed;
use crate::search::retrieve::{exact, servers};

/// A step adds only its best few tools, so its shortlist is this many times shorter.
const STEP_SHARE: usize = 2;

pub(crate) struct Ranking<'a> {
    /// Best first.
    pub(crate) tools: Vec<Ranked>,
    pub(crate) hinted: bool,
    pub(crate) weights: &'a Weights,
    /// What gave the scores, unless the strategy has a formula of its own.
    pub(crate) scorer: Option<Scorer<'a>>,
    pub(crate) vectors: QueryVectors,
}

pub(crate) struct Ranked {
    pub(crate) row: Row,
    pub(crate) card: Card,
    pub(crate) score: f32,
    pub(crate) features: Features,
    pub(crate) keyword: f32,
    pub(crate) cosine: f32,
    /// Empty unless hits are to be explained.
    pub(crate) words: Vec<String>,
}

impl<'a> Ranking<'a> {
    pub(crate) fn new(
        view: &View<'a>,
        ranker: &'a Ranker,
        parsed: &'a ParsedQuery,
        allowed: &Allowed,
        options: &Options,
    ) -> Result<Self> {
        let (query, weights) = (ranker.prepare(view, parsed), &*ranker.weights);
        let mut exact = HashSet::default();
        let (rows, routed) = match options.strategy {
            Strategy::Soft => {
                exact.extend(
                    exact::rows(view, &query)?.into_iter().filter(|&it| allowed.has(view, it)),
                );
                let share = if parsed.whole_query_words.is_empty() { 1 } else { STEP_SHARE };
                let length = options.k.max(weights.shortlist.length / share);
                (
                    candidates(
                        view,
                        &query,
                        allowed,
                        &weights.shortlist,
                        &exact,
                        options.k,
                        length,
                    )?,
                    Vec::new(),
                )
            }
            Strategy::McpZero => {
                servers::route(view, &query, allowed, options.k).into_iter().unzip()
            }
        };

        let mut matcher = WordMatcher::new(view, &ranker.word_cache, &query);
        let mut tools = Vec::with_capacity(rows.len());
        for (at, row) in rows.into_iter().enumerate() {
            let card = view.snapshot.card(row)?;
            let pair = Pair::new(view, &query, &mut matcher, (row, &card), exact.contains(&row));
            tools.push(Ranked {
                score: routed.get(at).copied().unwrap_or_default(),
                features: features::of(&pair),
                keyword: query.keywords.score(row),
                cosine: pair.cosine(&query.vectors.whole),
                words: if options.explain { pair.matched_words() } else { Vec::new() },
                row,
                card,
            });
        }
        drop(matcher);
        let mut ranking = Self {
            tools,
            hinted: parsed.hint.is_some(),
            weights,
            scorer: None,
            vectors: query.vectors,
        };
        if options.strategy == Strategy::Soft {
            ranking.score(view, VectorSource::of(view));
        }
        Ok(ranking)
    }

    /// How likely `tool` is what was asked for.
    pub(crate) fn confidence(&self, view: &View<'_>, tool: &Ranked) -> f32 {
        self.weights.confidence(self.hinted, VectorSource::of(view), &tool.features)
    }

    pub(crate) fn score(&mut self, view: &View<'a>, source: VectorSource) {
        let scorer = *self.scorer.insert(self.weights.scorer(self.hinted, source));
        self.tools.iter_mut().for_each(|tool| tool.score = scorer.score(&tool.features));
        self.tools.sort_unstable_by(|a, b| {
            b.score
                .total_cmp(&a.score)
                .then_with(|| view.tie_break_key(a.row).cmp(&view.tie_break_key(b.row)))
        });
    }
}
