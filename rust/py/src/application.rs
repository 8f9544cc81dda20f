//! The tools of one source, without a catalog.

use std::sync::Arc;

use foldhash::HashSet;
use pyo3::prelude::*;
use pyo3::types::PyString;
use toolvane_ingest::{Role, Source, discover, load, without_parts};
use toolvane_tools::{Api, Schemas, Skipped, Tool};

use crate::errors::{self, SourceError, SpecError};
use crate::sources::PySource;
use crate::threads;
use crate::tool::PyTool;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(application, module)?)?;
    module.add_function(wrap_pyfunction!(nearest, module)?)
}

/// The tools, and the source, pointer and reason of whatever did not become one.
#[derive(Default)]
struct Application {
    tools: Vec<PyTool>,
    skipped: Vec<Omission>,
    ids: HashSet<String>,
}

type Omission = (String, Option<String>, String);

impl Application {
    fn add(&mut self, source: &str, server: &str, api: Api) {
        let server = if server.is_empty() { &id_from_title(&api.about.title) } else { server };
        let schemas: Arc<dyn Schemas> = Arc::new(api.schemas);
        for entry in api.entries {
            let tool = Tool::new(server, entry, api.context.clone(), Arc::clone(&schemas));
            // A listed tool's name may hold a `/`, so two servers can spell one id.
            if self.ids.insert(tool.id()) {
                self.tools.push(tool.into());
            } else {
                let reason = format!("another server has a tool with the id {:?}", tool.id());
                self.skipped.push((source.to_owned(), None, reason));
            }
        }
        let skip = |Skipped { pointer, reason }| (source.to_owned(), Some(pointer), reason);
        self.skipped.extend(api.skipped.into_iter().map(skip));
    }
}

/// Reads a source as `build` does. Only in a folder may a file fail without an exception.
#[pyfunction]
fn application(
    py: Python<'_>,
    source: PySource,
    server: Option<String>,
) -> PyResult<(Vec<PyTool>, Vec<Omission>)> {
    let mut source = Source::from(source);
    source.name = server.or(source.name);
    threads::run(py, None, None, move |_| {
        let files = discover(std::slice::from_ref(&source)).map_err(errors::ingest)?;
        let mut results = Vec::with_capacity(files.len());
        for file in &files {
            let (label, is_alone) = (file.path.display().to_string(), file.path == source.path);
            let (servers, role) = match file.read() {
                Ok(content) => load::read(file, content),
                Err(error) if is_alone => {
                    return Err(SourceError::new_err(format!("{label}: {error}")));
                }
                Err(error) => (Err(error.to_string()), Role::Broken),
            };
            match servers {
                Err(cause) if label.is_empty() => return Err(SpecError::new_err(cause)),
                Err(cause) if is_alone => {
                    return Err(SpecError::new_err(format!("{label}: {cause}")));
                }
                servers => results.push(((label, servers), role)),
            }
        }
        let mut application = Application::default();
        for (label, servers) in without_parts(&files, results) {
            match servers {
                Ok(servers) => {
                    servers.into_iter().for_each(|(id, api, _)| application.add(&label, &id, api))
                }
                Err(cause) => application.skipped.push((label, None, cause)),
            }
        }
        Ok((application.tools, application.skipped))
    })?
}

/// The id of a source that has no file name.
fn id_from_title(title: &str) -> String {
    let words = title.split(|letter: char| !letter.is_alphanumeric()).filter(|it| !it.is_empty());
    let id = words.collect::<Vec<_>>().join("-").to_lowercase();
    if id.is_empty() { "tools".to_owned() } else { id }
}

/// Suggests one of `known` in place of `given`, which a model may have filled with anything.
#[pyfunction]
fn nearest(given: &Bound<'_, PyString>, known: Vec<String>) -> Option<String> {
    toolvane_tools::nearest(&given.to_string_lossy(), known.iter().map(String::as_str))
        .map(str::to_owned)
}
