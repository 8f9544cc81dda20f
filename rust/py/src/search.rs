//! Searching catalogs. Requests, options and hits cross as JSON, and vectors as NumPy arrays.

use std::sync::Arc;

use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use toolvane_catalog::analysis::Embedder;
use toolvane_catalog::search::hooks::Study;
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

type Array<'py, T> = Bound<'py, PyArray1<T>>;

/// A [`Study`] as a dict.
#[derive(IntoPyObject)]
struct PyStudy<'py> {
    names: Vec<&'static str>,
    vectors: Array<'py, f32>,
    counts: Array<'py, u32>,
    tools: Array<'py, u32>,
    features: Array<'py, f32>,
}

#[pyclass(frozen, name = "Searcher", module = "toolvane._core")]
struct PySearcher(Searcher);

#[pymethods]
impl PySearcher {
    #[new]
    fn new(snapshot: &PySnapshot, weights: &[u8], interpreter: &[u8]) -> PyResult<Self> {
        Searcher::new(Arc::clone(&snapshot.0), weights, interpreter)
            .map(Self)
            .map_err(errors::catalog)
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

    fn study<'py>(
        &self,
        py: Python<'py>,
        requests: &[u8],
        options: &[u8],
        embedder: PyEmbedder,
    ) -> PyResult<PyStudy<'py>> {
        let (requests, options): (Vec<Request>, Options) =
            (from_json(requests)?, from_json(options)?);
        let study =
            py.detach(|| self.0.study(&requests, &options, &embedder)).map_err(errors::catalog)?;
        Ok(PyStudy {
            names: Study::names(),
            vectors: PyArray1::from_vec(py, study.vectors),
            counts: PyArray1::from_vec(py, study.counts),
            tools: PyArray1::from_vec(py, study.tools),
            features: PyArray1::from_vec(py, study.features),
        })
    }

    fn tool_vectors<'py>(
        &self,
        py: Python<'py>,
        embedder: PyEmbedder,
    ) -> PyResult<Array<'py, f32>> {
        let vectors = py.detach(|| self.0.tool_vectors(&embedder)).map_err(errors::catalog)?;
        Ok(PyArray1::from_vec(py, vectors))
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
