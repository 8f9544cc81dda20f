//! A small catalog, and searching it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use toolvane_catalog::analysis::{Embedder, StaticEmbeddings};
use toolvane_catalog::search::{Models, Searcher};
use toolvane_catalog::{Build, Result, Snapshot};
use toolvane_ingest::{Progress, Source};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

static EMBEDDINGS: LazyLock<Arc<StaticEmbeddings>> =
    LazyLock::new(|| Arc::new(StaticEmbeddings::open(&data("")).unwrap()));

/// Builds the specs at `sources`, which are paths in the repository. Returns the catalog's folder.
pub fn build(name: &str, sources: &[&str]) -> PathBuf {
    let (folder, progress) = (Path::new(ROOT).join("fuzz/target").join(name), Progress::default());
    _ = fs::remove_dir_all(&folder);
    let sources = Vec::from_iter(sources.iter().map(|it| Source::new(Path::new(ROOT).join(it))));
    let build = Build::begin(&sources, &folder, &EMBEDDINGS, &progress).unwrap();
    build.finish(None, &progress).unwrap();
    folder
}

pub fn open(folder: &Path) -> Result<Snapshot> {
    Snapshot::open(folder, &EMBEDDINGS, &Progress::default())
}

pub fn searcher(snapshot: Snapshot) -> Searcher {
    let [weights, adapter] =
        ["ranking.json", "interpreter.bin"].map(|it| fs::read(data(it)).unwrap());
    let models = Models::read(&weights, &adapter, EMBEDDINGS.dimensions()).unwrap();
    Searcher::new(Arc::new(snapshot), &models)
}

fn data(name: &str) -> PathBuf {
    Path::new(ROOT).join("python/toolvane/data").join(name)
}

/// A catalog of static embeddings needs no embedder, unless it reranks.
pub struct NoEmbedder;

impl Embedder for NoEmbedder {
    fn name(&self) -> &str {
        "none"
    }

    fn embed(&self, _: &[&str]) -> Result<Vec<Vec<f32>>> {
        unreachable!()
    }

    fn embed_queries(&self, _: &[&str]) -> Result<Vec<Vec<f32>>> {
        unreachable!()
    }
}
