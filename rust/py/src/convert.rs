//! Converting specs, in memory and from folder to folder. Documents and notes cross as JSON.

use std::collections::BTreeSet;
use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use rayon::prelude::*;
use toolvane_ingest::Source;
use toolvane_ingest::convert::{Batch, Conversion, ConvertOptions, convert_one};
use toolvane_ingest::task::Task;
use toolvane_spec::read::Syntax;
use toolvane_spec::{Document, DowngradeTarget, Options, yaml};

use crate::catalog::to_json;
use crate::errors::{self, UsageError};
use crate::sources::PySource;
use crate::threads;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(convert, module)?)?;
    module.add_function(wrap_pyfunction!(downgrade, module)?)?;
    module.add_function(wrap_pyfunction!(dump, module)?)?;
    module.add_function(wrap_pyfunction!(run_convert_task, module)?)?;
    module.add_class::<PyBatch>()
}

/// A document and its notes.
type Converted = (Vec<u8>, Vec<u8>);

fn serialise(document: Document, capacity: usize) -> Converted {
    let mut json = Vec::with_capacity(capacity);
    document.root.write(&mut json);
    (json, to_json(document.notes))
}

/// Also returns the files that the spec pulled in.
#[pyfunction]
fn convert(
    py: Python<'_>,
    source: PySource,
    force_one_of: bool,
) -> PyResult<(Converted, Vec<String>)> {
    let source = Source::from(source);
    threads::run(py, None, None, move |progress| {
        let converted = convert_one(&source, Options { force_one_of }, progress)?;
        Ok((serialise(converted.document, converted.source_bytes), converted.files))
    })?
    .map_err(errors::ingest)
}

/// The notes are those of the downgrade alone.
#[pyfunction]
fn downgrade(py: Python<'_>, json: PyBackedBytes, version: &str) -> PyResult<Converted> {
    let Some(target) = downgrade_target(version)? else {
        return Err(UsageError::new_err("a document can be downgraded to \"3.0\" or \"2.0\""));
    };
    threads::run(py, None, None, move |_| {
        let emended = toolvane_spec::convert(&json, Options::default())?;
        Ok(serialise(toolvane_spec::downgrade(emended.root, target)?, json.len()))
    })?
    .map_err(errors::spec)
}

#[pyfunction]
fn dump(py: Python<'_>, json: PyBackedBytes, format: &str) -> PyResult<Vec<u8>> {
    let syntax = syntax(format)?;
    threads::run(py, None, None, move |_| {
        let mut text = Vec::with_capacity(json.len());
        let root = toolvane_spec::json::parse(&json).map_err(toolvane_spec::Error::Syntax)?;
        match (syntax, root.as_object()) {
            (Syntax::Yaml, Some(root)) => yaml::write(root, &mut text),
            _ => {
                root.write_indented(0, &mut text);
                text.push(b'\n');
            }
        }
        Ok(text)
    })?
    .map_err(errors::spec)
}

fn syntax(format: &str) -> PyResult<Syntax> {
    match format {
        "json" => Ok(Syntax::Json),
        "yaml" => Ok(Syntax::Yaml),
        _ => Err(UsageError::new_err(format!("the format is json or yaml, not {format:?}"))),
    }
}

fn downgrade_target(version: &str) -> PyResult<Option<DowngradeTarget>> {
    match version {
        "3.1" => Ok(None),
        "3.0" => Ok(Some(DowngradeTarget::V3_0)),
        "2.0" => Ok(Some(DowngradeTarget::V2_0)),
        _ => Err(UsageError::new_err(format!(
            "cannot write version {version:?}: choose 3.1, 3.0 or 2.0"
        ))),
    }
}

/// The keyword arguments of `convert_all` that say what to write.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct BatchArguments {
    to: String,
    format: Option<String>,
    force_one_of: bool,
    overwrite: bool,
}

/// One file's source, output, error, distinct repair codes, the files that it pulled in, and notes.
#[derive(IntoPyObject)]
struct Report(PathBuf, Option<PathBuf>, Option<String>, Vec<&'static str>, Vec<String>, Vec<u8>);

#[pyclass(name = "Batch", module = "toolvane._core")]
struct PyBatch(Option<Batch>);

#[pymethods]
impl PyBatch {
    /// Workers need `absolute` paths, since they do not share our working folder.
    #[new]
    fn new(
        py: Python<'_>,
        sources: Vec<PySource>,
        out: PathBuf,
        arguments: BatchArguments,
        absolute: bool,
    ) -> PyResult<Self> {
        let BatchArguments { to, format, force_one_of, overwrite } = arguments;
        let syntax = format.as_deref().map(syntax).transpose()?;
        let options = ConvertOptions {
            emend: Options { force_one_of },
            downgrade_to: downgrade_target(&to)?,
            syntax,
            overwrite,
        };
        let sources = PySource::resolve(sources, absolute)?;
        let out = if absolute { std::path::absolute(out)? } else { out };
        let batch = threads::run(py, Some(1), None, move |_| Batch::begin(&sources, out, options))?;
        Ok(Self(Some(batch.map_err(errors::ingest)?)))
    }

    fn tasks(&self, py: Python<'_>, count: usize) -> PyResult<Vec<Task>> {
        let batch = self.0.as_ref().ok_or_else(errors::ended)?;
        Ok(py.detach(|| batch.tasks(count)))
    }

    fn accept(&mut self, py: Python<'_>, reply: &[u8]) -> PyResult<()> {
        let batch = self.0.as_mut().ok_or_else(errors::ended)?;
        py.detach(|| batch.accept(reply)).map_err(errors::ingest)
    }

    fn finish(
        &mut self,
        py: Python<'_>,
        threads: Option<isize>,
        progress: Option<Bound<'_, PyAny>>,
    ) -> PyResult<Vec<Report>> {
        let batch = self.0.take().ok_or_else(errors::ended)?;
        threads::run(py, threads, progress.as_ref(), move |progress| {
            Ok(batch.finish(progress)?.into_par_iter().map(Report::from).collect())
        })?
        .map_err(errors::ingest)
    }
}

#[pyfunction]
fn run_convert_task(py: Python<'_>, task: PyBackedBytes, threads: isize) -> PyResult<Vec<u8>> {
    threads::run(py, Some(threads), None, move |progress| {
        toolvane_ingest::convert::run_task(&task, progress)
    })?
    .map_err(errors::ingest)
}

impl From<Conversion> for Report {
    fn from(Conversion { source, outcome }: Conversion) -> Self {
        let (path, error, files, notes) = match outcome {
            Ok(written) => (Some(written.path), None, written.files, written.notes),
            Err(cause) => (None, Some(cause), Vec::new(), Vec::new()),
        };
        let repairs = notes.iter().filter(|note| note.code.is_repair());
        let codes: BTreeSet<_> = repairs.map(|note| note.code.as_str()).collect();
        Self(source, path, error, Vec::from_iter(codes), files, to_json(notes))
    }
}
