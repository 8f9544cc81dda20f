//! Changing catalogs. Reports cross as JSON.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use toolvane_catalog::{Build, IndexKind, TaskOutput};
use toolvane_ingest::task::Task;

use crate::catalog::to_json;
use crate::errors::{self, UsageError};
use crate::search::PyEmbedder;
use crate::sources::PySource;
use crate::static_embeddings::PyStaticEmbeddings;
use crate::threads;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<PyBuild>()?;
    module.add_function(wrap_pyfunction!(run_build_task, module)?)?;
    module.add_function(wrap_pyfunction!(validators, module)?)?;
    module.add_function(wrap_pyfunction!(merge, module)?)?;
    module.add_function(wrap_pyfunction!(remove, module)?)?;
    module.add_function(wrap_pyfunction!(verify, module)?)
}

/// A task's outcomes, and its records and index.
type TaskOutputParts<B> = (B, Option<(B, B)>);

#[pyclass(name = "Build", module = "toolvane._core")]
struct PyBuild {
    build: Option<Build>,
    index: Option<IndexKind>,
    threads: Option<isize>,
}

#[pymethods]
impl PyBuild {
    /// Workers need `absolute` paths, since they do not share our working folder.
    #[new]
    fn new(
        py: Python<'_>,
        sources: Vec<PySource>,
        folder: PathBuf,
        table: &PyStaticEmbeddings,
        index: Option<&str>,
        threads: Option<isize>,
        absolute: bool,
    ) -> PyResult<Self> {
        let (sources, index) = (PySource::resolve(sources, absolute)?, index_kind(index)?);
        let table = Arc::clone(&table.0);
        let build = threads::run(py, threads, None, move |progress| {
            Build::begin(&sources, &folder, &table, progress)
        })?;
        Ok(Self { build: Some(build.map_err(errors::catalog)?), index, threads })
    }

    fn recorded_embedder(&self) -> PyResult<Option<&str>> {
        Ok(self.build.as_ref().ok_or_else(errors::ended)?.recorded_embedder())
    }

    fn recorded_endpoint(&self) -> PyResult<Option<&str>> {
        Ok(self.build.as_ref().ok_or_else(errors::ended)?.recorded_endpoint())
    }

    fn pin_launch(&mut self, server: String, hash: String) -> PyResult<()> {
        self.build.as_mut().ok_or_else(errors::ended)?.pin_launch(server, hash);
        Ok(())
    }

    fn embed_with(&mut self, embedder: PyEmbedder, endpoint: Option<String>) -> PyResult<()> {
        self.build
            .as_mut()
            .ok_or_else(errors::ended)?
            .embed_with(Box::new(embedder), endpoint)
            .map_err(errors::catalog)
    }

    fn relist(&mut self, origin: &str, listed: Vec<String>) -> PyResult<()> {
        self.build.as_mut().ok_or_else(errors::ended)?.relist(origin, &listed);
        Ok(())
    }

    fn follow_list(&mut self, path: String, configs: Vec<String>) -> PyResult<()> {
        self.build.as_mut().ok_or_else(errors::ended)?.follow_list(path, configs);
        Ok(())
    }

    fn tasks(&self, py: Python<'_>, count: usize) -> PyResult<Vec<Task>> {
        let build = self.build.as_ref().ok_or_else(errors::ended)?;
        Ok(py.detach(|| build.tasks(count)))
    }

    fn accept(&mut self, py: Python<'_>, output: TaskOutputParts<PyBackedBytes>) -> PyResult<()> {
        let (build, (outcomes, segment)) = (self.build.as_mut().ok_or_else(errors::ended)?, output);
        py.detach(|| build.accept(&TaskOutput { outcomes, segment })).map_err(errors::catalog)
    }

    /// Returns the report.
    fn finish(&mut self, py: Python<'_>, progress: Option<Bound<'_, PyAny>>) -> PyResult<Vec<u8>> {
        let (build, index) = (self.build.take().ok_or_else(errors::ended)?, self.index);
        threads::run(py, self.threads, progress.as_ref(), move |progress| {
            build.finish(index, progress).map(to_json)
        })?
        .map_err(errors::catalog)
    }

    /// Returns the report, and commits nothing.
    fn dry_run(&mut self, py: Python<'_>, progress: Option<Bound<'_, PyAny>>) -> PyResult<Vec<u8>> {
        let build = self.build.take().ok_or_else(errors::ended)?;
        threads::run(py, self.threads, progress.as_ref(), move |it| build.dry_run(it).map(to_json))?
            .map_err(errors::catalog)
    }

    /// Gives up the lock now, however long a traceback keeps this object alive.
    fn close(&mut self) {
        self.build = None;
    }
}

fn index_kind(name: Option<&str>) -> PyResult<Option<IndexKind>> {
    serde_json::from_value(name.into())
        .map_err(|error| UsageError::new_err(format!("index: {error}")))
}

#[pyfunction]
fn run_build_task(
    py: Python<'_>,
    task: PyBackedBytes,
    table: &PyStaticEmbeddings,
    threads: Option<isize>,
) -> PyResult<TaskOutputParts<Vec<u8>>> {
    let table = Arc::clone(&table.0);
    threads::run(py, threads, None, move |it| toolvane_catalog::run_task(&task, &table, it))?
        .map(|output| (output.outcomes, output.segment))
        .map_err(errors::catalog)
}

/// For each source, the header that makes its download conditional.
#[pyfunction]
fn validators(
    py: Python<'_>,
    sources: Vec<PySource>,
    folder: PathBuf,
    table: &PyStaticEmbeddings,
) -> PyResult<Vec<Option<String>>> {
    let (sources, table) = (PySource::resolve(sources, false)?, Arc::clone(&table.0));
    threads::run(py, None, None, move |_| toolvane_catalog::validators(&sources, &folder, &table))
}

#[pyfunction]
fn merge(
    py: Python<'_>,
    shards: Vec<PathBuf>,
    folder: PathBuf,
    table: &PyStaticEmbeddings,
    index: Option<&str>,
    threads: Option<isize>,
    progress: Option<Bound<'_, PyAny>>,
) -> PyResult<()> {
    let (table, index) = (Arc::clone(&table.0), index_kind(index)?);
    threads::run(py, threads, progress.as_ref(), move |progress| {
        toolvane_catalog::merge(&shards, &folder, &table, index, progress)
    })?
    .map_err(errors::catalog)
}

#[pyfunction]
fn remove(
    py: Python<'_>,
    folder: PathBuf,
    servers: Vec<String>,
    table: &PyStaticEmbeddings,
) -> PyResult<()> {
    let table = Arc::clone(&table.0);
    threads::run(py, None, None, move |it| toolvane_catalog::remove(&folder, &servers, &table, it))?
        .map_err(errors::catalog)
}

/// Returns a message for each file that is missing or damaged, after any repair.
#[pyfunction]
fn verify(
    py: Python<'_>,
    folder: PathBuf,
    table: &PyStaticEmbeddings,
    repair: bool,
) -> PyResult<Vec<String>> {
    let table = Arc::clone(&table.0);
    threads::run(py, None, None, move |progress| {
        if repair {
            toolvane_catalog::repair(&folder, &table, progress)?;
        }
        Ok(toolvane_catalog::verify(&folder)?.iter().map(ToString::to_string).collect())
    })?
    .map_err(errors::catalog)
}
