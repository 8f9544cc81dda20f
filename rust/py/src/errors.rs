//! Rust errors as the exceptions of `toolvane.errors`, one function for each error type.

use pyo3::import_exception;

import_exception!(toolvane.errors, ToolvaneError);
import_exception!(toolvane.errors, UsageError);
import_exception!(toolvane.errors, SourceError);
import_exception!(toolvane.errors, SpecError);
import_exception!(toolvane.errors, OutputError);
import_exception!(toolvane.errors, CatalogError);
import_exception!(toolvane.errors, UnknownToolError);
import_exception!(toolvane.errors, ModelError);
