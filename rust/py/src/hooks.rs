//! `toolvane._core.hooks`: the internals of a search, for `training/` and `benches/`.

use numpy::PyArray1;
use pyo3::prelude::*;
use toolvane_catalog::search::hooks::Study;
use toolvane_catalog::search::{Options, Query};

use crate::catalog::PySnapshot;
use crate::errors;
use crate::search::{PyEmbedder, PySearcher, from_json};

pub fn register(parent: &Bound<'_, PyModule>) -> PyResult<()> {
    let module = PyModule::new(parent.py(), "hooks")?;
    module.add_function(wrap_pyfunction!(study, &module)?)?;
    module.add_function(wrap_pyfunction!(tool_vectors, &module)?)?;
    module.add_function(wrap_pyfunction!(graph_recall, &module)?)?;
    parent.add_submodule(&module)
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

#[pyfunction]
fn study<'py>(
    py: Python<'py>,
    searcher: &PySearcher,
    queries: &[u8],
    options: &[u8],
    embedder: PyEmbedder,
) -> PyResult<PyStudy<'py>> {
    let (queries, options): (Vec<Query>, Options) = (from_json(queries)?, from_json(options)?);
    let study =
        py.detach(|| searcher.0.study(&queries, &options, &embedder)).map_err(errors::catalog)?;
    Ok(PyStudy {
        names: Study::names(),
        vectors: PyArray1::from_vec(py, study.vectors),
        counts: PyArray1::from_vec(py, study.counts),
        tools: PyArray1::from_vec(py, study.tools),
        features: PyArray1::from_vec(py, study.features),
    })
}

#[pyfunction]
fn tool_vectors<'py>(
    py: Python<'py>,
    searcher: &PySearcher,
    embedder: PyEmbedder,
) -> PyResult<Array<'py, f32>> {
    let vectors = py.detach(|| searcher.0.tool_vectors(&embedder)).map_err(errors::catalog)?;
    Ok(PyArray1::from_vec(py, vectors))
}

#[pyfunction]
fn graph_recall(
    py: Python<'_>,
    snapshot: &PySnapshot,
    vector: Vec<f32>,
    k: usize,
) -> PyResult<f64> {
    py.detach(|| snapshot.0.graph_recall(&vector, k)).map_err(errors::catalog)
}
