//! The shortlist: the best tools by a cheap hybrid score of cosine, BM25F and a server prior.
//!
//! A small catalog's int8 vectors are scanned. In a larger one, a scan of binary-quantized vectors
//! or an HNSW graph picks candidates, which are rescored with the int8 vectors.

use super::nearest;
use super::retriever::{Retriever, Weighed};
use super::top_k::TopK;
use crate::Result;
use crate::index::binary::BinaryQuery;
use crate::index::graph::Graph;
use crate::reader::snapshot::Row;
use crate::search::context::scope::Scope;
use crate::search::query::bm25::Bm25Scores;

/// Rows compared at a time: their cosines stay in the L1 cache.
const SCAN_ROWS: usize = 64;
/// A graph is slow and misses much when a filter leaves under one in this many of its rows.
const MAX_FILTER_RATIO: usize = 4;
/// A graph knows nothing of names, so the best servers are scanned too, within these limits.
const BEST_SERVERS: usize = 256;
const BEST_SERVERS_ROWS: usize = 24_000;

/// The binary scan picks this many rows for each that is wanted, to be rescored with int8 vectors.
const OVERSAMPLING: usize = 2;
/// It pays only if it cuts the number of rows by this factor.
const MIN_REDUCTION: usize = 6;

pub(super) struct Shortlist<'a> {
    retriever: Retriever<'a>,
    keywords: &'a Bm25Scores<'a>,
    /// Those of the scope that pass the filter, in the order of their rows.
    servers: Vec<Weighed<'a>>,
    /// Whether the scope is the whole catalog, as a graph knows no servers.
    is_all: bool,
}

/// A row, with what is added to its cosine.
type Candidate = (Row, f32);

/// Which rows a search scans, and which it reaches through an HNSW graph.
struct Plan<'a> {
    /// By segment: how many rows pass the filter.
    allowed_rows: Vec<usize>,
    /// By segment: its graph, if that is faster than a scan.
    graphs: Vec<Option<&'a Graph>>,
    /// The best servers, and then the others in segments without such a graph.
    scanned: Vec<Weighed<'a>>,
    /// By server: whether it is among the best.
    is_best: Vec<bool>,
}

impl<'a> Shortlist<'a> {
    pub(super) fn new(
        retriever: Retriever<'a>,
        scope: &Scope<'a>,
        keywords: &'a Bm25Scores<'a>,
    ) -> Self {
        let mut servers = retriever.priors(scope);
        servers.retain(|it| retriever.allowed.has_server(it.server));
        Self { retriever, keywords, servers, is_all: matches!(scope, Scope::All) }
    }

    /// The `depth` best tools in order, and whether those are all that there are.
    pub(super) fn best(&self, depth: usize) -> Result<(Vec<Row>, bool)> {
        let plan = self.plan(depth);
        let allowed: usize = plan.allowed_rows.iter().sum();
        let oversampled = depth.saturating_mul(OVERSAMPLING);
        let (mut best, mut approximate) = (TopK::new(depth), self.search_graphs(&plan, depth)?);
        // Other models' vectors may all point much the same way, which makes their signs alike.
        if allowed / MIN_REDUCTION > oversampled && self.retriever.view.has_static_vectors() {
            approximate.extend(self.scan_binary(&plan.scanned, oversampled)?);
        } else {
            self.scan_int8(&plan.scanned, &mut best);
        }
        self.rescore(&approximate, &mut best);
        let scored = best.into_items().into_iter().map(|(score, (row, _))| (score, row));
        let mut rows = self.retriever.view.sort_by_score(scored.collect());
        rows.truncate(depth);
        Ok((rows, allowed <= depth))
    }

    pub(super) fn score(&self, row: Row) -> f32 {
        self.cosine(row) + self.candidate(row).1
    }

    fn candidate(&self, row: Row) -> Candidate {
        let prior = self.retriever.prior(self.retriever.view.server_of(row));
        (row, self.bonus(self.keywords.score(row), prior))
    }

    fn cosine(&self, row: Row) -> f32 {
        self.retriever.view.columns[row.segment]
            .space
            .tools
            .cosine(&self.retriever.query.vectors.adapted, row.row)
    }

    /// What is added to a tool's cosine.
    fn bonus(&self, keyword: f32, prior: f32) -> f32 {
        self.retriever.weights.keyword * self.keywords.scale * keyword + prior
    }

    fn plan(&self, depth: usize) -> Plan<'a> {
        let segments = &self.retriever.view.snapshot.segments;
        let mut allowed_rows = vec![0; segments.len()];
        for Weighed { server, .. } in &self.servers {
            allowed_rows[server.slot.segment] += self.retriever.allowed.count(server);
        }
        let graphs: Vec<_> = (segments.iter().zip(&allowed_rows))
            .map(|(segment, &count)| {
                let pays = count > depth && count * MAX_FILTER_RATIO >= segment.records.row_count();
                segment.graph.as_deref().filter(|_| pays && self.is_all)
            })
            .collect();
        // The best servers go first and raise the threshold, so few of the other rows are kept.
        let mut scanned: Vec<_> = self.best_servers().collect();
        let mut is_best = vec![false; self.retriever.view.server_table.servers.len()];
        scanned.iter().for_each(|it| is_best[it.server.number] = true);
        scanned.extend(self.servers.iter().filter(|Weighed { server, .. }| {
            graphs[server.slot.segment].is_none() && !is_best[server.number]
        }));
        Plan { allowed_rows, graphs, scanned, is_best }
    }

    /// Offers every allowed tool of `servers` at its exact score.
    fn scan_int8(&self, servers: &[Weighed<'_>], best: &mut TopK<Candidate>) {
        for &weighed in servers {
            let tools = self.retriever.view.columns[weighed.server.slot.segment].space.tools;
            self.scan(weighed, best, |first, out| {
                tools.cosines(&self.retriever.query.vectors.adapted, first, out)
            });
        }
    }

    /// The `count` best tools of `servers`, by cosines estimated from binary-quantized vectors.
    fn scan_binary(&self, servers: &[Weighed<'_>], count: usize) -> Result<Vec<Candidate>> {
        let (query, mut best) =
            (BinaryQuery::new(&self.retriever.query.vectors.adapted), TopK::new(count));
        let segments = self.retriever.view.snapshot.segments.iter();
        let by_segment =
            segments.map(|it| it.index.binary_vectors()).collect::<Result<Vec<_>>>()?;
        for &weighed in servers {
            let bits = by_segment[weighed.server.slot.segment];
            self.scan(weighed, &mut best, |first, out| query.estimate(bits, first, out));
        }
        Ok(best.into_items().into_iter().map(|(_, candidate)| candidate).collect())
    }

    /// The candidates from the plan's graphs, less those of the servers that are scanned anyway.
    fn search_graphs(&self, plan: &Plan<'_>, depth: usize) -> Result<Vec<Candidate>> {
        let Retriever { view, query, allowed, .. } = self.retriever;
        let (graphs, is_allowed) = (&plan.graphs, |row| allowed.has(view, row));
        let mut rows =
            nearest::by_vector(view.snapshot, graphs, &query.vectors.adapted, depth, is_allowed)?;
        rows.extend(nearest::by_keyword(graphs, self.keywords, depth, is_allowed));
        rows.sort_unstable();
        rows.dedup();
        rows.retain(|&row| !plan.is_best[view.server_of(row).number]);
        Ok(rows.into_iter().map(|row| self.candidate(row)).collect())
    }

    /// Offers `candidates` at their exact scores.
    fn rescore(&self, candidates: &[Candidate], best: &mut TopK<Candidate>) {
        for (row, _) in candidates {
            self.retriever.view.columns[row.segment].space.tools.prefetch(row.row);
        }
        candidates
            .iter()
            .for_each(|&(row, bonus)| best.offer(self.cosine(row) + bonus, (row, bonus)));
    }

    fn best_servers(&self) -> impl Iterator<Item = Weighed<'a>> {
        let mut best = TopK::new(BEST_SERVERS);
        self.servers.iter().for_each(|&weighed| best.offer(weighed.prior, weighed));
        let mut best = best.into_items();
        best.sort_unstable_by(|a, b| {
            b.0.total_cmp(&a.0).then(a.1.server.number.cmp(&b.1.server.number))
        });
        let mut room = BEST_SERVERS_ROWS;
        best.into_iter().filter_map(move |(_, weighed)| {
            room = room.checked_sub(weighed.server.rows.len())?;
            Some(weighed)
        })
    }

    /// Offers the allowed tools of a server. `cosines(first, out)` fills `out` with the cosines of
    /// the rows from `first` on.
    fn scan(
        &self,
        Weighed { server, prior }: Weighed<'_>,
        best: &mut TopK<Candidate>,
        cosines: impl Fn(u32, &mut [f32]),
    ) {
        let (segment, rows, passed) =
            (server.slot.segment, &server.rows, self.retriever.allowed.within(server));
        let (runs, mut buffer) = (self.keywords.of(server).chunks(SCAN_ROWS), [0.0; SCAN_ROWS]);
        for (first, keywords) in rows.clone().step_by(SCAN_ROWS).zip(runs) {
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
            for (row, (&score, &keyword)) in (first..).zip(scores.iter().zip(keywords)) {
                if best.wants(score) && passed.is_none_or(|it| it[(row - rows.start) as usize]) {
                    best.offer(score, (Row { segment, row }, self.bonus(keyword, prior)));
                }
            }
        }
    }
}
