//! Sources as Python gives them.

use std::collections::HashMap;
use std::io;
use std::path::{self, PathBuf};
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use toolvane_ingest::{Exclusions, Fetch, Format, MAX_FILE_BYTES, RefScope, Source};
use toolvane_spec::overlay::Overlay;

use crate::{errors, threads};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(redact_url, module)?)?;
    module.add_function(wrap_pyfunction!(redact_urls, module)?)?;
    module.add_function(wrap_pyfunction!(format_of, module)?)?;
    module.add_class::<PyOverlay>()?;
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

/// An overlay that has been read and checked.
#[pyclass(name = "Overlay", module = "toolvane._core", frozen)]
struct PyOverlay(Overlay);

#[pymethods]
impl PyOverlay {
    #[new]
    fn new(py: Python<'_>, name: String, content: PyBackedBytes) -> PyResult<Self> {
        let read = threads::run(py, Some(1), None, move |_| Overlay::read(&name, &content))?;
        read.map(Self).map_err(errors::spec)
    }
}

/// The content of a file in an archive, or why it was not unpacked.
#[derive(FromPyObject)]
enum Member {
    Content(PyBackedBytes),
    Refused(String),
}

/// A `toolvane.sources.source.Prepared`.
#[derive(FromPyObject)]
pub struct PySource {
    name: Option<String>,
    path: PathBuf,
    content: Option<PyBackedBytes>,
    root: Option<PathBuf>,
    fetch: Option<Py<PyAny>>,
    members: Option<HashMap<String, Member>>,
    failure: Option<String>,
    exclude: Vec<String>,
    overlays: Vec<(String, Py<PyOverlay>)>,
    listed_in: Option<String>,
    validator: Option<String>,
    not_modified: bool,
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
    fn from(source: PySource) -> Self {
        let unpacked = |(name, member): (String, Member)| match member {
            Member::Content(content) => (name, Ok(Arc::<[u8]>::from(&*content))),
            Member::Refused(reason) => (name, Err(reason)),
        };
        let archive = source.members.map(|it| Arc::new(it.into_iter().map(unpacked).collect()));
        let overlays = source.overlays.into_iter().map(|(ids, it)| (ids, it.get().0.clone()));
        Self {
            name: source.name,
            path: source.path,
            content: source.content.map(|content| (*content).into()),
            scope: RefScope { root: source.root, fetch: source.fetch.map(fetcher), archive },
            failure: source.failure,
            exclude: Exclusions::new(&source.exclude),
            overlays: overlays.collect(),
            list: source.listed_in,
            validator: source.validator,
            not_modified: source.not_modified,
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
