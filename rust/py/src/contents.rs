//! Finding the operations and schemas of a document. They cross as JSON Pointers.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use toolvane_spec::json::Json;
use toolvane_spec::{Error, contents, read};

use crate::{errors, threads};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(find_operations, module)?)?;
    module.add_function(wrap_pyfunction!(find_schemas, module)?)
}

/// An operation's pointer, method and path, and whether it is in `paths`.
#[derive(IntoPyObject)]
struct Operation(String, String, String, bool);

#[pyfunction]
fn find_operations(py: Python<'_>, document: PyBackedBytes) -> PyResult<Vec<Operation>> {
    let found = threads::run(py, None, None, move |_| contents::operations(&parse(&document)?))?;
    let found = found.map_err(errors::spec)?.into_iter();
    Ok(found.map(|it| Operation(it.pointer, it.method, it.path, it.is_served)).collect())
}

#[pyfunction]
fn find_schemas(py: Python<'_>, document: PyBackedBytes) -> PyResult<Vec<String>> {
    threads::run(py, None, None, move |_| contents::schemas(&parse(&document)?))?
        .map_err(errors::spec)
}

pub fn parse(document: &[u8]) -> Result<Json, Error> {
    Ok(read::parse(&read::decode(document)?)?.value)
}
