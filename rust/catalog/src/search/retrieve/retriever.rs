//! What every part of retrieval reads, and the weights of its score.

use serde::Deserialize;

use super::filter::Allowed;
use crate::search::context::scope::Scope;
use crate::search::context::server_table::ServerStats;
use crate::search::context::view::View;
use crate::search::query::prepared::PreparedQuery;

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

/// Retrieval for one query or step.
#[derive(Clone, Copy)]
pub(crate) struct Retriever<'a> {
    pub(crate) view: &'a View<'a>,
    pub(crate) query: &'a PreparedQuery<'a>,
    pub(crate) allowed: &'a Allowed,
    pub(crate) weights: &'a ShortlistWeights,
}

/// A server, with what it adds to the score of each of its tools.
#[derive(Clone, Copy)]
pub(super) struct Weighed<'a> {
    pub(super) server: &'a ServerStats,
    pub(super) prior: f32,
}

impl<'a> Retriever<'a> {
    pub(super) fn prior(&self, server: &ServerStats) -> f32 {
        self.prior_at(server.number, self.query.centroid(self.view, server))
    }

    /// The servers of `scope` in the order of their rows.
    pub(super) fn priors(&self, scope: &Scope<'a>) -> Vec<Weighed<'a>> {
        let Self { view, query, .. } = *self;
        if let Scope::Only(servers) = scope {
            return servers
                .iter()
                .map(|&server| Weighed { server, prior: self.prior(server) })
                .collect();
        }
        // One pass over all centroids is several times faster than a cosine for each.
        let mut all = Vec::with_capacity(view.server_table.servers.len());
        for (segment, columns) in view.columns.iter().enumerate() {
            let mut cosines = vec![0.0; columns.space.centroids.len()];
            columns.space.centroids.cosines(&query.service, 0, &mut cosines);
            all.extend(view.server_table.numbers_in(segment).map(|(slot, number)| Weighed {
                server: &view.server_table.servers[number],
                prior:
                    self.prior_at(number, cosines[slot].max(query.described_cosine(view, number))),
            }));
        }
        all
    }

    fn prior_at(&self, server: usize, cosine: f32) -> f32 {
        self.weights.link * self.query.links.to(server).strength() + self.weights.server * cosine
    }
}
