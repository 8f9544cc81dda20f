//! The request plan, for `toolvane.Tool.request` and the executor.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use toolvane_tools::{Error, Request, RequestOptions};

use crate::tool::PyTool;
use crate::{errors, objects, stack};

type Parts = (String, String, Vec<(String, String)>, Option<Vec<u8>>, Vec<String>);

/// Validates the arguments, and returns the method, the URL, the headers, the body and what is left
/// out.
#[pyfunction]
fn request(
    py: Python<'_>,
    tool: &PyTool,
    arguments: &Bound<'_, PyAny>,
    base_url: Option<&str>,
    multi_segment: Vec<String>,
) -> PyResult<Parts> {
    let arguments = objects::json(arguments)?;
    let options = RequestOptions { base_url, multi_segment: &multi_segment };
    let planned = stack::detach(py, || match tool.0.validate(&arguments)? {
        problems if problems.is_empty() => tool.0.request(&arguments, options),
        problems => Err(Error::Arguments(problems)),
    });
    let Request { method, url, headers, body, left_out } = planned.map_err(errors::tool)?;
    Ok((method, url, headers, body, left_out))
}

/// The tool's `server`, its security `requirements`, and its API's security `schemes`.
#[pyfunction]
fn access<'py>(py: Python<'py>, tool: &PyTool) -> PyResult<Bound<'py, PyDict>> {
    objects::dict(py, &stack::detach(py, || tool.0.access()))
}

/// Adds the functions to `_core`.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(request, module)?)?;
    module.add_function(wrap_pyfunction!(access, module)?)
}
