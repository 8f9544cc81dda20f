//! Tasks: the partitions of a job, serialized so that a cluster can run them on other machines.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::source::SourceFile;
use crate::{Error, Result};

const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// A serialized task, and the total size of its files.
pub type Task = (Vec<u8>, u64);

#[derive(Serialize, Deserialize)]
struct Envelope<W> {
    release: String,
    work: W,
}

/// Whether another machine can read `file` as this one would.
pub fn is_distributable(file: &SourceFile) -> bool {
    file.content.is_none()
        && file.failure.is_none()
        && file.scope.fetch.is_none()
        && file.path.is_absolute()
        && file.path.to_str().is_some()
}

/// Serializes `work`, which is about `files`.
pub fn write(work: &impl Serialize, files: &[SourceFile]) -> Task {
    let envelope = Envelope { release: RELEASE.to_owned(), work };
    (encode(&envelope), files.iter().map(|file| file.bytes).sum())
}

/// The work in `task`, if this machine can do it.
pub fn read<W: DeserializeOwned>(task: &[u8], files: fn(&W) -> &[SourceFile]) -> Result<W> {
    let Envelope::<serde::de::IgnoredAny> { release, .. } = decode(task)?;
    if release != RELEASE {
        return Err(Error::Worker(format!("it has toolvane {RELEASE}, not {release}")));
    }
    let Envelope { work, .. } = decode(task)?;
    // Otherwise a worker without the shared folder would report all its specs as unreadable.
    match files(&work) {
        all @ [first, ..] if !all.iter().any(|file| file.path.exists()) => Err(Error::Worker(
            format!("it cannot see {}; all need the same source paths", first.path.display()),
        )),
        _ => Ok(work),
    }
}

/// Serializes a task or a worker's reply.
pub fn encode(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("tasks and replies have string keys and UTF-8 paths")
}

/// Reads what [`encode`] wrote.
pub fn decode<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    serde_json::from_slice(json).map_err(|error| Error::Worker(error.to_string()))
}

/// The error for a file that was sent to a worker and is not in any reply.
pub fn missing_result(file: &SourceFile) -> Error {
    Error::Worker(format!("no result came for {}", file.path.display()))
}
