//! The loop over files that every job shares: read each one, process it, and classify the result.

use serde::{Deserialize, Serialize};

use crate::parts::Parts;
use crate::schedule::map_files;
use crate::source::{RefLoader, Reference, SourceFile};
use crate::{Error, Progress, Result};

/// What became of one file. `F` describes content that was refused.
#[derive(Serialize, Deserialize)]
pub enum Outcome<T, F = String> {
    /// The job's result, and the other files that it depends on.
    Done(T, Vec<Reference>),
    /// The file could not be read.
    Unreadable(String),
    /// It is well-formed but no spec. That is a failure, unless it is a part of another spec.
    Unversioned(F),
    /// Its content cannot be used.
    Invalid(F),
}

impl<T, F> Outcome<T, F> {
    /// The outcome for content that was refused with `error`.
    pub fn refused(error: &toolvane_spec::Error, failure: F) -> Self {
        match error {
            toolvane_spec::Error::Unversioned(_) => Self::Unversioned(failure),
            _ => Self::Invalid(failure),
        }
    }

    /// Whether the file failed, whatever the other files turn out to be.
    pub fn has_failed(&self) -> bool {
        matches!(self, Self::Unreadable(_) | Self::Invalid(_))
    }
}

impl<T> Outcome<T> {
    /// The outcome of `result`, for which `loader` read the other files.
    pub(crate) fn of(result: Result<T, toolvane_spec::Error>, loader: &RefLoader<'_>) -> Self {
        match result {
            Ok(value) => Self::Done(value, loader.references()),
            Err(error) => Self::refused(&error, error.to_string()),
        }
    }

    /// The result, or the reason why there is none, for a report on many files.
    pub(crate) fn into_result(self) -> Result<T, String> {
        match self {
            Self::Done(value, _) => Ok(value),
            Self::Unreadable(why) | Self::Unversioned(why) | Self::Invalid(why) => Err(why),
        }
    }

    /// The result for a `file` that was named by itself, whose failure is the job's.
    pub(crate) fn required(self, file: &SourceFile) -> Result<T> {
        let path = file.path.clone();
        match self {
            Self::Done(value, _) => Ok(value),
            Self::Unreadable(reason) => Err(Error::Unreadable { path, reason }),
            Self::Unversioned(reason) | Self::Invalid(reason) => {
                Err(Error::Invalid { path, reason })
            }
        }
    }
}

/// Calls `process` with each file, its content and a loader for its references, on all threads.
///
/// The outcomes are in the order of `files`. An `Err` from `process` stops the whole job.
pub fn process_files<T: Send, F: Send, E: From<Error> + Send>(
    files: &[SourceFile],
    progress: &Progress,
    process: impl Fn(&SourceFile, Vec<u8>, &RefLoader<'_>) -> Result<Outcome<T, F>, E> + Sync,
) -> Result<Vec<Outcome<T, F>>, E> {
    map_files(files, progress, |file| match file.read() {
        Ok(content) => process(file, content, &file.ref_loader()),
        Err(error) => Ok(Outcome::Unreadable(error.to_string())),
    })
}

/// Pairs `files` with their `outcomes`, leaving out the parts of multi-file specs.
pub(crate) fn without_parts<T, F>(
    files: &[SourceFile],
    outcomes: Vec<Outcome<T, F>>,
) -> impl Iterator<Item = (&SourceFile, Outcome<T, F>)> {
    let parts =
        Parts::of(files.iter().zip(&outcomes).filter_map(|(file, outcome)| match outcome {
            Outcome::Done(_, references) => Some((file, &references[..])),
            _ => None,
        }));
    files.iter().zip(outcomes).filter(move |(file, outcome)| {
        !(matches!(outcome, Outcome::Unversioned(_)) && parts.contains(file))
    })
}
