//! `_core.Toolset`. A tool is named by its position in the list that the set was made from.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use toolvane_tools::{Dialect, Path, Toolset};

use crate::tool::PyTool;
use crate::{errors, objects, stack};

/// The Rust side of `toolvane.Toolset`.
#[pyclass(name = "Toolset", module = "toolvane._core", frozen)]
struct PyToolset(Toolset);

#[pymethods]
impl PyToolset {
    #[new]
    fn new(
        py: Python<'_>,
        tools: Vec<PyRef<'_, PyTool>>,
        hidden: Vec<Vec<Path>>,
        dialect: &str,
        strict: bool,
        budget: usize,
    ) -> PyResult<Self> {
        let tools = tools.iter().map(|tool| tool.0.clone()).collect();
        let toolset = stack::detach(py, || {
            Toolset::new(tools, hidden, Dialect::new(dialect, strict)?, budget)
        });
        toolset.map(Self).map_err(errors::tool)
    }

    fn names(&self) -> Vec<&str> {
        self.0.names().collect()
    }

    fn definitions<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        self.0.definitions().map(|definition| objects::dict(py, definition)).collect()
    }

    fn folded(&self) -> Vec<Option<&[String]>> {
        self.0.folded().collect()
    }

    fn schema<'py>(&self, py: Python<'py>, at: usize) -> PyResult<Bound<'py, PyDict>> {
        objects::dict(py, self.0.schema(at))
    }

    fn hidden_schema<'py>(&self, py: Python<'py>, at: usize) -> PyResult<Bound<'py, PyDict>> {
        objects::dict(py, &stack::detach(py, || self.0.hidden_schema(at)).map_err(errors::tool)?)
    }

    fn unfold<'py>(
        &self,
        py: Python<'py>,
        at: usize,
        pointer: &str,
        budget: usize,
    ) -> PyResult<Bound<'py, PyDict>> {
        objects::dict(
            py,
            &stack::detach(py, || self.0.unfold(at, pointer, budget)).map_err(errors::tool)?,
        )
    }

    fn resolve<'py>(&self, at: usize, given: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let (py, given) = (given.py(), objects::json(given)?);
        objects::value(py, &stack::detach(py, || self.0.resolve(at, given)).map_err(errors::tool)?)
    }

    fn express<'py>(&self, at: usize, given: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let (py, given) = (given.py(), objects::json(given)?);
        objects::value(py, &stack::detach(py, || self.0.express(at, given)))
    }

    fn merge<'py>(
        &self,
        at: usize,
        given: &Bound<'py, PyAny>,
        hidden: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, given, hidden) = (given.py(), objects::json(given)?, objects::json(hidden)?);
        objects::value(
            py,
            &stack::detach(py, || self.0.merge(at, given, hidden)).map_err(errors::tool)?,
        )
    }
}

/// Adds the class and the dialects' names to `_core`.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("DIALECTS", PyTuple::new(module.py(), Dialect::names().collect::<Vec<_>>())?)?;
    let strict = Dialect::names().filter(|name| Dialect::new(name, true).is_ok());
    module.add("STRICT_DIALECTS", PyTuple::new(module.py(), strict.collect::<Vec<_>>())?)?;
    module.add_class::<PyToolset>()
}
