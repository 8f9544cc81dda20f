//! A `usearch` HNSW graph over a segment's vectors, keyed by row.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};

use rayon::prelude::*;
use toolvane_ingest::Progress;
use usearch::{IndexOptions, MetricKind, ScalarKind};

use super::vectors::Vectors;
use crate::store::sections::{SectionFile, SectionWriter};
use crate::{Error, Result};

const CONNECTIVITY: usize = 16;
const EXPANSION_ADD: usize = 96;
const EXPANSION_SEARCH: usize = 256;

fn new_index(dimensions: usize) -> Result<usearch::Index> {
    let options = IndexOptions {
        dimensions,
        metric: MetricKind::Cos,
        quantization: ScalarKind::I8,
        connectivity: CONNECTIVITY,
        expansion_add: EXPANSION_ADD,
        expansion_search: EXPANSION_SEARCH,
        multi: false,
    };
    usearch::Index::new(&options).map_err(failed)
}

fn failed(error: impl ToString) -> Error {
    Error::Graph(error.to_string())
}

pub(crate) fn write(
    mut file: SectionWriter,
    vectors: Vectors<'_>,
    progress: &Progress,
) -> Result<SectionFile> {
    let index = new_index(vectors.dimensions())?;
    let threads = rayon::current_num_threads();
    index.reserve_capacity_and_threads(vectors.len(), threads).map_err(failed)?;
    (0..vectors.len() as u32).into_par_iter().try_for_each(|row| {
        progress.check()?;
        index.add(row.into(), vectors.row(row)).map_err(failed)
    })?;
    let mut bytes = vec![0; index.serialized_length()];
    index.save_to_buffer(&mut bytes).map_err(failed)?;
    file.section("graph", &bytes)?;
    file.finish()
}

pub(crate) struct Graph {
    /// Points into `file`, so it stands first, to be dropped first.
    view: OnceLock<usearch::Index>,
    pub(crate) file: SectionFile,
    /// usearch fails a search for which it has no free context, so searches take turns at these.
    contexts: Vec<Mutex<()>>,
    searches: AtomicUsize,
}

impl Graph {
    pub(crate) fn new(file: SectionFile) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let contexts = (0..cores).map(|_| Mutex::default()).collect();
        Self { view: OnceLock::new(), file, contexts, searches: 0.into() }
    }

    /// About the `count` rows nearest to `query`, among those that are `wanted`.
    pub(crate) fn nearest(
        &self,
        query: &[i8],
        count: usize,
        wanted: impl Fn(u32) -> bool,
    ) -> Result<impl Iterator<Item = u32>> {
        let index = crate::once::get_or_try(&self.view, || self.load(query.len()))?;
        let free = self.contexts.iter().find_map(|context| context.try_lock().ok());
        let queue = &self.contexts[self.searches.fetch_add(1, Relaxed) % self.contexts.len()];
        let _turn = free.unwrap_or_else(|| queue.lock().expect("it guards no data"));
        let found = index.filtered_search(query, count.min(index.size()), |key| wanted(key as u32));
        Ok(found.map_err(failed)?.keys.into_iter().map(|key| key as u32))
    }

    fn load(&self, dimensions: usize) -> Result<usearch::Index> {
        let index = new_index(dimensions)?;
        let bytes = self.file.section("graph")?;
        // SAFETY: the bytes belong to the mapping in `self.file`, which never moves or changes
        // and is dropped after `self.view`.
        unsafe { index.view_from_buffer(bytes) }.map_err(|error| self.file.damaged(error))?;
        index.reserve_capacity_and_threads(index.size(), self.contexts.len()).map_err(failed)?;
        Ok(index)
    }
}
