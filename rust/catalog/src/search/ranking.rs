//! The tools for one phrase, in order.

use foldhash::HashSet;
use toolvane_tools::Card;

use super::aim::Aim;
use super::features::{self, Features};
use super::filter::Allowed;
use super::glossary::Glossary;
use super::pair::Pair;
use super::phrase::Phrase;
use super::query::Query;
use super::shortlist::Shortlist;
use super::view::View;
use super::weights::{Evidence, Scorer};
use super::{Options, Strategy, exact, servers};
use crate::Result;
use crate::reader::snapshot::Row;

/// Rows fetched at first for each place on the shortlist. Editions of one API can use up dozens.
const ROWS_PER_PLACE: usize = 8;
/// A step adds only its best few tools, so its shortlist is this many times shorter.
const STEP_SHARE: usize = 2;

pub(super) struct Ranking<'a> {
    /// Best first.
    pub(super) tools: Vec<Ranked>,
    pub(super) hinted: bool,
    /// What gave the scores, unless the strategy has a formula of its own.
    pub(super) scorer: Option<Scorer<'a>>,
    pub(super) aim: Aim,
}

pub(super) struct Ranked {
    pub(super) row: Row,
    pub(super) card: Card,
    pub(super) score: f32,
    pub(super) features: Features,
    pub(super) keyword: f32,
    pub(super) cosine: f32,
    /// Empty unless hits are to be explained.
    pub(super) words: Vec<String>,
}

impl<'a> Ranking<'a> {
    pub(super) fn new(
        view: &View<'a>,
        phrase: &'a Phrase,
        allowed: &Allowed,
        options: &Options,
    ) -> Result<Self> {
        let query = Query::new(view, phrase);
        let mut exact = HashSet::default();
        let (rows, routed) = match options.strategy {
            Strategy::Soft => {
                exact.extend(
                    exact::rows(view, &query)?.into_iter().filter(|&it| allowed.has(view, it)),
                );
                let share = if phrase.context.is_empty() { 1 } else { STEP_SHARE };
                let length = options.k.max(view.weights.shortlist.length / share);
                (candidates(view, &query, allowed, &exact, options.k, length)?, Vec::new())
            }
            Strategy::McpZero => {
                servers::route(view, &query, allowed, options.k).into_iter().unzip()
            }
        };

        let mut glossary = Glossary::new(view, &query);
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
            Self { tools, hinted: phrase.hint.is_some(), scorer: None, aim: query.aim };
        if options.strategy == Strategy::Soft {
            ranking.score(view, view.evidence());
        }
        Ok(ranking)
    }

    /// How likely `tool` is what was asked for.
    pub(super) fn confidence(&self, view: &View<'_>, tool: &Ranked) -> f32 {
        view.weights.confidence(self.hinted, view.evidence(), &tool.features)
    }

    pub(super) fn score(&mut self, view: &View<'a>, evidence: Evidence) {
        let scorer = *self.scorer.insert(view.weights.scorer(self.hinted, evidence));
        self.tools.iter_mut().for_each(|tool| tool.score = scorer.score(&tool.features));
        self.tools.sort_unstable_by(|a, b| {
            b.score.total_cmp(&a.score).then_with(|| view.place(a.row).cmp(&view.place(b.row)))
        });
    }
}

/// Up to `most` of the first stage's best operations, each in one edition, and at least `least`
/// if there are so many.
fn candidates(
    view: &View<'_>,
    query: &Query<'_>,
    allowed: &Allowed,
    exact: &HashSet<Row>,
    least: usize,
    most: usize,
) -> Result<Vec<Row>> {
    let shortlist = Shortlist::new(view, query, allowed);
    let named = view.in_order(exact.iter().map(|&row| (shortlist.score(row), row)).collect());
    let mut depth = most.saturating_mul(ROWS_PER_PLACE);
    loop {
        let (rows, is_all) = shortlist.best(depth)?;
        let mut chosen = Vec::new();
        for (leader, variants) in view.distinct(named.iter().copied().chain(rows)).take(most) {
            let may_stand_in = |row: &Row| {
                allowed.has(view, *row) && (exact.contains(row) || !exact.contains(&leader))
            };
            chosen.push(current(view, query, leader, variants.into_iter().filter(may_stand_in)));
        }
        if chosen.len() >= least || is_all {
            return Ok(chosen);
        }
        depth = depth.saturating_mul(4);
    }
}

/// The edition that stands for an operation: the one that is named, or else the most current.
fn current(
    view: &View<'_>,
    query: &Query<'_>,
    leader: Row,
    variants: impl Iterator<Item = Row>,
) -> Row {
    let family = &view.server_of(leader).edition;
    let relatives = variants.filter(|&row| view.server_of(row).edition.same_family(family));
    let better = |a: &Row, b: &Row| {
        (view.traits(*b).deprecated.cmp(&view.traits(*a).deprecated))
            .then(query.prefer(view.server_of(*a), view.server_of(*b)))
            .then((*a == leader).cmp(&(*b == leader)))
            .then(view.place(*b).cmp(&view.place(*a)))
    };
    relatives.chain([leader]).max_by(better).unwrap_or(leader)
}
