//! Validating specs. Problems cross as JSON.

use std::path::PathBuf;

use pyo3::prelude::*;
use toolvane_ingest::validate::validate_all;
use toolvane_spec::Version;

use crate::catalog::to_json;
use crate::sources::PySource;
use crate::{errors, threads};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(validate, module)?)?;
    module.add_function(wrap_pyfunction!(fields, module)?)
}

/// Returns each spec's file and its problems.
#[pyfunction]
fn validate(
    py: Python<'_>,
    sources: Vec<PySource>,
    threads: Option<isize>,
    progress: Option<Bound<'_, PyAny>>,
) -> PyResult<Vec<(PathBuf, Vec<u8>)>> {
    let sources = PySource::resolve(sources, false)?;
    threads::run(py, threads, progress.as_ref(), move |progress| {
        let done = validate_all(&sources, progress)?;
        Ok(done.into_iter().map(|each| (each.source, to_json(each.problems))).collect())
    })?
    .map_err(errors::ingest)
}

/// Returns the grammar of the version that `document` declares.
#[pyfunction]
fn fields(document: &[u8]) -> PyResult<Vec<u8>> {
    let version = crate::contents::parse(document).and_then(|document| Version::of(&document));
    Ok(to_json(toolvane_spec::fields(version.map_err(errors::spec)?)))
}
