//! The first stage: a cheap score for every tool, to find those that are worth a closer look.

use serde::Deserialize;

use super::filter::Allowed;
use super::top_k::Best;
use crate::Result;
use crate::index::graph::Graph;
use crate::index::signs::Ballot;
use crate::reader::snapshot::Row;
use crate::search::context::server_table::Listing;
use crate::search::context::view::View;
use crate::search::query::bm25::highest;
use crate::search::query::prepared::Query;

/// Rows compared at a time: their cosines stay in the nearest cache.
const SCAN_ROWS: usize = 64;
/// Keyword scores passed over at a time, when even their highest is too low.
const SKIM_ROWS: usize = 32;
/// A graph is asked for this share of the depth, since keywords and servers supply the rest.
const GRAPH_SHARE: usize = 4;
/// A graph is slow and misses much when a filter leaves under one in this many of its rows.
const NARROW: usize = 4;
/// A graph knows nothing of names, so the best servers are scanned too, within these limits.
const BEST_SERVERS: usize = 256;
const BEST_SERVERS_ROWS: usize = 24_000;

/// Signs alone pick this many rows for each that is wanted, and whole vectors then order those.
const GUESSES: usize = 3;
/// That pays only where the rows are this many times more.
const LEAST_CUT: usize = 8;

/// The first stage's score is a tool's cosine plus these shares.
#[derive(Deserialize)]
pub(crate) struct ShortlistWeights {
    /// How many tools go on to the second stage.
    pub(crate) length: usize,
    pub(crate) keyword: f32,
    /// Of the links between the request's names and the tool's server.
    pub(crate) link: f32,
    /// Of the cosine to the tool's server.
    pub(crate) server: f32,
    /// Of a hint's vector in the request's.
    pub(crate) hint: f32,
}

pub(crate) struct Shortlist<'a> {
    view: &'a View<'a>,
    query: &'a Query<'a>,
    allowed: &'a Allowed,
    keyword_weight: f32,
    /// By server: what it adds to each of its tools' scores.
    priors: Vec<f32>,
}

impl<'a> Shortlist<'a> {
    pub(crate) fn new(
        view: &'a View<'a>,
        query: &'a Query<'a>,
        allowed: &'a Allowed,
        weights: &ShortlistWeights,
    ) -> Self {
        let centroids = query.centroids(view);
        let prior = |server: &Listing| {
            weights.link * query.links[server.number].strength()
                + weights.server * centroids[server.slot.segment][server.slot.slot]
        };
        let priors = view.directory.servers.iter().map(prior).collect();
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
        let (servers, segments) = (&self.view.directory.servers, &self.view.snapshot.segments);
        let mut counts = vec![0; segments.len()];
        for server in servers {
            counts[server.slot.segment] += self.allowed.count(server);
        }
        let graphs: Vec<_> = (segments.iter().zip(&counts))
            .map(|(segment, &count)| {
                let pays = count > depth && count * NARROW >= segment.records.row_count();
                segment.graph.as_ref().filter(|_| pays)
            })
            .collect();
        let mut scanned: Vec<_> =
            servers.iter().map(|it| graphs[it.slot.segment].is_none()).collect();
        let leaders: Vec<_> = self.best_servers().collect();
        let mut pending = scanned.clone();
        for leader in &leaders {
            (scanned[leader.number], pending[leader.number]) = (true, false);
        }

        // The best servers go first and raise the bar, so that few of the other rows are kept.
        let others = self.view.directory.as_stored();
        let others = others.filter(|it| pending[it.number] && self.allowed.has_server(it));
        let to_scan = leaders.into_iter().chain(others);
        let (allowed, guesses) = (counts.iter().sum::<usize>(), depth.saturating_mul(GUESSES));
        let mut best = Best::new(depth);
        // Other models' vectors may all point much the same way, which leaves little in the signs.
        if allowed / LEAST_CUT > guesses && self.view.has_table_vectors() {
            let (ballot, mut guessed) = (Ballot::new(&self.query.aim.meant), Best::new(guesses));
            let signs = segments.iter().map(|it| it.index.signs()).collect::<Result<Vec<_>>>()?;
            for server in to_scan {
                let signs = signs[server.slot.segment];
                self.scan(server, &mut guessed, |first, out| ballot.guess(signs, first, out));
            }
            let mut guessed = guessed.into_items();
            for (_, (Row { segment, row }, _)) in &guessed {
                self.view.columns[*segment].space.tools.fetch(*row);
            }
            guessed
                .iter_mut()
                .for_each(|(score, (row, bonus))| *score = self.cosine(*row) + *bonus);
            guessed.into_iter().for_each(|(score, found)| best.offer(score, found));
        } else {
            for server in to_scan {
                let tools = self.view.columns[server.slot.segment].space.tools;
                self.scan(server, &mut best, |first, out| {
                    tools.cosines(&self.query.aim.meant, first, out)
                });
            }
        }
        for (segment, graph) in graphs.iter().enumerate() {
            let Some(graph) = graph else { continue };
            let all_allowed = counts[segment] == segments[segment].records.row_count();
            for row in self.follow(segment, graph, depth / GRAPH_SHARE, all_allowed)? {
                if !scanned[self.view.server_of(row).number] {
                    best.offer(self.score(row), (row, 0.0));
                }
            }
        }
        let best = best.into_items().into_iter().map(|(score, (row, _))| (score, row));
        let mut rows = self.view.in_order(best.collect());
        rows.truncate(depth);
        Ok((rows, allowed <= depth))
    }

    pub(crate) fn score(&self, row: Row) -> f32 {
        let prior = self.priors[self.view.server_of(row).number];
        self.cosine(row) + self.bonus(self.query.keywords.score(row), prior)
    }

    fn cosine(&self, row: Row) -> f32 {
        self.view.columns[row.segment].space.tools.cosine(&self.query.aim.meant, row.row)
    }

    /// What is added to a tool's cosine.
    fn bonus(&self, keyword: f32, prior: f32) -> f32 {
        self.keyword_weight * keyword + prior
    }

    fn best_servers(&self) -> impl Iterator<Item = &'a Listing> {
        let mut best = Best::new(BEST_SERVERS);
        for server in self.view.directory.servers.iter().filter(|it| self.allowed.has_server(it)) {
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

    /// Offers the allowed tools of `server`, each with its bonus. `cosines` fills in those of the
    /// rows from one on.
    fn scan(
        &self,
        server: &Listing,
        best: &mut Best<(Row, f32)>,
        cosines: impl Fn(u32, &mut [f32]),
    ) {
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
            for (row, (&score, &keyword)) in (first..).zip(scores.iter().zip(keywords)) {
                if best.wants(score) && passed.is_none_or(|it| it[(row - rows.start) as usize]) {
                    best.offer(score, (Row { segment, row }, self.bonus(keyword, prior)));
                }
            }
        }
    }

    /// The `count` rows that the graph finds nearest, and as many that match the most words.
    fn follow(
        &self,
        segment: usize,
        graph: &Graph,
        count: usize,
        all_allowed: bool,
    ) -> Result<Vec<Row>> {
        let is_allowed = |row| all_allowed || self.allowed.has(self.view, Row { segment, row });
        let mut by_keyword = Best::new(count);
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
        let nearest = graph.nearest(&self.query.aim.meant.bytes, count, is_allowed)?;
        let mut rows: Vec<_> =
            nearest.chain(by_keyword.into_items().into_iter().map(|it| it.1)).collect();
        rows.sort_unstable();
        rows.dedup();
        Ok(rows.into_iter().map(|row| Row { segment, row }).collect())
    }
}
