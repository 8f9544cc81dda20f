//! Converting specs, in memory and from folder to folder. Documents and notes cross as JSON.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use toolvane_catalog::batch::{self, Conversion};
use toolvane_catalog::sources::{Source, SourceFile};
use toolvane_spec::{Note, Options};

use crate::errors::{self, SourceError, SpecError};
use crate::threads;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(convert, module)?)?;
    module.add_function(wrap_pyfunction!(convert_all, module)?)
}

/// A spec's bytes, or the file that holds them.
#[derive(FromPyObject)]
enum Input {
    Bytes(PyBackedBytes),
    File(PathBuf),
}

/// Returns the emended document and its notes.
#[pyfunction]
fn convert(py: Python<'_>, source: Input, force_one_of: bool) -> PyResult<(Vec<u8>, Vec<u8>)> {
    let emend = move |source: &[u8]| {
        let document = toolvane_spec::convert(source, Options { force_one_of })?;
        let mut json = Vec::with_capacity(source.len());
        document.root.write(&mut json);
        Ok((json, to_json(&document.notes)))
    };
    threads::run(py, None, None, move |_| match source {
        Input::Bytes(bytes) => emend(&bytes).map_err(errors::spec),
        Input::File(path) => {
            let named = |cause: &dyn Display| format!("{}: {cause}", path.display());
            let size = path.metadata().map_or(0, |metadata| metadata.len());
            let file = SourceFile {
                server: String::new(),
                path: path.clone(),
                bytes: size,
                content: None,
            };
            let bytes = file.read().map_err(|error| SourceError::new_err(named(&error)))?;
            emend(&bytes).map_err(|error| SpecError::new_err(named(&error)))
        }
    })?
}

/// One file's source, output, error, distinct repair codes and notes.
#[derive(IntoPyObject)]
struct Report(PathBuf, Option<PathBuf>, Option<String>, Vec<&'static str>, Vec<u8>);

#[pyfunction]
fn convert_all(
    py: Python<'_>,
    sources: Vec<PathBuf>,
    out: PathBuf,
    force_one_of: bool,
    threads: Option<isize>,
    progress: Option<Bound<'_, PyAny>>,
) -> PyResult<Vec<Report>> {
    let sources: Vec<_> = sources.iter().map(Source::parse).collect();
    threads::run(py, threads, progress.as_ref(), move |progress| {
        let done = batch::convert_all(&sources, &out, Options { force_one_of }, progress)?;
        Ok(done.into_iter().map(Report::from).collect())
    })?
    .map_err(errors::catalog)
}

impl From<Conversion> for Report {
    fn from(Conversion { source, outcome }: Conversion) -> Self {
        match outcome {
            Ok(written) => {
                let repairs = written.notes.iter().filter(|note| note.code.is_repair());
                let codes: BTreeSet<_> = repairs.map(|note| note.code.as_str()).collect();
                let notes = to_json(&written.notes);
                Self(source, Some(written.path), None, Vec::from_iter(codes), notes)
            }
            Err(cause) => Self(source, None, Some(cause), Vec::new(), to_json(&[])),
        }
    }
}

fn to_json(notes: &[Note]) -> Vec<u8> {
    serde_json::to_vec(notes).expect("notes hold only strings")
}
