//! Rust errors as the exceptions of `toolvane.errors`, one function for each error type.

use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::import_exception;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use toolvane_tools::Problem;

import_exception!(toolvane.errors, ToolvaneError);
import_exception!(toolvane.errors, UsageError);
import_exception!(toolvane.errors, SourceError);
import_exception!(toolvane.errors, SpecError);
import_exception!(toolvane.errors, OutputError);
import_exception!(toolvane.errors, CatalogError);
import_exception!(toolvane.errors, ClusterError);
import_exception!(toolvane.errors, UnknownToolError);
import_exception!(toolvane.errors, ModelError);
import_exception!(toolvane.errors, ArgumentsError);
import_exception!(toolvane.errors, LimitError);

/// The exception for a document that was refused whole.
pub fn spec(error: toolvane_spec::Error) -> PyErr {
    SpecError::new_err(error.to_string())
}

/// The exception for a failure to find sources or to write results.
pub fn ingest(error: toolvane_ingest::Error) -> PyErr {
    use toolvane_ingest::Error::*;
    let message = error.to_string();
    match error {
        Io { .. } | MissingSource(_) | EmptySource(_) | SameServer { .. } | Unreadable { .. } => {
            SourceError::new_err(message)
        }
        Invalid { .. } => SpecError::new_err(message),
        SeveralFiles(_) | DifferentKinds(_) => UsageError::new_err(message),
        WouldOverwrite(_) => with_code(OutputError::new_err(message), "would_overwrite"),
        Output { .. } => OutputError::new_err(message),
        Worker(_) => ClusterError::new_err(message),
        Interrupted => PyKeyboardInterrupt::new_err(()),
    }
}

/// The exception for a failure to use a catalog.
pub fn catalog(error: toolvane_catalog::Error) -> PyErr {
    use toolvane_catalog::Error::*;
    let message = error.to_string();
    match error {
        Ingest(error) => ingest(error),
        NoCatalog(_) => with_code(CatalogError::new_err(message), "no_catalog"),
        NoSpecLeft(_) => SourceError::new_err(message),
        UnknownTool { .. } | UnknownServer { .. } => UnknownToolError::new_err(message),
        BadRequest(_) => UsageError::new_err(message),
        Embedder(cause) => cause.downcast().map_or_else(|_| ModelError::new_err(message), |it| *it),
        _ => CatalogError::new_err(message),
    }
}

/// Marks `error` with its cause, for which the command line has advice in its own terms.
fn with_code(error: PyErr, code: &str) -> PyErr {
    Python::attach(|py| error.value(py).setattr("_code", code)).err().unwrap_or(error)
}

/// A failure to derive a tool's schema or definition.
pub fn tool(error: toolvane_tools::Error) -> PyErr {
    match error {
        toolvane_tools::Error::Storage(_) => CatalogError::new_err(error.to_string()),
        toolvane_tools::Error::Arguments(found) => arguments(&found),
        toolvane_tools::Error::Schema(_) | toolvane_tools::Error::Unsendable(_) => {
            SpecError::new_err(error.to_string())
        }
        toolvane_tools::Error::Usage(message) => UsageError::new_err(message),
        toolvane_tools::Error::Limit(message) => LimitError::new_err(message),
    }
}

/// The exception for arguments that have these problems.
pub fn arguments(found: &[Problem]) -> PyErr {
    Python::attach(|py| problems(py, found).map_or_else(|error| error, ArgumentsError::new_err))
}

/// Each problem as a `toolvane.Problem`.
pub fn problems(py: Python<'_>, found: &[Problem]) -> PyResult<Vec<Py<PyAny>>> {
    if found.is_empty() {
        return Ok(Vec::new());
    }
    let class = py.import("toolvane.problems")?.getattr("Problem")?;
    let make = |problem: &Problem| {
        let fields = PyDict::new(py);
        fields.set_item("severity", "error")?;
        fields.set_item("code", problem.code)?;
        fields.set_item("message", &problem.message)?;
        fields.set_item("pointer", &problem.pointer)?;
        fields.set_item("expected", &problem.expected)?;
        fields.set_item("found", &problem.found)?;
        fields.set_item("suggestion", &problem.suggestion)?;
        Ok(class.call((), Some(&fields))?.unbind())
    };
    found.iter().map(make).collect()
}

/// The exception for going on with a job that has finished or was closed.
pub fn ended() -> PyErr {
    UsageError::new_err("the job has ended")
}
