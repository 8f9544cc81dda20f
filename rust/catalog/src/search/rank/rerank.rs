//! Reranking: the best tools are embedded with MiniLM, which the static embeddings approximate.

use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use super::features::{self, RerankPair};
use super::ranking::Ranking;
use super::weights::VectorSource;
use crate::Result;
use crate::analysis::Embedder;
use crate::index::passage;
use crate::index::vectors::QuantizedVector;
use crate::reader::snapshot::Row;
use crate::search::context::view::View;

/// How many of a query's best tools are reranked, unless more hits are wanted.
const POOL: usize = 12;
/// The same for one step of a query.
const STEP_POOL: usize = 6;
/// How many words of a tool are embedded. Time grows with it.
const WORDS: usize = 40;
/// The cache starts afresh at this size, which is about 12 MB.
const MAX_CACHED: usize = 10_000;

/// A cache of MiniLM's vectors for the tools that have been reranked.
#[derive(Default)]
pub(crate) struct Reranker(Mutex<HashMap<Row, Arc<QuantizedVector>>>);

impl Reranker {
    /// Cuts each ranking down to its best tools, and orders those again.
    pub(crate) fn rerank<'a>(
        &self,
        view: &View<'a>,
        queries: &mut [Vec<Ranking<'a>>],
        k: usize,
        embedder: &dyn Embedder,
    ) -> Result<()> {
        for (step, ranking) in queries.iter_mut().flat_map(|all| all.iter_mut().enumerate()) {
            ranking.tools.truncate(if step == 0 { POOL.max(k) } else { STEP_POOL });
        }
        let rows = queries.iter().flatten().flat_map(|it| &it.tools).map(|tool| tool.row);
        let vectors = self.of(view, rows.collect(), embedder)?;
        let smallness = view.smallness();
        for ranking in queries.iter_mut().flatten() {
            for tool in &mut ranking.tools {
                let pair =
                    RerankPair { query: &ranking.vectors, tool: &vectors[&tool.row], smallness };
                features::add_reranked(&mut tool.features, &pair);
            }
            ranking.score(view, VectorSource::Reranked);
        }
        Ok(())
    }

    fn of(
        &self,
        view: &View<'_>,
        mut rows: Vec<Row>,
        embedder: &dyn Embedder,
    ) -> Result<HashMap<Row, Arc<QuantizedVector>>> {
        let cache = || self.0.lock().expect("the cache is not held while working");
        // Adjacent rows share a compressed frame, so they are read in order.
        rows.sort_unstable_by_key(|&row| view.tie_break_key(row));
        rows.dedup();
        let mut found = HashMap::default();
        rows.retain(|&row| cache().get(&row).map(|it| found.insert(row, Arc::clone(it))).is_none());
        if rows.is_empty() {
            return Ok(found);
        }
        let texts =
            rows.iter().map(|&row| Ok(passage::of_tool_alone(&view.snapshot.tool_in(row)?, WORDS)));
        let texts = texts.collect::<Result<Vec<_>>>()?;
        let vectors = embedder.embed(&texts.iter().map(String::as_str).collect::<Vec<_>>())?;
        let mut cache = cache();
        if cache.len() >= MAX_CACHED {
            cache.clear();
        }
        for (row, vector) in rows.into_iter().zip(vectors) {
            let quantized = Arc::new(QuantizedVector::new(&vector));
            cache.insert(row, Arc::clone(&quantized));
            found.insert(row, quantized);
        }
        Ok(found)
    }
}
