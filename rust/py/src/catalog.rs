//! Building, reading and searching catalogs. Reports and hits cross as JSON.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use toolvane_catalog::sources::Source;
use toolvane_catalog::{IndexKind, Request, Snapshot};

use crate::errors::{self, UsageError};
use crate::table::PyTable;
use crate::threads;
use crate::tool::PyTool;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<PySnapshot>()?;
    module.add_function(wrap_pyfunction!(build, module)?)
}

/// Returns the report.
#[pyfunction]
fn build(
    py: Python<'_>,
    sources: Vec<PathBuf>,
    folder: PathBuf,
    table: &PyTable,
    index: Option<&str>,
    threads: Option<usize>,
    progress: Option<Bound<'_, PyAny>>,
) -> PyResult<Vec<u8>> {
    let sources: Vec<_> = sources.iter().map(Source::parse).collect();
    let index: Option<IndexKind> = serde_json::from_value(index.into())
        .map_err(|error| UsageError::new_err(format!("index: {error}")))?;
    let table = Arc::clone(&table.0);
    threads::run(py, threads, progress.as_ref(), move |progress| {
        toolvane_catalog::build(&sources, &folder, &table, index, progress).map(to_json)
    })?
    .map_err(errors::catalog)
}

#[pyclass(frozen, name = "Snapshot", module = "toolvane._core")]
struct PySnapshot(Snapshot);

#[pymethods]
impl PySnapshot {
    #[new]
    fn new(py: Python<'_>, folder: PathBuf, table: &PyTable) -> PyResult<Self> {
        let table = Arc::clone(&table.0);
        py.detach(|| Snapshot::open(&folder, table)).map(Self).map_err(errors::catalog)
    }

    fn __len__(&self) -> usize {
        self.0.tool_count()
    }

    fn info(&self) -> Vec<u8> {
        to_json(self.0.info())
    }

    fn servers(&self, py: Python<'_>) -> Vec<u8> {
        py.detach(|| to_json(self.0.servers().collect::<Vec<_>>()))
    }

    fn tool(&self, py: Python<'_>, id: &str) -> PyResult<PyTool> {
        py.detach(|| self.0.tool(id)).map(PyTool::from).map_err(errors::catalog)
    }

    fn tool_at(&self, py: Python<'_>, server: &str, position: usize) -> PyResult<Option<PyTool>> {
        let tool = py.detach(|| self.0.tool_at(server, position)).map_err(errors::catalog)?;
        Ok(tool.map(PyTool::from))
    }

    fn search(
        &self,
        py: Python<'_>,
        text: &str,
        vector: PyReadonlyArray1<'_, f32>,
        k: usize,
    ) -> PyResult<Vec<u8>> {
        let vector = vector.as_array().to_vec();
        py.detach(|| self.0.search(&Request { text, vector: &vector, k }).map(to_json))
            .map_err(errors::catalog)
    }
}

fn to_json(value: impl serde::Serialize) -> Vec<u8> {
    serde_json::to_vec(&value).expect("results have string keys and infallible fields")
}
