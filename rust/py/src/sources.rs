//! Sources as Python gives them.

use std::io;
use std::path::{self, PathBuf};

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use toolvane_catalog::sources::Source;

/// `PATH` or `NAME=PATH`, or a `toolvane.sources.Inline`.
#[derive(FromPyObject)]
pub enum PySource {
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
        let resolve = |source| match source {
            Self::Inline { name, origin, content } => {
                Ok(Source { name: Some(name), path: origin, content: Some((*content).into()) })
            }
            Self::Path(argument) => {
                let source = Source::parse(argument);
                let path = if absolute { path::absolute(source.path)? } else { source.path };
                Ok(Source { path, ..source })
            }
        };
        sources.into_iter().map(resolve).collect()
    }
}
