//! Probing: choosing the few servers whose tools are searched first.
//!
//! This is an inverted file (IVF) whose cells are servers. Each is judged by its name and by the
//! centroid of its tools, so a search costs much the same however many tools the others have.

use super::retriever::Retriever;
use super::top_k::TopK;
use crate::analysis::floats;
use crate::index::binary::BinaryQuery;
use crate::index::vectors::QuantizedVector;
use crate::search::context::scope::Scope;
use crate::search::context::server_table::ServerStats;
use crate::search::context::view::View;
use crate::search::query::bm25::{Bm25Scores, highest};

/// In a smaller catalog, searching every tool costs about as little.
const MIN_TOOLS: usize = 10_000;
/// The most servers that are chosen for their promise.
const SERVERS: usize = 24;
/// How many are judged by their int8 centroids, after all have been by their binary ones.
const RESCORED: usize = 64;
/// How far a server's promise may fall short of the best one's, once there are `ENOUGH_ROWS`.
const MARGIN: f32 = 0.25;
const ENOUGH_ROWS: usize = 64;
/// The weight of the query's cosine to a centroid. It is low, as a centroid says little of any tool.
const CENTROID_WEIGHT: f32 = 0.3;
/// The weight of the log of a server's size: the more tools, the further the best is from the mean.
const SIZE_WEIGHT: f32 = 0.01;
/// So many servers are chosen for their best keyword score alone.
const KEYWORD_SERVERS: usize = 8;

/// Whether the catalog is probed first. The weights suit the static embeddings alone.
pub(crate) fn pays(view: &View<'_>) -> bool {
    view.tools >= MIN_TOOLS && view.has_static_vectors()
}

impl<'a> Retriever<'a> {
    /// The most promising servers, and all that the hint names best.
    pub(crate) fn probe_by_hint(&self) -> Scope<'a> {
        let mut servers = self.most_promising(|_| 0.0);
        let named =
            self.query.links.strengths().filter(|it| it.1 >= self.query.named && it.1 > 0.0);
        servers.extend(named.map(|(number, _)| &self.view.server_table.servers[number]));
        Scope::of(servers)
    }

    /// The most promising servers, and those with the best of the whole catalog's `keywords`.
    pub(crate) fn probe_by_keywords(&self, keywords: &Bm25Scores<'_>) -> Scope<'a> {
        let all = &self.view.server_table.servers;
        let best = Vec::from_iter(all.iter().map(|it| keywords.scale * highest(keywords.of(it))));
        let mut servers = self.most_promising(|number| self.weights.keyword * best[number]);
        let leaders = self.best(KEYWORD_SERVERS, best.iter().copied());
        servers.extend(in_order(leaders).take(KEYWORD_SERVERS).map(|it| it.1));
        Scope::of(servers)
    }

    /// A server's promise estimates its best tool's place on the shortlist. `bonus` adds to it.
    fn most_promising(&self, bonus: impl Fn(usize) -> f32) -> Vec<&'a ServerStats> {
        let Self { view, query, .. } = *self;
        let promise = |server: &'a ServerStats| {
            let centroids = view.columns[server.slot.segment].space.centroids;
            let cosine = centroids.cosine(&query.vectors.adapted, server.slot.slot as u32);
            let own = CENTROID_WEIGHT * cosine + SIZE_WEIGHT * (server.rows.len() as f32).ln();
            (self.prior(server) + own + bonus(server.number), server)
        };
        let estimates = self.estimates().into_iter().enumerate();
        let likely = self.best(RESCORED, estimates.map(|(number, it)| it + bonus(number)));
        let mut likely = Vec::from_iter(likely.into_iter().map(|it| it.1));
        // An estimate knows nothing of what the caller says about a server.
        let described = view.descriptions.keys().map(|&number| &view.server_table.servers[number]);
        likely.extend(described.filter(|it| self.allowed.count(it) > 0));
        likely.sort_unstable_by_key(|server| server.number);
        likely.dedup_by_key(|server| server.number);

        let (mut chosen, mut rows, mut floor) = (Vec::new(), 0, f32::MIN);
        for (promise, server) in in_order(likely.into_iter().map(promise).collect()).take(SERVERS) {
            floor = floor.max(promise - MARGIN);
            if promise < floor && rows >= ENOUGH_ROWS {
                break;
            }
            rows += self.allowed.count(server);
            chosen.push(server);
        }
        chosen
    }

    /// Each server's promise, roughly. Its two cosines take one scan, as a dot product is linear.
    fn estimates(&self) -> Vec<f32> {
        let Self { view, query, weights, .. } = *self;
        let mut sum = vec![0.0; query.service.bytes.len()];
        floats::add_scaled(&mut sum, weights.server, &query.service.floats());
        floats::add_scaled(&mut sum, CENTROID_WEIGHT, &query.vectors.adapted.floats());
        let (table, length) = (view.server_table, floats::norm(&sum));
        let mut estimates = vec![0.0; table.servers.len()];
        let direction = BinaryQuery::new(&QuantizedVector::new(&sum));
        direction.estimate(&table.binary_centroids, 0, &mut estimates);
        estimates.iter_mut().for_each(|estimate| *estimate *= length);
        for (number, strength) in query.links.strengths() {
            estimates[number] += weights.link * strength;
        }
        estimates
    }

    /// The `count` best servers that have a tool to offer, given the scores of all.
    fn best(&self, count: usize, scores: impl Iterator<Item = f32>) -> Vec<(f32, &'a ServerStats)> {
        let mut best = TopK::new(count);
        for (score, server) in scores.zip(&self.view.server_table.servers) {
            if best.wants(score) && self.allowed.count(server) > 0 {
                best.offer(score, server);
            }
        }
        best.into_items()
    }
}

/// Best first, and in order of id where they tie.
fn in_order(mut servers: Vec<(f32, &ServerStats)>) -> impl Iterator<Item = (f32, &ServerStats)> {
    servers.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.number.cmp(&b.1.number)));
    servers.into_iter()
}
