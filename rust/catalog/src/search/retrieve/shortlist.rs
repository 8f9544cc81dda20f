//! The shortlist: the best tools by a cheap hybrid score of cosine, BM25F and a server prior.
//!
//! A small catalog's int8 vectors are scanned. In a larger one, a scan of binary-quantized vectors
//! or an HNSW graph picks candidates, which are rescored with the int8 vectors.

use serde::Deserialize;

use super::filter::Allowed;
use super::top_k::TopK;
use crate::Result;
use crate::index::binary::BinaryQuery;
use crate::index::graph::Graph;
use crate::reader::snapshot::Row;
use crate::search::context::server_table::ServerStats;
use crate::search::context::view::View;
use crate::search::query::bm25::highest;
use crate::search::query::prepared::PreparedQuery;

/// Rows compared at a time: their cosines stay in the L1 cache.
const SCAN_ROWS: usize = 64;
/// Keyword scores are skipped in blocks of this size, when a block's maximum is too low.
const SKIM_ROWS: usize = 32;
/// A graph is asked for the depth divided by this, since keywords and servers supply the rest.
const GRAPH_SHARE: usize = 4;
/// A graph is slow and misses much when a filter leaves under one in this many of its rows.
const MAX_FILTER_RATIO: usize = 4;
/// A graph knows nothing of names, so the best servers are scanned too, within these limits.
const BEST_SERVERS: usize = 256;
const BEST_SERVERS_ROWS: usize = 24_000;

/// The binary scan picks this many rows for each that is wanted, to be rescored with int8 vectors.
const OVERSAMPLING: usize = 3;
/// It pays only if it cuts the number of rows by this factor.
const MIN_REDUCTION: usize = 8;

/// The first stage's score is a tool's cosine plus other scores with these weights.
#[derive(Deserialize)]
pub(crate) struct ShortlistWeights {
    /// How many tools go on to the second stage.
    pub(crate) length: usize,
    pub(crate) keyword: f32,
    /// Of the links between the query's names and the tool's server.
    pub(crate) link: f32,
    /// Of the cosine to the tool's server.
    pub(crate) server: f32,
    /// Of a hint's vector in the query's.
    pub(crate) hint: f32,
}

pub(crate) struct Shortlist<'a> {
    view: &'a View<'a>,
    query: &'a PreparedQuery<'a>,
    allowed: &'a Allowed,
    keyword_weight: f32,
    /// By server: what it adds to each of its tools' scores.
    priors: Vec<f32>,
}

/// Which rows a search scans, and which it reaches through an HNSW graph.
struct Plan<'a> {
    /// By segment: how many rows pass the filter.
    allowed_rows: Vec<usize>,
    /// By segment: its graph, if that is faster than a scan.
    graphs: Vec<Option<&'a Graph>>,
    /// The best servers, and then the others in segments without such a graph.
    scanned: Vec<&'a ServerStats>,
    /// By server: whether it is among the best.
    is_best: Vec<bool>,
}

impl<'a> Shortlist<'a> {
    pub(crate) fn new(
        view: &'a View<'a>,
        query: &'a PreparedQuery<'a>,
        allowed: &'a Allowed,
        weights: &ShortlistWeights,
    ) -> Self {
        let centroids = query.centroids(view);
        let prior = |server: &ServerStats| {
            let centroid = centroids[server.slot.segment][server.slot.slot];
            weights.link * query.links[server.number].strength()
                + weights.server * centroid.max(query.described_cosine(view, server.number))
        };
        let priors = view.server_table.servers.iter().map(prior).collect();
        Self {
            view,
            query,
            allowed,
            keyword_weight: weights.keyword * query.keywords.scale,
            priors,
        }
    }

    /// The `depth` best tools in order, and whether those are all that there are.
    pub(crate) fn best(&self, depth: usize) -> Result<(Vec<Row>, bool)> {
        let plan = self.plan(depth);
        let allowed: usize = plan.allowed_rows.iter().sum();
        let oversampled = depth.saturating_mul(OVERSAMPLING);
        let (mut best, mut approximate) = (TopK::new(depth), self.search_graphs(&plan, depth)?);
        // Other models' vectors may all point much the same way, which makes their signs alike.
        if allowed / MIN_REDUCTION > oversampled && self.view.has_static_vectors() {
            approximate.extend(self.scan_binary(&plan.scanned, oversampled)?);
        } else {
            self.scan_int8(&plan.scanned, &mut best);
        }
        self.rescore(&approximate, &mut best);
        let mut rows = self.view.sort_by_score(best.into_items());
        rows.truncate(depth);
        Ok((rows, allowed <= depth))
    }

    pub(crate) fn score(&self, row: Row) -> f32 {
        let prior = self.priors[self.view.server_of(row).number];
        self.cosine(row) + self.bonus(self.query.keywords.score(row), prior)
    }

    fn cosine(&self, row: Row) -> f32 {
        self.view.columns[row.segment].space.tools.cosine(&self.query.vectors.adapted, row.row)
    }

    /// What is added to a tool's cosine.
    fn bonus(&self, keyword: f32, prior: f32) -> f32 {
        self.keyword_weight * keyword + prior
    }

    fn plan(&self, depth: usize) -> Plan<'a> {
        let (table, segments) = (self.view.server_table, &self.view.snapshot.segments);
        let mut allowed_rows = vec![0; segments.len()];
        for server in &table.servers {
            allowed_rows[server.slot.segment] += self.allowed.count(server);
        }
        let graphs: Vec<_> = (segments.iter().zip(&allowed_rows))
            .map(|(segment, &count)| {
                let pays = count > depth && count * MAX_FILTER_RATIO >= segment.records.row_count();
                segment.graph.as_deref().filter(|_| pays)
            })
            .collect();
        // The best servers go first and raise the threshold, so few of the other rows are kept.
        let mut scanned: Vec<_> = self.best_servers().collect();
        let mut is_best = vec![false; table.servers.len()];
        scanned.iter().for_each(|server| is_best[server.number] = true);
        scanned.extend(table.as_stored().filter(|it| {
            !is_best[it.number] && graphs[it.slot.segment].is_none() && self.allowed.has_server(it)
        }));
        Plan { allowed_rows, graphs, scanned, is_best }
    }

    /// Offers every allowed tool of `servers` at its exact score.
    fn scan_int8(&self, servers: &[&ServerStats], best: &mut TopK<Row>) {
        for server in servers {
            let tools = self.view.columns[server.slot.segment].space.tools;
            self.scan(server, best, |first, out| {
                tools.cosines(&self.query.vectors.adapted, first, out)
            });
        }
    }

    /// The `count` best tools of `servers`, by cosines estimated from binary-quantized vectors.
    fn scan_binary(&self, servers: &[&ServerStats], count: usize) -> Result<Vec<Row>> {
        let (query, mut best) = (BinaryQuery::new(&self.query.vectors.adapted), TopK::new(count));
        let segments = self.view.snapshot.segments.iter();
        let by_segment =
            segments.map(|it| it.index.binary_vectors()).collect::<Result<Vec<_>>>()?;
        for server in servers {
            let bits = by_segment[server.slot.segment];
            self.scan(server, &mut best, |first, out| query.estimate(bits, first, out));
        }
        Ok(best.into_items().into_iter().map(|(_, row)| row).collect())
    }

    /// The candidates from the plan's graphs, less those of the servers that are scanned anyway.
    fn search_graphs(&self, plan: &Plan<'_>, depth: usize) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        for (segment, graph) in plan.graphs.iter().enumerate() {
            let Some(graph) = graph else { continue };
            let all_rows = self.view.snapshot.segments[segment].records.row_count();
            let all_allowed = plan.allowed_rows[segment] == all_rows;
            rows.extend(self.search_graph(segment, graph, depth / GRAPH_SHARE, all_allowed)?);
        }
        rows.retain(|&row| !plan.is_best[self.view.server_of(row).number]);
        Ok(rows)
    }

    /// Offers `rows` at their exact scores.
    fn rescore(&self, rows: &[Row], best: &mut TopK<Row>) {
        for row in rows {
            self.view.columns[row.segment].space.tools.prefetch(row.row);
        }
        rows.iter().for_each(|&row| best.offer(self.score(row), row));
    }

    fn best_servers(&self) -> impl Iterator<Item = &'a ServerStats> {
        let mut best = TopK::new(BEST_SERVERS);
        for server in self.view.server_table.servers.iter().filter(|it| self.allowed.has_server(it))
        {
            best.offer(self.priors[server.number], server);
        }
        let mut best = best.into_items();
        best.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.number.cmp(&b.1.number)));
        let mut room = BEST_SERVERS_ROWS;
        best.into_iter().filter_map(move |(_, server)| {
            room = room.checked_sub(server.rows.len())?;
            Some(server)
        })
    }

    /// Offers the allowed tools of `server`. `cosines(first, out)` fills `out` with the cosines of
    /// the rows from `first` on.
    fn scan(&self, server: &ServerStats, best: &mut TopK<Row>, cosines: impl Fn(u32, &mut [f32])) {
        let (segment, rows, passed) =
            (server.slot.segment, &server.rows, self.allowed.within(server));
        let keywords = &self.query.keywords.scores[segment][rows.start as usize..rows.end as usize];
        let (prior, mut buffer) = (self.priors[server.number], [0.0; SCAN_ROWS]);
        for (first, keywords) in rows.clone().step_by(SCAN_ROWS).zip(keywords.chunks(SCAN_ROWS)) {
            let scores = &mut buffer[..keywords.len()];
            cosines(first, scores);
            // Without a branch, this vectorises, and most runs end here.
            let mut any_wanted = false;
            for (score, &keyword) in scores.iter_mut().zip(keywords) {
                *score += self.bonus(keyword, prior);
                any_wanted |= best.wants(*score);
            }
            if !any_wanted {
                continue;
            }
            for (row, &score) in (first..).zip(scores.iter()) {
                if best.wants(score) && passed.is_none_or(|it| it[(row - rows.start) as usize]) {
                    best.offer(score, Row { segment, row });
                }
            }
        }
    }

    /// The `count` rows that the graph finds nearest, and as many that match the most words.
    fn search_graph(
        &self,
        segment: usize,
        graph: &Graph,
        count: usize,
        all_allowed: bool,
    ) -> Result<Vec<Row>> {
        let is_allowed = |row| all_allowed || self.allowed.has(self.view, Row { segment, row });
        let mut by_keyword = TopK::new(count);
        let runs = self.query.keywords.scores[segment].chunks(SKIM_ROWS);
        for (first, scores) in (0..).step_by(SKIM_ROWS).zip(runs) {
            let top = highest(scores);
            if top == 0.0 || !by_keyword.wants(top) {
                continue;
            }
            for (row, &score) in (first..).zip(scores) {
                if by_keyword.wants(score) && score > 0.0 && is_allowed(row) {
                    by_keyword.offer(score, row);
                }
            }
        }
        let nearest = graph.nearest(&self.query.vectors.adapted.bytes, count, is_allowed)?;
        let mut rows: Vec<_> =
            nearest.chain(by_keyword.into_items().into_iter().map(|it| it.1)).collect();
        rows.sort_unstable();
        rows.dedup();
        Ok(rows.into_iter().map(|row| Row { segment, row }).collect())
    }
}
