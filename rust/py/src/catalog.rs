//! Reading catalogs. Lists of results cross as JSON.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyString;
use toolvane_catalog::Snapshot;
use toolvane_tools::Api;

use crate::errors;
use crate::stack;
use crate::static_embeddings::PyStaticEmbeddings;
use crate::threads;
use crate::tool::PyTool;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<PySnapshot>()
}

#[pyclass(frozen, name = "Snapshot", module = "toolvane._core")]
pub struct PySnapshot(pub Arc<Snapshot>);

#[pymethods]
impl PySnapshot {
    #[new]
    fn new(py: Python<'_>, folder: PathBuf, table: &PyStaticEmbeddings) -> PyResult<Self> {
        let table = Arc::clone(&table.0);
        threads::run(py, None, None, move |progress| Snapshot::open(&folder, &table, progress))?
            .map(|snapshot| Self(Arc::new(snapshot)))
            .map_err(errors::catalog)
    }

    #[staticmethod]
    fn from_tools(
        py: Python<'_>,
        tools: Vec<PyRef<'_, PyTool>>,
        table: &PyStaticEmbeddings,
    ) -> PyResult<Self> {
        let tools: Vec<_> = tools.iter().map(|tool| tool.0.clone()).collect();
        let table = Arc::clone(&table.0);
        threads::run(py, None, None, move |progress| {
            let servers = Api::by_server(&tools).map_err(errors::tool)?;
            Snapshot::in_memory(&servers, &table, progress).map_err(errors::catalog)
        })?
        .map(|snapshot| Self(Arc::new(snapshot)))
    }

    /// The latest commit in `folder`, unless it is this one.
    fn successor(&self, py: Python<'_>, folder: PathBuf) -> PyResult<Option<Self>> {
        if !py.detach(|| self.0.is_behind(&folder)).map_err(errors::catalog)? {
            return Ok(None);
        }
        let current = Arc::clone(&self.0);
        threads::run(py, None, None, move |progress| current.reopen(&folder, progress))?
            .map(|snapshot| Some(Self(Arc::new(snapshot))))
            .map_err(errors::catalog)
    }

    fn __len__(&self) -> usize {
        self.0.tool_count()
    }

    fn embedder(&self) -> Option<&str> {
        self.0.embedder()
    }

    fn endpoint(&self) -> Option<&str> {
        self.0.endpoint()
    }

    fn without_embedder(&self, py: Python<'_>, folder: PathBuf) -> PyResult<Self> {
        let current = Arc::clone(&self.0);
        threads::run(py, None, None, move |progress| current.without_embedder(&folder, progress))?
            .map(|snapshot| Self(Arc::new(snapshot)))
            .map_err(errors::catalog)
    }

    /// A server's source and the hash of its MCP entry, unless there is no such server.
    fn origin(&self, server: &str) -> Option<(&str, Option<&str>)> {
        Some((self.0.server(server).ok()?.source(), self.0.launch(server)))
    }

    fn info(&self) -> Vec<u8> {
        to_json(self.0.info())
    }

    fn servers(&self, py: Python<'_>) -> Vec<u8> {
        py.detach(|| to_json(self.0.servers().collect::<Vec<_>>()))
    }

    fn notes(&self, py: Python<'_>, server: &str) -> PyResult<Vec<u8>> {
        py.detach(|| self.0.notes(server).map(to_json)).map_err(errors::catalog)
    }

    fn skipped(&self, py: Python<'_>, server: &str) -> PyResult<Vec<u8>> {
        py.detach(|| self.0.skipped(server).map(to_json)).map_err(errors::catalog)
    }

    fn positions_with(&self, py: Python<'_>, server: &str, filter: &str) -> PyResult<Vec<usize>> {
        stack::detach(py, || self.0.positions_with(server, filter)).map_err(errors::catalog)
    }

    fn tool(&self, py: Python<'_>, id: &Bound<'_, PyString>) -> PyResult<PyTool> {
        let id = id.to_string_lossy();
        stack::detach(py, || self.0.tool(&id)).map(PyTool::from).map_err(errors::catalog)
    }

    fn tool_at(&self, py: Python<'_>, server: &str, position: usize) -> PyResult<Option<PyTool>> {
        let tool =
            stack::detach(py, || self.0.tool_at(server, position)).map_err(errors::catalog)?;
        Ok(tool.map(PyTool::from))
    }
}

pub fn to_json(value: impl serde::Serialize) -> Vec<u8> {
    serde_json::to_vec(&value).expect("results have string keys and infallible fields")
}
