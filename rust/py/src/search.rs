//! Searching catalogs. Queries and options cross as JSON, hits as tuples, and vectors as NumPy
//! arrays.

use std::sync::Arc;

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use toolvane_catalog::analysis::Embedder;
use toolvane_catalog::search::{Hit, Models, Options, Query, Searcher};
use toolvane_catalog::{Error, Result};

use crate::catalog::{PySnapshot, to_json};
use crate::errors::{self, UsageError};
use crate::stack;
use crate::static_embeddings::PyStaticEmbeddings;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(feature_descriptions, module)?)?;
    module.add_class::<PyModels>()?;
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

#[pyclass(frozen, name = "Models", module = "toolvane._core")]
pub struct PyModels(Models);

#[pymethods]
impl PyModels {
    #[new]
    fn new(
        py: Python<'_>,
        weights: &[u8],
        adapter: &[u8],
        table: &PyStaticEmbeddings,
    ) -> PyResult<Self> {
        let models = stack::detach(py, || Models::read(weights, adapter, table.0.dimensions()));
        models.map(Self).map_err(errors::catalog)
    }
}

#[pyclass(frozen, name = "Searcher", module = "toolvane._core")]
pub struct PySearcher(pub Box<Searcher>);

#[pymethods]
impl PySearcher {
    #[new]
    fn new(py: Python<'_>, snapshot: &PySnapshot, models: &PyModels) -> Self {
        // Boxed, since a few copies of it would fill a small stack.
        Self(stack::detach(py, || Box::new(Searcher::new(Arc::clone(&snapshot.0), &models.0))))
    }

    fn search<'py>(
        &self,
        py: Python<'py>,
        queries: &[u8],
        options: &[u8],
        embedder: PyEmbedder,
    ) -> PyResult<Vec<Vec<Bound<'py, PyTuple>>>> {
        let (queries, options): (Vec<Query>, Options) = (from_json(queries)?, from_json(options)?);
        let found = stack::detach_search(py, || self.0.search(&queries, &options, &embedder))?
            .map_err(errors::catalog)?;
        found
            .into_iter()
            .map(|hits| hits.into_iter().map(|hit| fields(py, hit)).collect())
            .collect()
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

/// In the order of Python's `Hit`. The explanation, which is seldom asked for, is JSON.
fn fields(py: Python<'_>, hit: Hit) -> PyResult<Bound<'_, PyTuple>> {
    let Hit { id, server, method, path, summary, score, confidence, variants, explanation } = hit;
    let (score, confidence) = (shortest(score), shortest(confidence));
    let (variants, explanation) = (PyTuple::new(py, variants)?, explanation.map(to_json));
    (id, server, method, path, summary, score, confidence, variants, explanation).into_pyobject(py)
}

/// The number as JSON writes it. Widening 0.3 would give 0.30000001192092896.
fn shortest(value: f32) -> f64 {
    str::from_utf8(&to_json(value)).ok().and_then(|it| it.parse().ok()).unwrap_or(value.into())
}

pub fn from_json<T: serde::de::DeserializeOwned>(json: &[u8]) -> PyResult<T> {
    serde_json::from_slice(json).map_err(|error| UsageError::new_err(error.to_string()))
}
