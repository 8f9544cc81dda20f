//! Searching catalogs. Requests, options and hits cross as JSON, and vectors as NumPy arrays.

use std::sync::Arc;

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use toolvane_catalog::embed::Embedder;
use toolvane_catalog::search::{Options, Request, Searcher};
use toolvane_catalog::{Error, Result};

use crate::catalog::{PySnapshot, to_json};
use crate::errors::{self, UsageError};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<PySearcher>()
}

/// A `toolvane.retrieval.embedding.Checked`, whose functions return sound matrices or raise.
#[derive(FromPyObject)]
pub struct PyEmbedder {
    name: String,
    texts: Py<PyAny>,
    requests: Py<PyAny>,
}

impl Embedder for PyEmbedder {
    fn name(&self) -> &str {
        &self.name
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        call(&self.texts, texts)
    }

    fn embed_requests(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        call(&self.requests, texts)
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
struct PySearcher(Searcher);

#[pymethods]
impl PySearcher {
    #[new]
    fn new(snapshot: &PySnapshot, weights: &[u8]) -> PyResult<Self> {
        Ok(Self(Searcher::new(Arc::clone(&snapshot.0), from_json(weights)?)))
    }

    fn search(
        &self,
        py: Python<'_>,
        requests: &[u8],
        options: &[u8],
        embedder: PyEmbedder,
    ) -> PyResult<Vec<u8>> {
        let (requests, options): (Vec<Request>, Options) =
            (from_json(requests)?, from_json(options)?);
        py.detach(|| self.0.search(&requests, &options, &embedder).map(to_json))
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

fn from_json<T: serde::de::DeserializeOwned>(json: &[u8]) -> PyResult<T> {
    serde_json::from_slice(json).map_err(|error| UsageError::new_err(error.to_string()))
}
