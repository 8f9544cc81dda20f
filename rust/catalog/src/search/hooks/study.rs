//! The vectors, candidates and features of searches, as training data.
//!
//! Tools go by their number among all of a catalog's, in order of server id.

use crate::Result;
use crate::analysis::Embedder;
use crate::reader::snapshot::Row;
use crate::search::context::view::View;
use crate::search::query::parse::Query;
use crate::search::rank::features;
use crate::search::rank::options::Options;
use crate::search::searcher::Searcher;

/// What the second stage saw for some queries, each taken whole.
#[derive(Default)]
pub struct Study {
    /// For each query, its vector and that of its action.
    pub vectors: Vec<f32>,
    /// For each query, how many candidates it has.
    pub counts: Vec<u32>,
    /// The number of each candidate, best first.
    pub tools: Vec<u32>,
    /// For each candidate, the value of each of [`Study::names`].
    pub features: Vec<f32>,
}

impl Study {
    /// The names of the features.
    pub fn names() -> Vec<&'static str> {
        features::names().to_vec()
    }
}

impl Searcher {
    /// Ranks as [`Self::search`] does when it reads the whole catalog, and returns what the ranking
    /// was computed from.
    pub fn study(
        &self,
        queries: &[Query],
        options: &Options,
        embedder: &dyn Embedder,
    ) -> Result<Study> {
        let view = self.view(embedder)?;
        let parts = self.parse(&view, queries, false, embedder)?;
        let allowed = options.filter.apply(&view);
        let rankings = self.rank(&view, &parts, &allowed, options, false, embedder)?;
        let (mut study, firsts) = (Study::default(), first_numbers(&view));
        for ranking in rankings.iter().flatten() {
            study.vectors.extend(
                [&ranking.vectors.whole, &ranking.vectors.action].map(|it| it.floats()).concat(),
            );
            study.counts.push(ranking.tools.len() as u32);
            for tool in &ranking.tools {
                let (Row { row, .. }, server) = (tool.row, view.server_of(tool.row));
                study.tools.push(firsts[server.number] + row - server.rows.start);
                study.features.extend(tool.features);
            }
        }
        Ok(study)
    }

    /// The unit vectors of all tools, one after the other.
    pub fn tool_vectors(&self, embedder: &dyn Embedder) -> Result<Vec<f32>> {
        let view = self.view(embedder)?;
        let of_servers = view.server_table.servers.iter().flat_map(|server| {
            let tools = view.columns[server.slot.segment].space.tools;
            server.rows.clone().flat_map(move |row| tools.quantized(row).floats())
        });
        Ok(of_servers.collect())
    }
}

fn first_numbers(view: &View<'_>) -> Vec<u32> {
    let counts = view.server_table.servers.iter().map(|server| server.rows.len() as u32);
    counts.scan(0, |next, count| Some(std::mem::replace(next, *next + count))).collect()
}
