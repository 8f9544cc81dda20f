//! Computing the features of a query's candidates.

use foldhash::{HashMap, HashSet};
use toolvane_tools::Card;

use super::features::{self, Features};
use super::pair::Pair;
use super::server_match::ServerMatch;
use super::word_matcher::{WordCache, WordMatcher};
use crate::Result;
use crate::reader::snapshot::Row;
use crate::search::context::view::View;
use crate::search::query::bm25::Bm25Scores;
use crate::search::query::prepared::PreparedQuery;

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

/// Keeps what candidates have in common: their words and their servers.
pub(super) struct Describer<'a> {
    view: &'a View<'a>,
    query: &'a PreparedQuery<'a>,
    pub(super) exact: &'a HashSet<Row>,
    explain: bool,
    words: WordMatcher<'a>,
    servers: HashMap<usize, ServerMatch<'a>>,
}

impl<'a> Describer<'a> {
    pub(super) fn new(
        view: &'a View<'a>,
        query: &'a PreparedQuery<'a>,
        word_cache: &'a WordCache,
        exact: &'a HashSet<Row>,
        explain: bool,
    ) -> Self {
        let words = WordMatcher::new(view, word_cache, query);
        Self { view, query, exact, explain, words, servers: HashMap::default() }
    }

    /// The tools of `rows`, not yet scored.
    pub(super) fn describe(
        &mut self,
        rows: &[Row],
        keywords: &Bm25Scores<'_>,
    ) -> Result<Vec<Ranked>> {
        let Self { view, query, .. } = *self;
        let mut tools = Vec::with_capacity(rows.len());
        for &row in rows {
            let (card, keyword, stats) =
                (view.snapshot.card(row)?, keywords.score(row), view.server_of(row));
            let known = self.servers.entry(stats.number);
            let server = known.or_insert_with(|| ServerMatch::new(view, query, stats));
            let (bm25, exact) = (keyword * keywords.scale, self.exact.contains(&row));
            let pair = Pair::new(view, query, &mut self.words, (server, row, &card), bm25, exact);
            tools.push(Ranked {
                score: 0.0,
                features: features::of(&pair),
                cosine: pair.cosine(&query.vectors.whole),
                words: if self.explain { pair.matched_words() } else { Vec::new() },
                keyword,
                row,
                card,
            });
        }
        Ok(tools)
    }
}
