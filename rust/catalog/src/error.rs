//! What can go wrong while a catalog is built or read.

use std::io;
use std::path::{Path, PathBuf};

/// The result of catalog work.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure of the whole job. One bad spec among many is reported instead.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what its variant means")]
pub enum Error {
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error(transparent)]
    Ingest(#[from] toolvane_ingest::Error),
    #[error("{}: no usable spec is left there, so nothing was changed", .0.display())]
    NoSpecLeft(PathBuf),
    #[error("there is no catalog at {}", .0.display())]
    NoCatalog(PathBuf),
    #[error("{} exists and is not a catalog; choose a new or empty folder", .0.display())]
    NotACatalog(PathBuf),
    #[error("{} has catalog format {format}, which needs a newer toolvane", path.display())]
    NewerFormat { path: PathBuf, format: u32 },
    #[error("{} is damaged: {reason}", path.display())]
    Damaged { path: PathBuf, reason: String },
    #[error("{} was indexed by another version of toolvane", .0.display())]
    Outdated(PathBuf),
    #[error("{} is being written by {holder}", path.display())]
    Locked { path: PathBuf, holder: String },
    #[error(
        "{} and {} have different content for the server {server:?}; remove it from one of them",
        first.display(),
        second.display()
    )]
    Conflict { server: String, first: PathBuf, second: PathBuf },
    #[error("the vector graph failed: {0}")]
    Graph(String),
    #[error("the catalog has no tool {id:?}{}", did_you_mean(nearest))]
    UnknownTool { id: String, nearest: Vec<String> },
    #[error("the catalog has no server {0:?}")]
    UnknownServer(String),
    #[error("{0}")]
    BadRequest(String),
    #[error("{0}")]
    Embedder(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    pub(crate) fn dimensions(given: usize, needed: usize) -> Self {
        let reason = format!("the embedder gave {given} dimensions, but the catalog has {needed}");
        Self::Embedder(reason.into())
    }

    pub(crate) fn damaged(path: &Path, reason: impl ToString) -> Self {
        Self::Damaged { path: path.to_owned(), reason: reason.to_string() }
    }
}

/// Names the file that an I/O error is about.
pub(crate) trait AtPath<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> AtPath<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|source| Error::Io { path: path.to_owned(), source })
    }
}

fn did_you_mean(ids: &[String]) -> String {
    if ids.is_empty() { String::new() } else { format!("; did you mean {}?", ids.join(" or ")) }
}
