//! `_core.Tool`.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use toolvane_tools::{Dialect, Tool};

use crate::{errors, objects, stack};

/// The Rust side of `toolvane.Tool`.
#[pyclass(name = "Tool", module = "toolvane._core", frozen)]
pub struct PyTool(pub Tool);

impl From<Tool> for PyTool {
    fn from(tool: Tool) -> Self {
        Self(tool)
    }
}

#[pymethods]
impl PyTool {
    #[getter]
    fn id(&self) -> String {
        self.0.id()
    }

    #[getter]
    fn server(&self) -> &str {
        self.0.server()
    }

    #[getter]
    fn name(&self) -> &str {
        &self.0.card().name
    }

    #[getter]
    fn kind(&self) -> &'static str {
        self.0.kind().as_str()
    }

    #[getter]
    fn operation_id(&self) -> Option<&str> {
        self.0.card().operation_id.as_deref()
    }

    #[getter]
    fn unhashed_names(&self) -> Vec<String> {
        self.0.unhashed_names()
    }

    #[getter]
    fn method(&self) -> Option<&str> {
        self.0.card().method.as_deref()
    }

    #[getter]
    fn path(&self) -> Option<&str> {
        self.0.card().path.as_deref()
    }

    #[getter]
    fn summary(&self) -> &str {
        &self.0.card().summary
    }

    #[getter]
    fn description(&self) -> String {
        self.0.description()
    }

    #[getter]
    fn tags(&self) -> &[String] {
        &self.0.card().tags
    }

    #[getter]
    fn deprecated(&self) -> bool {
        self.0.card().deprecated
    }

    #[getter]
    fn read_only(&self) -> bool {
        self.0.hints().read_only
    }

    #[getter]
    fn destructive(&self) -> bool {
        self.0.hints().destructive
    }

    #[getter]
    fn idempotent(&self) -> bool {
        self.0.hints().idempotent
    }

    #[getter]
    fn omitted(&self) -> Vec<(String, String, String)> {
        self.0.omitted().into_iter().map(|left| (left.group, left.name, left.reason)).collect()
    }

    fn as_function(&self) -> Self {
        Self(self.0.as_function())
    }

    fn reveals_secrets(&self, py: Python<'_>) -> PyResult<bool> {
        stack::detach(py, || self.0.reveals_secrets()).map_err(errors::tool)
    }

    fn is_same(&self, py: Python<'_>, other: &PyTool) -> PyResult<bool> {
        stack::detach(py, || self.0.is_same(&other.0)).map_err(errors::tool)
    }

    fn input_schema<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        objects::dict(py, &stack::detach(py, || self.0.input_schema()).map_err(errors::tool)?)
    }

    fn output_schema<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyDict>>> {
        let schema = stack::detach(py, || self.0.output_schema()).map_err(errors::tool)?;
        schema.map(|schema| objects::dict(py, &schema)).transpose()
    }

    fn validate(&self, py: Python<'_>, arguments: &Bound<'_, PyAny>) -> PyResult<Vec<Py<PyAny>>> {
        let arguments = objects::json(arguments)?;
        errors::problems(
            py,
            &stack::detach(py, || self.0.validate(&arguments)).map_err(errors::tool)?,
        )
    }

    /// Returns the repaired arguments, unless something is still wrong with them.
    fn repair<'py>(&self, arguments: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let (py, mut arguments) = (arguments.py(), objects::json(arguments)?);
        match &*stack::detach(py, || self.0.repair(&mut arguments)).map_err(errors::tool)? {
            [] => objects::value(py, &arguments),
            problems => Err(errors::arguments(problems)),
        }
    }

    /// The code, pointer and message of each keyword that is not enforced.
    fn dropped(&self, py: Python<'_>) -> PyResult<Vec<(&'static str, String, String)>> {
        let dropped = stack::detach(py, || self.0.dropped()).map_err(errors::tool)?;
        Ok(dropped.into_iter().map(|it| (it.code, it.pointer, it.message)).collect())
    }

    fn definition<'py>(
        &self,
        py: Python<'py>,
        dialect: &str,
        strict: bool,
        budget: usize,
    ) -> PyResult<Bound<'py, PyDict>> {
        let definition =
            stack::detach(py, || self.0.definition(Dialect::new(dialect, strict)?, budget));
        objects::dict(py, &definition.map_err(errors::tool)?)
    }

    fn unfold<'py>(
        &self,
        py: Python<'py>,
        pointer: &str,
        budget: usize,
    ) -> PyResult<Bound<'py, PyDict>> {
        objects::dict(
            py,
            &stack::detach(py, || self.0.unfold(pointer, budget)).map_err(errors::tool)?,
        )
    }

    /// The name, the schema and whether it is required, for each property at `path`.
    fn parameters<'py>(
        &self,
        py: Python<'py>,
        path: Vec<String>,
    ) -> PyResult<Vec<(String, Bound<'py, PyDict>, bool)>> {
        let found = stack::detach(py, || self.0.parameters(&path)).map_err(errors::tool)?;
        found
            .into_iter()
            .map(|it| Ok((it.name, objects::dict(py, &it.schema)?, it.required)))
            .collect()
    }
}

/// Adds the class to `_core`.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(matching_text, module)?)?;
    module.add_class::<PyTool>()
}

#[pyfunction]
fn matching_text(py: Python<'_>, pattern: &str, length: usize) -> Option<String> {
    stack::detach(py, || toolvane_tools::matching_text(pattern, length))
}
