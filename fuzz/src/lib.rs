//! What the fuzz targets share. `make fuzz` runs them.

pub mod catalog;
pub mod mutation;
pub mod splicing;
pub mod values;

use std::sync::Arc;

use fastrand::Rng;
use toolvane_spec::Options;
use toolvane_tools::{Api, Schemas, Tool};

/// Keeps all work on this thread, where waking another would cost more than one input does.
pub fn use_one_thread() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
}

/// Random choices that are the same each time that `input` is run.
pub fn choices(input: &[u8]) -> Rng {
    Rng::with_seed(xxhash_rust::xxh3::xxh3_64(input))
}

/// The tools of a spec or a tool list.
pub fn tools(source: &[u8]) -> Vec<Tool> {
    let apis = match toolvane_spec::convert(source, Options::default()) {
        Ok(document) => vec![Api::from_document(document.root)],
        Err(_) => Api::from_tool_list(source, "").into_iter().flatten().map(|it| it.1).collect(),
    };
    let tools_of = |api: Api| {
        let schemas: Arc<dyn Schemas> = Arc::new(api.schemas);
        let tool = move |entry| Tool::new("api", entry, api.context.clone(), Arc::clone(&schemas));
        api.entries.into_iter().map(tool)
    };
    apis.into_iter().flat_map(tools_of).collect()
}
