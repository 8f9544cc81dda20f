//! Validating many files at once.

use std::path::PathBuf;

use toolvane_spec::validate::{self, Fault, Problem};

use crate::format::Format;
use crate::pipeline::{Outcome, process_files, without_parts};
use crate::source::{Source, SourceFile, list};
use crate::{Progress, Result};

/// The problems of one spec, each of which names its file.
pub struct Validation {
    /// The spec's own file.
    pub source: PathBuf,
    /// What is wrong with it.
    pub problems: Vec<Problem>,
}

/// Validates every spec of `sources`, in order of server id. A folder's tool lists are left out.
pub fn validate_all(sources: &[Source], progress: &Progress) -> Result<Vec<Validation>> {
    let files = list(sources)?;
    progress.expect(files.iter().map(|file| file.bytes).sum());
    let is_named = |file: &SourceFile| sources.iter().any(|it| it.path == file.path);
    let outcomes = process_files(&files, progress, |file, content, loader| -> Result<_> {
        Ok(match validate::validate_overlaid(&content, loader, &file.overlays) {
            Ok(problems) => Outcome::Done(Some(problems), loader.references()),
            Err(_) if !is_named(file) && Format::of(&content) == Some(Format::ToolList) => {
                Outcome::Done(None, Vec::new())
            }
            Err(error) => Outcome::refused(&error, validate::refusal(&error, &content)),
        })
    })?;
    Ok(without_parts(&files, outcomes)
        .filter_map(|(file, outcome)| report(file, outcome))
        .collect())
}

fn report(
    file: &SourceFile,
    outcome: Outcome<Option<Vec<Problem>>, Problem>,
) -> Option<Validation> {
    let mut problems = match outcome {
        Outcome::Done(problems, _) => problems?,
        Outcome::Unreadable(reason) => vec![Problem::new(Fault::Unreadable, reason)],
        Outcome::Unversioned(problem) | Outcome::Invalid(problem) => vec![problem],
    };
    for problem in &mut problems {
        let path = problem.file.as_ref().map_or_else(|| file.path.clone(), |it| file.locate(it));
        problem.file = Some(path.to_string_lossy().into());
    }
    Some(Validation { source: file.path.clone(), problems })
}
