//! `_core.Wildcard`.

use pyo3::prelude::*;
use pyo3::types::PyString;
use toolvane_tools::Wildcard;

/// A pattern of ids or names, with `*`, `?` and `[...]`.
#[pyclass(name = "Wildcard", module = "toolvane._core", frozen)]
struct PyWildcard(Wildcard);

#[pymethods]
impl PyWildcard {
    /// A pattern from the command line may hold surrogates.
    #[new]
    fn new(text: &Bound<'_, PyString>) -> Self {
        Self(Wildcard::new(&text.to_string_lossy()))
    }

    #[getter]
    fn prefix(&self) -> &str {
        self.0.prefix()
    }

    fn matches(&self, text: &str) -> bool {
        self.0.matches(text)
    }
}

/// Adds the class to `_core`.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<PyWildcard>()
}
