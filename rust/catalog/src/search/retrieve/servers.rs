//! Ranking servers: for their own sake, and to route a query as MCP-Zero does.

use serde::Serialize;

use super::filter::Allowed;
use crate::reader::snapshot::Row;
use crate::search::context::scope::Scope;
use crate::search::context::server_table::ServerStats;
use crate::search::context::view::View;
use crate::search::query::bm25::highest;
use crate::search::query::prepared::PreparedQuery;

/// How many servers MCP-Zero keeps. More follow only while there are too few hits.
const ROUTED_SERVERS: usize = 5;
/// The weights of a server's name and of its best tool's BM25F score, beside its two cosines.
const LINK_WEIGHT: f32 = 0.4;
const KEYWORD_WEIGHT: f32 = 0.4;

/// A server that was found.
#[derive(Debug, Serialize)]
#[expect(missing_docs, reason = "the first fields are those of `Server`")]
pub struct ServerHit {
    pub id: String,
    pub title: String,
    pub description: String,
    pub tools: u32,
    /// How well it fits: higher is better.
    pub score: f32,
    /// The ids of the other editions of its API.
    pub variants: Vec<String>,
}

pub(crate) fn search(view: &View<'_>, query: &PreparedQuery<'_>, k: usize) -> Vec<ServerHit> {
    let keywords = query.keywords(view, &Scope::All);
    let mut rest = ranked(view, |server| {
        query.description_cosine(view, server)
            + query.centroid(view, server)
            + LINK_WEIGHT * query.links.to(server.number).strength()
            + KEYWORD_WEIGHT * keywords.scale * highest(keywords.of(server))
    });
    let mut hits = Vec::new();
    while let Some(&(score, leader)) = rest.first().filter(|_| hits.len() < k) {
        let is_edition = |it: &ServerStats| it.number == leader.number || view.same_api(leader, it);
        let mut editions: Vec<_> =
            rest.extract_if(.., |it| is_edition(it.1)).map(|it| it.1).collect();
        editions.sort_by(|a, b| query.prefer(b, a));
        let mut servers = editions.iter().map(|it| view.snapshot.server_in(it.slot));
        hits.extend(servers.next().map(|server| ServerHit {
            id: server.id.clone(),
            title: server.title.clone(),
            description: server.description.clone(),
            tools: server.tools,
            score,
            variants: servers.map(|server| server.id.clone()).collect(),
        }));
    }
    hits
}

/// The `k` best tools of the best servers, by s·t·max(s, t) of the server's cosine and the tool's.
///
/// MCP-Zero has a model summarise each server. The mean of the server's tools stands in for that.
pub(crate) fn route(
    view: &View<'_>,
    query: &PreparedQuery<'_>,
    allowed: &Allowed,
    k: usize,
) -> Vec<(Row, f32)> {
    let mut servers = ranked(view, |it| {
        query.description_cosine(view, it).max(query.centroid(view, it)).max(0.0)
    });
    servers.retain(|(_, server)| allowed.count(server) > 0);
    let (mut scored, mut best) = (foldhash::HashMap::default(), Vec::new());
    let mut rest = servers.as_slice();
    while best.len() < k && !rest.is_empty() {
        let taken = ROUTED_SERVERS.max(servers.len() - rest.len()).min(rest.len());
        for &(s, ServerStats { slot, rows, .. }) in rest.split_off(..taken).unwrap_or_default() {
            let rows = rows.clone().map(|row| Row { segment: slot.segment, row });
            scored.extend(rows.filter(|&row| allowed.has(view, row)).map(|row| {
                let t =
                    view.columns[row.segment].space.tools.cosine(&query.vectors.action, row.row);
                (row, s * t * s.max(t))
            }));
        }
        let rows = view.sort_by_score(scored.iter().map(|(&row, &score)| (score, row)).collect());
        best = view
            .distinct(rows.into_iter(), &Scope::All)
            .take(k)
            .map(|(row, _)| (row, scored[&row]))
            .collect();
    }
    best
}

/// All servers, best first, and in order of id where they tie.
fn ranked<'a>(view: &View<'a>, score: impl Fn(&ServerStats) -> f32) -> Vec<(f32, &'a ServerStats)> {
    let mut ranked: Vec<_> = view.server_table.servers.iter().map(|it| (score(it), it)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked
}
