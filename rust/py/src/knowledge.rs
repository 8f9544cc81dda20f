//! The index under `toolvane.Knowledge`.

use std::sync::Arc;

use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use toolvane_catalog::PassageIndex;
use toolvane_catalog::analysis::StaticEmbeddings;

use crate::errors;
use crate::static_embeddings::PyStaticEmbeddings;

#[pyclass(name = "PassageIndex", module = "toolvane._core", frozen)]
struct PyPassageIndex(PassageIndex, Arc<StaticEmbeddings>);

#[pymethods]
impl PyPassageIndex {
    /// `vectors` has a row for each text, in C order.
    #[new]
    fn new(
        py: Python<'_>,
        texts: Vec<String>,
        vectors: PyReadonlyArray2<'_, f32>,
        table: &PyStaticEmbeddings,
    ) -> PyResult<Self> {
        let rows = vectors.as_slice()?.chunks_exact(vectors.shape()[1].max(1));
        let passages = texts.iter().map(String::as_str).zip(rows);
        let index = py.detach(|| PassageIndex::new(&table.0, passages)).map_err(errors::catalog)?;
        Ok(Self(index, Arc::clone(&table.0)))
    }

    /// Returns the positions and scores of the `k` best passages.
    fn search(
        &self,
        py: Python<'_>,
        text: &str,
        vector: PyReadonlyArray1<'_, f32>,
        keywords: f32,
        k: usize,
    ) -> PyResult<Vec<(usize, f32)>> {
        let vector = vector.as_slice()?;
        py.detach(|| self.0.search(&self.1, text, vector, keywords, k)).map_err(errors::catalog)
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<PyPassageIndex>()
}
