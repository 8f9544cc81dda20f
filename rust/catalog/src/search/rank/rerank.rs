//! Letting the model read the best tools itself, where the token table only imitates it.

use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use super::features;
use super::ranking::Ranking;
use super::weights::Evidence;
use crate::Result;
use crate::analysis::Embedder;
use crate::index::passage;
use crate::index::vectors::Probe;
use crate::reader::snapshot::Row;
use crate::search::context::view::View;

/// How many of a request's best tools are read, unless more hits are wanted.
const POOL: usize = 12;
/// The same for one step of a request.
const STEP_POOL: usize = 6;
/// How much of a tool is read. Time grows with it.
const WORDS: usize = 40;
/// The cache starts afresh at this size, which is about 12 MB.
const MOST_CACHED: usize = 10_000;

/// The model's vectors for the tools that it has read.
#[derive(Default)]
pub(crate) struct ModelVectors(Mutex<HashMap<Row, Arc<Probe>>>);

impl ModelVectors {
    /// Cuts each ranking down to its best tools, and orders those again.
    pub(crate) fn rerank<'a>(
        &self,
        view: &View<'a>,
        requests: &mut [Vec<Ranking<'a>>],
        k: usize,
        embedder: &dyn Embedder,
    ) -> Result<()> {
        for (step, ranking) in requests.iter_mut().flat_map(|all| all.iter_mut().enumerate()) {
            ranking.tools.truncate(if step == 0 { POOL.max(k) } else { STEP_POOL });
        }
        let rows = requests.iter().flatten().flat_map(|it| &it.tools).map(|tool| tool.row);
        let vectors = self.of(view, rows.collect(), embedder)?;
        for ranking in requests.iter_mut().flatten() {
            for tool in &mut ranking.tools {
                features::add_model(&mut tool.features, &vectors[&tool.row], &ranking.aim);
            }
            ranking.score(view, Evidence::Reranked);
        }
        Ok(())
    }

    fn of(
        &self,
        view: &View<'_>,
        mut rows: Vec<Row>,
        embedder: &dyn Embedder,
    ) -> Result<HashMap<Row, Arc<Probe>>> {
        let cache = || self.0.lock().expect("the cache is not held while working");
        // Neighbours share their compressed records.
        rows.sort_unstable_by_key(|&row| view.place(row));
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
        if cache.len() >= MOST_CACHED {
            cache.clear();
        }
        for (row, vector) in rows.into_iter().zip(vectors) {
            let probe = Arc::new(Probe::new(&vector));
            cache.insert(row, Arc::clone(&probe));
            found.insert(row, probe);
        }
        Ok(found)
    }
}
