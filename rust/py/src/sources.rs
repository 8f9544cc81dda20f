//! Sources as Python gives them.

use std::io;
use std::path::{self, PathBuf};
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use toolvane_ingest::{Fetch, Format, MAX_FILE_BYTES, RefScope, Source};

use crate::threads;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(redact_url, module)?)?;
    module.add_function(wrap_pyfunction!(redact_urls, module)?)?;
    module.add_function(wrap_pyfunction!(format_of, module)?)?;
    module.add("MAX_FILE_BYTES", MAX_FILE_BYTES)
}

#[pyfunction]
fn redact_url(url: &str) -> String {
    toolvane_catalog::redact_url(url)
}

#[pyfunction]
fn redact_urls(text: &str) -> String {
    toolvane_catalog::redact_urls(text)
}

/// The name of the format that `content` has, if any.
#[pyfunction]
fn format_of(py: Python<'_>, content: PyBackedBytes) -> PyResult<Option<String>> {
    let format = threads::run(py, Some(1), None, move |_| Format::of(&content))?;
    Ok(serde_json::json!(format).as_str().map(str::to_owned))
}

/// A `toolvane.sources.source.Prepared`.
#[derive(FromPyObject)]
pub struct PySource {
    name: Option<String>,
    path: PathBuf,
    content: Option<PyBackedBytes>,
    root: Option<PathBuf>,
    fetch: Option<Py<PyAny>>,
}

impl PySource {
    pub fn resolve(sources: Vec<Self>, absolute: bool) -> io::Result<Vec<Source>> {
        let resolve = |source: Self| {
            let mut source = Source::from(source);
            if absolute && source.content.is_none() {
                source.path = path::absolute(source.path)?;
                source.scope.root = source.scope.root.map(path::absolute).transpose()?;
            }
            Ok(source)
        };
        sources.into_iter().map(resolve).collect()
    }
}

impl From<PySource> for Source {
    fn from(PySource { name, path, content, root, fetch }: PySource) -> Self {
        let scope = RefScope { root, fetch: fetch.map(fetcher) };
        Self { name, path, content: content.map(|content| (*content).into()), scope }
    }
}

fn fetcher(download: Py<PyAny>) -> Fetch {
    Arc::new(move |url: &str| {
        let fetched = Python::try_attach(|py| {
            let content = download.call1(py, (url,)).and_then(|it| it.extract::<Vec<u8>>(py));
            content.map_err(|error| error.value(py).to_string())
        });
        fetched.unwrap_or_else(|| Err("Python is shutting down".into()))
    })
}
