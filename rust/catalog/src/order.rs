//! Shares of a job as bytes, for whatever carries them to other machines and back.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::sources::SourceFile;
use crate::store::sections::to_json;
use crate::{Error, Result};

const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// A share's bytes, and the size of its files.
pub type Order = (Vec<u8>, u64);

#[derive(Serialize, Deserialize)]
struct Envelope<W> {
    release: String,
    work: W,
}

/// Whether another machine can read `file` as this one would.
pub(crate) fn travels(file: &SourceFile) -> bool {
    file.content.is_none()
        && file.reach.fetch.is_none()
        && file.path.is_absolute()
        && file.path.to_str().is_some()
}

pub(crate) fn write(work: &impl Serialize, files: &[SourceFile]) -> Order {
    let envelope = Envelope { release: RELEASE.to_owned(), work };
    (to_json(&envelope), files.iter().map(|file| file.bytes).sum())
}

/// The work in `order`, if this machine can do it.
pub(crate) fn read<W: DeserializeOwned>(order: &[u8], files: fn(&W) -> &[SourceFile]) -> Result<W> {
    let Envelope::<serde::de::IgnoredAny> { release, .. } = decode(order)?;
    if release != RELEASE {
        return Err(Error::Worker(format!("it has toolvane {RELEASE}, not {release}")));
    }
    let Envelope { work, .. } = decode(order)?;
    // Otherwise a worker without the shared folder would report all its specs as unreadable.
    match files(&work) {
        all @ [first, ..] if !all.iter().any(|file| file.path.exists()) => Err(Error::Worker(
            format!("it cannot see {}; all need the same source paths", first.path.display()),
        )),
        _ => Ok(work),
    }
}

pub(crate) fn decode<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    serde_json::from_slice(json).map_err(|error| Error::Worker(error.to_string()))
}

pub(crate) fn unanswered(file: &SourceFile) -> Error {
    Error::Worker(format!("no result came for {}", file.path.display()))
}
