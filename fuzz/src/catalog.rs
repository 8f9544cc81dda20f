//! A small catalog, and searching it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use toolvane_catalog::analysis::{Embedder, StaticEmbeddings};
use toolvane_catalog::search::{Models, Options, Searcher, Strategy};
use toolvane_catalog::{Build, Result, Snapshot};
use toolvane_ingest::{Progress, Source};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

static EMBEDDINGS: LazyLock<Arc<StaticEmbeddings>> =
    LazyLock::new(|| Arc::new(StaticEmbeddings::open(&data("")).unwrap()));

static MODELS: LazyLock<Models> = LazyLock::new(|| {
    let [weights, adapter] =
        ["ranking.json", "interpreter.bin"].map(|it| fs::read(data(it)).unwrap());
    Models::read(&weights, &adapter, EMBEDDINGS.dimensions()).unwrap()
});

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
    Searcher::new(Arc::new(snapshot), &MODELS)
}

/// What a search does by default.
pub fn options(k: usize) -> Options {
    let (filter, descriptions) = Default::default();
    Options { k, rerank: false, explain: false, strategy: Strategy::Soft, filter, descriptions }
}

fn data(name: &str) -> PathBuf {
    Path::new(ROOT).join("python/toolvane/data").join(name)
}

/// The static embeddings, in place of the model that reads a query without a hint.
pub struct StaticEmbedder;

impl Embedder for StaticEmbedder {
    fn name(&self) -> &str {
        "static"
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        Ok(texts.iter().map(|text| EMBEDDINGS.embed(text)).collect())
    }

    fn embed_queries(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        self.embed(texts)
    }
}
