//! Validating many files at once.

use std::path::PathBuf;

use toolvane_spec::files::Alone;
use toolvane_spec::validate::{self, Fault, Problem};

use crate::schedule::map_files;
use crate::sources::{self, Source};
use crate::{Progress, Result};

/// The problems of one spec, each of which names its file.
pub struct Validation {
    /// The spec's own file.
    pub source: PathBuf,
    /// What is wrong with it.
    pub problems: Vec<Problem>,
}

/// Validates every spec of `sources`, in order of server id.
pub fn validate_all(sources: &[Source], progress: &Progress) -> Result<Vec<Validation>> {
    let files = sources::list(sources)?;
    progress.expect(files.iter().map(|file| file.bytes).sum());
    map_files(&files, progress, |file| {
        let mut problems = match file.read() {
            Ok(content) => validate::validate(&content, &Alone)
                .unwrap_or_else(|error| vec![validate::refusal(&error, &content)]),
            Err(error) => vec![Problem::new(Fault::Unreadable, error.to_string())],
        };
        for problem in &mut problems {
            problem.file = Some(file.path.to_string_lossy().into());
        }
        Ok(Validation { source: file.path.clone(), problems })
    })
}
