//! What can stop a job over many sources.

use std::io;
use std::path::PathBuf;

/// The result of a whole job.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure of the whole job. One bad spec among many is reported instead.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what its variant means")]
pub enum Error {
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("{}: no such file or folder", .0.display())]
    MissingSource(PathBuf),
    #[error("{}: the folder holds no JSON or YAML file", .0.display())]
    EmptySource(PathBuf),
    #[error(
        "{} and {} would both have the server id {server:?}; name one of them with NAME=SOURCE, or \
         join them if they list one server's tools",
        first.display(),
        second.display()
    )]
    SameServer { server: String, first: PathBuf, second: PathBuf },
    #[error("cannot write {}: {reason}", path.display())]
    Output { path: PathBuf, reason: String },
    #[error("a worker cannot do its part: {0}")]
    Worker(String),
    #[error("interrupted")]
    Interrupted,
}
