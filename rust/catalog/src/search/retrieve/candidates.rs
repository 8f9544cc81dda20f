//! Choosing the tools that go on to ranking: the shortlist, with one edition of each operation.

use std::ops::RangeInclusive;

use foldhash::HashSet;

use super::exact;
use super::retriever::Retriever;
use super::shortlist::Shortlist;
use crate::Result;
use crate::reader::snapshot::Row;
use crate::search::context::scope::Scope;
use crate::search::context::view::View;
use crate::search::query::bm25::Bm25Scores;
use crate::search::query::prepared::PreparedQuery;

/// Rows fetched at first for each place on the shortlist. Editions of one API can use up dozens.
const ROWS_PER_PLACE: usize = 8;
/// So many tools with the query's very words are candidates whatever their place.
const MAX_VERBATIM: usize = 8;

/// The shortlist's best operations in `scope`, each in one edition, which may lie outside it.
///
/// There are up to the end of `wanted`, and at least its start if the scope has so many.
pub(crate) fn candidates(
    retriever: Retriever<'_>,
    scope: &Scope<'_>,
    keywords: &Bm25Scores<'_>,
    exact: &HashSet<Row>,
    wanted: RangeInclusive<usize>,
) -> Result<Vec<Row>> {
    let (Retriever { view, query, allowed, .. }, (min, max)) = (retriever, wanted.into_inner());
    let shortlist = Shortlist::new(retriever, scope, keywords);
    let in_order = |rows: Vec<Row>| {
        view.sort_by_score(rows.into_iter().map(|row| (shortlist.score(row), row)).collect())
    };
    let mut verbatim = exact::verbatim(view, query)?;
    verbatim.retain(|&row| allowed.has(view, row));
    let mut named = in_order(exact.iter().copied().collect());
    named.extend(in_order(verbatim).into_iter().take(MAX_VERBATIM));
    let mut depth = max.saturating_mul(match scope {
        Scope::All => ROWS_PER_PLACE,
        Scope::Only(servers) => servers.len().clamp(1, ROWS_PER_PLACE),
    });
    loop {
        let (rows, is_all) = shortlist.best(depth)?;
        let mut chosen = Vec::new();
        for (leader, variants) in view.distinct(named.iter().copied().chain(rows), scope).take(max)
        {
            let may_stand_in = |row: &Row| {
                allowed.has(view, *row) && (exact.contains(row) || !exact.contains(&leader))
            };
            chosen.push(preferred_edition(
                view,
                query,
                leader,
                variants.into_iter().filter(may_stand_in),
            ));
        }
        if chosen.len() >= min || is_all {
            return Ok(chosen);
        }
        depth = depth.saturating_mul(4);
    }
}

/// The edition that stands for an operation: the one that is named, or else the most current.
fn preferred_edition(
    view: &View<'_>,
    query: &PreparedQuery<'_>,
    leader: Row,
    variants: impl Iterator<Item = Row>,
) -> Row {
    let family = &view.server_of(leader).edition;
    let relatives = variants.filter(|&row| view.server_of(row).edition.same_family(family));
    let better = |a: &Row, b: &Row| {
        (view.traits(*b).deprecated.cmp(&view.traits(*a).deprecated))
            .then(query.prefer(view.server_of(*a), view.server_of(*b)))
            .then((*a == leader).cmp(&(*b == leader)))
            .then(view.tie_break_key(*b).cmp(&view.tie_break_key(*a)))
    };
    relatives.chain([leader]).max_by(better).unwrap_or(leader)
}
