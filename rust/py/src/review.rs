//! Comparing and linting specs and catalogs. Changes and flaws cross as JSON.

use std::sync::Arc;

use pyo3::prelude::*;
use toolvane_ingest::diff::ServerDiff;
use toolvane_ingest::lint::lint_all;

use crate::catalog::{PySnapshot, to_json};
use crate::sources::PySource;
use crate::tool::PyTool;
use crate::{errors, threads};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(diff_sources, module)?)?;
    module.add_function(wrap_pyfunction!(diff_catalogs, module)?)?;
    module.add_function(wrap_pyfunction!(lint_sources, module)?)?;
    module.add_function(wrap_pyfunction!(server_flaws, module)?)?;
    module.add_function(wrap_pyfunction!(server_health, module)?)?;
    module.add_function(wrap_pyfunction!(lint_catalog, module)?)
}

/// A watched server that differs: its id, its old and new tools, and the old and new id of each
/// renamed one.
type Versions = (String, Vec<PyTool>, Vec<PyTool>, Vec<(String, String)>);

/// The changes, the watched servers, and the id and the new file of each server that has one.
type Compared = (Vec<u8>, Vec<Versions>, Vec<(String, String)>);

#[pyfunction]
fn diff_sources(
    py: Python<'_>,
    old: PySource,
    new: PySource,
    watched: Vec<String>,
    threads: Option<isize>,
) -> PyResult<Compared> {
    let (old, new, watched) = (old.into(), new.into(), watched.into_iter().collect());
    threads::run(py, threads, None, move |progress| {
        toolvane_ingest::diff::diff_sources(&old, &new, &watched, progress).map(export)
    })?
    .map_err(errors::ingest)
}

#[pyfunction]
fn diff_catalogs(
    py: Python<'_>,
    old: &PySnapshot,
    new: &PySnapshot,
    watched: Vec<String>,
    threads: Option<isize>,
) -> PyResult<Compared> {
    let (old, new, watched) =
        (Arc::clone(&old.0), Arc::clone(&new.0), watched.into_iter().collect());
    threads::run(py, threads, None, move |progress| old.diff(&new, &watched, progress).map(export))?
        .map_err(errors::catalog)
}

#[pyfunction]
fn lint_sources(
    py: Python<'_>,
    sources: Vec<PySource>,
    budget: usize,
    threads: Option<isize>,
    progress: Option<Bound<'_, PyAny>>,
) -> PyResult<Vec<u8>> {
    let sources = PySource::resolve(sources, false)?;
    threads::run(py, threads, progress.as_ref(), move |progress| {
        lint_all(&sources, budget, progress).map(to_json)
    })?
    .map_err(errors::ingest)
}

#[pyfunction]
fn lint_catalog(
    py: Python<'_>,
    snapshot: &PySnapshot,
    budget: usize,
    threads: Option<isize>,
) -> PyResult<Vec<u8>> {
    let snapshot = Arc::clone(&snapshot.0);
    threads::run(py, threads, None, move |progress| snapshot.lint(budget, progress).map(to_json))?
        .map_err(errors::catalog)
}

/// Runs on one thread, as does `server_health`, to leave the other cores to searches.
#[pyfunction]
fn server_flaws(
    py: Python<'_>,
    snapshot: &PySnapshot,
    server: String,
    budget: usize,
) -> PyResult<Vec<u8>> {
    let snapshot = Arc::clone(&snapshot.0);
    threads::run(py, Some(1), None, move |_| snapshot.flaws(&server, budget).map(to_json))?
        .map_err(errors::catalog)
}

#[pyfunction]
fn server_health(
    py: Python<'_>,
    snapshot: &PySnapshot,
    server: String,
    budget: usize,
) -> PyResult<Vec<u8>> {
    let snapshot = Arc::clone(&snapshot.0);
    threads::run(py, Some(1), None, move |_| snapshot.health(&server, budget).map(to_json))?
        .map_err(errors::catalog)
}

fn export(servers: Vec<ServerDiff>) -> Compared {
    let changes = to_json(Vec::from_iter(servers.iter().flat_map(|server| &server.changes)));
    let sources = servers.iter().filter_map(|it| Some((it.server.clone(), it.source.clone()?)));
    let sources = sources.collect();
    let versions =
        servers.into_iter().filter_map(|ServerDiff { server, changes, tools, .. }| {
            let [old, new] = tools?.map(|tools| tools.into_iter().map(PyTool::from).collect());
            let renamed = changes.into_iter().filter_map(|it| Some((it.tool, it.renamed?)));
            Some((server, old, new, renamed.collect()))
        });
    (changes, versions.collect(), sources)
}
