//! Sources as Python gives them.

use std::io;
use std::path::{self, PathBuf};
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use toolvane_ingest::{Fetch, MAX_FILE_BYTES, RefScope, Source};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(redact_url, module)?)?;
    module.add_function(wrap_pyfunction!(redact_urls, module)?)?;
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

/// A `toolvane.sources.Prepared`.
#[derive(FromPyObject)]
pub struct PySource {
    place: Place,
    root: Option<PathBuf>,
    fetch: Option<Py<PyAny>>,
}

/// `PATH` or `NAME=PATH`, or a `toolvane.sources.Inline`.
#[derive(FromPyObject)]
enum Place {
    #[pyo3(annotation = "path")]
    Path(PathBuf),
    Inline {
        name: String,
        origin: PathBuf,
        content: PyBackedBytes,
    },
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
    fn from(PySource { place, root, fetch }: PySource) -> Self {
        let scope = RefScope { root, fetch: fetch.map(fetcher) };
        match place {
            Place::Path(argument) => Self { scope, ..Self::parse(argument) },
            Place::Inline { name, origin, content } => {
                let name = Some(name).filter(|name| !name.is_empty());
                Self { name, path: origin, content: Some((*content).into()), scope }
            }
        }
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
