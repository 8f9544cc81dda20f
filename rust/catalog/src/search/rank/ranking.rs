//! The tools for one phrase, in order.

use foldhash::HashSet;
use toolvane_tools::Card;

use super::features::{self, Features};
use super::options::{Options, Strategy};
use super::pair::Pair;
use super::ranker::Ranker;
use super::weights::{Evidence, Scorer, Weights};
use super::word_matcher::Glossary;
use crate::Result;
use crate::reader::snapshot::Row;
use crate::search::context::view::View;
use crate::search::query::parse::Phrase;
use crate::search::query::vectors::Aim;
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
    pub(crate) aim: Aim,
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
        phrase: &'a Phrase,
        allowed: &Allowed,
        options: &Options,
    ) -> Result<Self> {
        let (query, weights) = (ranker.prepare(view, phrase), &ranker.weights);
        let mut exact = HashSet::default();
        let (rows, routed) = match options.strategy {
            Strategy::Soft => {
                exact.extend(
                    exact::rows(view, &query)?.into_iter().filter(|&it| allowed.has(view, it)),
                );
                let share = if phrase.context.is_empty() { 1 } else { STEP_SHARE };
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

        let mut glossary = Glossary::new(view, &ranker.dictionary, &query);
        let mut tools = Vec::with_capacity(rows.len());
        for (at, row) in rows.into_iter().enumerate() {
            let card = view.snapshot.card(row)?;
            let pair = Pair::new(view, &query, &mut glossary, (row, &card), exact.contains(&row));
            tools.push(Ranked {
                score: routed.get(at).copied().unwrap_or_default(),
                features: features::of(&pair),
                keyword: query.keywords.score(row),
                cosine: pair.cosine(&query.aim.whole),
                words: if options.explain { pair.matched_words() } else { Vec::new() },
                row,
                card,
            });
        }
        drop(glossary);
        let mut ranking =
            Self { tools, hinted: phrase.hint.is_some(), weights, scorer: None, aim: query.aim };
        if options.strategy == Strategy::Soft {
            ranking.score(view, Evidence::of(view));
        }
        Ok(ranking)
    }

    /// How likely `tool` is what was asked for.
    pub(crate) fn confidence(&self, view: &View<'_>, tool: &Ranked) -> f32 {
        self.weights.confidence(self.hinted, Evidence::of(view), &tool.features)
    }

    pub(crate) fn score(&mut self, view: &View<'a>, evidence: Evidence) {
        let scorer = *self.scorer.insert(self.weights.scorer(self.hinted, evidence));
        self.tools.iter_mut().for_each(|tool| tool.score = scorer.score(&tool.features));
        self.tools.sort_unstable_by(|a, b| {
            b.score.total_cmp(&a.score).then_with(|| view.place(a.row).cmp(&view.place(b.row)))
        });
    }
}
