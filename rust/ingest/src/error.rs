//! What can stop a job over many sources.

use std::io;
use std::path::{Path, PathBuf};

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
    #[error("{}these are several files: convert them into a folder", prefix(.0))]
    SeveralFiles(PathBuf),
    #[error("{}{reason}", prefix(path))]
    Unreadable { path: PathBuf, reason: String },
    #[error("{}{reason}", prefix(path))]
    Invalid { path: PathBuf, reason: String },
    #[error("cannot write {}: that would overwrite an input", .0.display())]
    WouldOverwrite(PathBuf),
    #[error("cannot write {}: {reason}", path.display())]
    Output { path: PathBuf, reason: String },
    #[error("{0}: compare two of one kind")]
    DifferentKinds(String),
    #[error("a worker cannot do its part: {0}")]
    Worker(String),
    #[error("interrupted")]
    Interrupted,
}

/// Content that was given as bytes has no path to name.
fn prefix(path: &Path) -> String {
    if path.as_os_str().is_empty() { String::new() } else { format!("{}: ", path.display()) }
}
