//! How a query fits one server. That is worked out once for all the candidates on it.

use crate::index::vectors::QuantizedVector;
use crate::search::context::server_table::ServerStats;
use crate::search::context::view::View;
use crate::search::query::bm25::ServerTerm;
use crate::search::query::link::Link;
use crate::search::query::prepared::PreparedQuery;

pub(crate) struct ServerMatch<'a> {
    pub(crate) stats: &'a ServerStats,
    pub(crate) link: Link,
    /// Of each of the query's terms.
    pub(crate) terms: Vec<ServerTerm<'a>>,
    /// The mean of its tools.
    pub(crate) centroid: QuantizedVector,
    /// The cosine of the hint, or else the query, to its name and description.
    pub(crate) description_cosine: f32,
    /// The same to its centroid.
    pub(crate) centroid_cosine: f32,
    /// The cosine of the action to its centroid.
    pub(crate) action_cosine: f32,
    /// Its centroid's dot product with the query adapter's residual.
    pub(crate) residual: f32,
}

impl<'a> ServerMatch<'a> {
    pub(crate) fn new(view: &View<'_>, query: &PreparedQuery<'a>, stats: &'a ServerStats) -> Self {
        let centroids = view.columns[stats.slot.segment].space.centroids;
        let centroid = centroids.quantized(stats.slot.slot as u32);
        Self {
            link: query.links.to(stats.number),
            terms: query.terms.iter().map(|it| it.term.on(stats)).collect(),
            description_cosine: query.description_cosine(view, stats),
            centroid_cosine: query.centroid(view, stats),
            action_cosine: centroid.cosine(&query.vectors.action),
            residual: query.vectors.residual(|residual| centroid.cosine(residual)),
            centroid,
            stats,
        }
    }
}
