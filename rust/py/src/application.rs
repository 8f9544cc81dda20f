//! The tools of one source, without a catalog.

use pyo3::prelude::*;
use pyo3::types::PyString;
use toolvane_ingest::Source;
use toolvane_ingest::load::Application;

use crate::sources::PySource;
use crate::tool::PyTool;
use crate::{errors, threads};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(application, module)?)?;
    module.add_function(wrap_pyfunction!(nearest, module)?)
}

/// The source, pointer and reason of something that did not become a tool.
type Skipped = (String, Option<String>, String);

#[pyfunction]
fn application(
    py: Python<'_>,
    source: PySource,
    server: Option<String>,
) -> PyResult<(Vec<PyTool>, Vec<Skipped>)> {
    let mut source = Source::from(source);
    source.name = server.or(source.name);
    threads::run(py, None, None, move |progress| {
        let Application { tools, skipped, .. } = Application::load(&source, progress)?;
        let skipped = skipped.into_iter().map(|it| (it.source, it.pointer, it.reason));
        Ok((tools.into_iter().map(PyTool::from).collect(), skipped.collect()))
    })?
    .map_err(errors::ingest)
}

/// Suggests one of `known` in place of `given`, which a model may have filled with anything.
#[pyfunction]
fn nearest(given: &Bound<'_, PyString>, known: Vec<String>) -> Option<String> {
    toolvane_spec::suggest::nearest(&given.to_string_lossy(), known.iter().map(String::as_str))
        .map(str::to_owned)
}
