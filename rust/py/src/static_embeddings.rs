//! The static embeddings.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyString;
use toolvane_catalog::analysis::StaticEmbeddings;

/// WordPiece tokens and static vectors. Lone surrogates in a text count for nothing.
#[pyclass(name = "StaticEmbeddings", module = "toolvane._core", frozen)]
pub struct PyStaticEmbeddings(pub Arc<StaticEmbeddings>);

#[pymethods]
impl PyStaticEmbeddings {
    #[new]
    fn open(py: Python<'_>, folder: PathBuf) -> PyResult<Self> {
        Ok(Self(Arc::new(py.detach(|| StaticEmbeddings::open(&folder))?)))
    }

    #[getter]
    fn dimensions(&self) -> usize {
        self.0.dimensions()
    }

    /// Returns the ids of the text's WordPiece tokens, without `[CLS]` and `[SEP]`.
    fn pieces(&self, py: Python<'_>, text: &Bound<'_, PyString>) -> Vec<u16> {
        let (text, mut pieces) = (text.to_string_lossy(), Vec::new());
        py.detach(|| self.0.pieces(&text, &mut pieces));
        pieces
    }

    /// Returns the text with English words for its Chinese ones.
    fn gloss(&self, py: Python<'_>, text: &Bound<'_, PyString>) -> String {
        let text = text.to_string_lossy();
        py.detach(|| self.0.gloss(&text))
    }

    /// Returns the text's unit vector, or zeros if none of its pieces carries meaning.
    fn embed<'py>(&self, py: Python<'py>, text: &Bound<'_, PyString>) -> Bound<'py, PyArray1<f32>> {
        let text = text.to_string_lossy();
        PyArray1::from_vec(py, py.detach(|| self.0.embed(&text)))
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<PyStaticEmbeddings>()
}
