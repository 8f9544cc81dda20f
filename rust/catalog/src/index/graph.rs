//! A `usearch` HNSW graph over the [`clusters`] of a segment's vectors.
//!
//! A graph of the rows themselves is no faster than a scan of binary vectors, since each of its
//! steps misses the cache. One of clusters is small, and a cluster is scanned in one run.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};

use rayon::prelude::*;
use toolvane_ingest::Progress;
use usearch::{IndexOptions, MetricKind, ScalarKind};

use super::offsets::offsets;
use super::vectors::Vectors;
use super::{binary, clusters};
use crate::store::sections::{SectionFile, SectionWriter};
use crate::{Error, Result};

const CONNECTIVITY: usize = 16;
const EXPANSION_ADD: usize = 96;
/// A search that wants more clusters than this looks at as many.
const EXPANSION_SEARCH: usize = 64;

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
    let clusters = clusters::of(vectors, progress)?;
    let index = new_index(vectors.dimensions())?;
    let threads = rayon::current_num_threads();
    index.reserve_capacity_and_threads(clusters.len(), threads).map_err(failed)?;
    clusters.par_iter().enumerate().try_for_each(|(number, cluster)| {
        progress.check()?;
        index.add(number as u64, &cluster.centroid.bytes).map_err(failed)
    })?;
    let mut bytes = vec![0; index.serialized_length()];
    index.save_to_buffer(&mut bytes).map_err(failed)?;
    file.section("graph", &bytes)?;
    let sizes = Vec::from_iter(clusters.iter().map(|it| it.rows.len() as u32));
    file.section("cluster-offsets", &offsets(&sizes))?;
    file.joined_section("cluster-rows", clusters.iter().map(|it| &it.rows[..]))?;
    // A second copy, so that a cluster's are read in one run.
    let rows = clusters.iter().flat_map(|it| &it.rows);
    file.section(
        "cluster-signs",
        &Vec::from_iter(rows.flat_map(|&row| binary::quantize(vectors.row(row)))),
    )?;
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

    /// About the `count` clusters nearest to `query`: the rows of each, and their binary vectors.
    pub(crate) fn near(
        &self,
        query: &[i8],
        count: usize,
    ) -> Result<impl Iterator<Item = (&[u32], &[u64])>> {
        let (bits, words) = (self.file.section("cluster-signs")?, query.len().div_ceil(64));
        let offsets = self.file.section::<u64>("cluster-offsets")?;
        let rows = self.file.section::<u32>("cluster-rows")?;
        let index = crate::once::get_or_try(&self.view, || self.load(query.len()))?;
        let free = self.contexts.iter().find_map(|context| context.try_lock().ok());
        let queue = &self.contexts[self.searches.fetch_add(1, Relaxed) % self.contexts.len()];
        let _turn = free.unwrap_or_else(|| queue.lock().expect("it guards no data"));
        let found = index.search(query, count.min(index.size())).map_err(failed)?.keys;
        Ok(found.into_iter().map(move |cluster| {
            let [start, end] = [cluster, cluster + 1].map(|it| offsets[it as usize] as usize);
            (&rows[start..end], &bits[start * words..end * words])
        }))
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
