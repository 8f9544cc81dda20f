//! Data out: a catalog as JSON Lines or vectors, and tools as bytes for pickling.

use std::sync::Arc;

use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use toolvane_tools::{Dialect, Export};

use crate::catalog::PySnapshot;
use crate::tool::PyTool;
use crate::{errors, objects, stack, threads};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(tool_dict, module)?)?;
    module.add_function(wrap_pyfunction!(export_lines, module)?)?;
    module.add_function(wrap_pyfunction!(tool_vectors, module)?)?;
    module.add_function(wrap_pyfunction!(serialize_tools, module)?)?;
    module.add_function(wrap_pyfunction!(deserialize_tools, module)?)
}

#[pyfunction]
fn tool_dict<'py>(py: Python<'py>, tool: &PyTool) -> PyResult<Bound<'py, PyDict>> {
    objects::dict(py, &stack::detach(py, || tool.0.to_object()).map_err(errors::tool)?)
}

/// Returns the lines, why any tool has none, and how many are folded.
#[pyfunction]
fn export_lines(
    py: Python<'_>,
    snapshot: &PySnapshot,
    first: usize,
    count: usize,
    dialect: Option<(String, bool)>,
    budget: usize,
) -> PyResult<(Vec<u8>, Vec<String>, usize)> {
    let dialect = dialect.map(|(name, strict)| Dialect::new(&name, strict));
    let export = Export { dialect: dialect.transpose().map_err(errors::tool)?, budget };
    let snapshot = Arc::clone(&snapshot.0);
    threads::run(py, None, None, move |_| snapshot.export(first, count, export))?
        .map(|lines| (lines.bytes, lines.failures, lines.folded))
        .map_err(errors::catalog)
}

#[pyfunction]
fn tool_vectors<'py>(
    py: Python<'py>,
    snapshot: &PySnapshot,
) -> PyResult<(Vec<String>, Bound<'py, PyArray1<f32>>)> {
    let snapshot = Arc::clone(&snapshot.0);
    let (ids, values) =
        threads::run(py, None, None, move |_| snapshot.vectors())?.map_err(errors::catalog)?;
    Ok((ids, PyArray1::from_vec(py, values)))
}

#[pyfunction]
fn serialize_tools(py: Python<'_>, tools: Vec<Bound<'_, PyTool>>) -> PyResult<Vec<u8>> {
    let tools: Vec<_> = tools.iter().map(|tool| &tool.get().0).collect();
    stack::detach(py, || toolvane_tools::serialize(&tools)).map_err(errors::tool)
}

#[pyfunction]
fn deserialize_tools(py: Python<'_>, content: &[u8]) -> PyResult<Vec<PyTool>> {
    let tools = stack::detach(py, || toolvane_tools::deserialize(content)).map_err(errors::tool)?;
    Ok(tools.into_iter().map(PyTool::from).collect())
}
