//! Searching catalogs. Queries, options and hits cross as JSON, and vectors as NumPy arrays.

use std::sync::Arc;

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use toolvane_catalog::analysis::Embedder;
use toolvane_catalog::search::{Options, Query, Searcher};
use toolvane_catalog::{Error, Result};

use crate::catalog::{PySnapshot, to_json};
use crate::errors::{self, UsageError};
use crate::stack;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(feature_descriptions, module)?)?;
    module.add_class::<PySearcher>()
}

#[pyfunction]
fn feature_descriptions() -> Vec<(&'static str, &'static str)> {
    toolvane_catalog::search::feature_descriptions().collect()
}

/// A Python `ValidatedEmbedder`, whose functions return valid matrices or raise.
#[derive(FromPyObject)]
pub struct PyEmbedder {
    name: String,
    texts: Py<PyAny>,
    queries: Py<PyAny>,
}

impl Embedder for PyEmbedder {
    fn name(&self) -> &str {
        &self.name
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        call(&self.texts, texts)
    }

    fn embed_queries(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        call(&self.queries, texts)
    }
}

fn call(function: &Py<PyAny>, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
    let vectors = Python::attach(|py| -> PyResult<_> {
        let matrix: PyReadonlyArray2<'_, f32> = function.bind(py).call1((texts,))?.extract()?;
        Ok(matrix.as_array().rows().into_iter().map(|row| row.to_vec()).collect())
    });
    vectors.map_err(|error| Error::Embedder(Box::new(error)))
}

#[pyclass(frozen, name = "Searcher", module = "toolvane._core")]
pub struct PySearcher(pub Box<Searcher>);

#[pymethods]
impl PySearcher {
    #[new]
    fn new(
        py: Python<'_>,
        snapshot: &PySnapshot,
        weights: &[u8],
        adapter: &[u8],
    ) -> PyResult<Self> {
        // Boxed, since a few copies of it would fill a small stack.
        stack::detach(py, || Searcher::new(Arc::clone(&snapshot.0), weights, adapter).map(Box::new))
            .map(Self)
            .map_err(errors::catalog)
    }

    fn search(
        &self,
        py: Python<'_>,
        queries: &[u8],
        options: &[u8],
        embedder: PyEmbedder,
    ) -> PyResult<Vec<u8>> {
        let (queries, options): (Vec<Query>, Options) = (from_json(queries)?, from_json(options)?);
        stack::detach_search(py, || self.0.search(&queries, &options, &embedder).map(to_json))?
            .map_err(errors::catalog)
    }

    fn search_servers(
        &self,
        py: Python<'_>,
        text: &str,
        k: usize,
        embedder: PyEmbedder,
    ) -> PyResult<Vec<u8>> {
        py.detach(|| self.0.search_servers(text, k, &embedder).map(to_json))
            .map_err(errors::catalog)
    }
}

pub fn from_json<T: serde::de::DeserializeOwned>(json: &[u8]) -> PyResult<T> {
    serde_json::from_slice(json).map_err(|error| UsageError::new_err(error.to_string()))
}
