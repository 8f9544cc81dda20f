//! The index under `toolvane.Knowledge`.

use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use toolvane_catalog::PassageIndex;

use crate::errors;

#[pyclass(name = "PassageIndex", module = "toolvane._core", frozen)]
struct PyPassageIndex(PassageIndex);

#[pymethods]
impl PyPassageIndex {
    /// `vectors` has a row for each text, in C order.
    #[new]
    fn new(
        py: Python<'_>,
        texts: Vec<String>,
        vectors: PyReadonlyArray2<'_, f32>,
    ) -> PyResult<Self> {
        let rows = vectors.as_slice()?.chunks_exact(vectors.shape()[1].max(1));
        let passages = texts.iter().map(String::as_str).zip(rows);
        py.detach(|| PassageIndex::new(passages)).map(Self).map_err(errors::catalog)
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
        py.detach(|| self.0.search(text, vector, keywords, k)).map_err(errors::catalog)
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<PyPassageIndex>()
}
