//! Validating many files at once.

use std::path::PathBuf;

use toolvane_spec::validate::{self, Fault, Problem};

use crate::schedule::map_files;
use crate::source::{self, Role, Source};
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
    let files = source::list(sources)?;
    progress.expect(files.iter().map(|file| file.bytes).sum());
    let results = map_files(&files, progress, |file| -> Result<_> {
        let loader = file.ref_loader();
        let (mut problems, role) = match file.read() {
            Ok(content) => match validate::validate(&content, &loader) {
                Ok(problems) => (problems, Role::Spec(loader.into_references())),
                Err(error) => (vec![validate::refusal(&error, &content)], Role::from(&error)),
            },
            Err(error) => (vec![Problem::new(Fault::Unreadable, error.to_string())], Role::Broken),
        };
        for problem in &mut problems {
            let path =
                problem.file.as_ref().map_or_else(|| file.path.clone(), |it| file.locate(it));
            problem.file = Some(path.to_string_lossy().into());
        }
        Ok((Validation { source: file.path.clone(), problems }, role))
    })?;
    Ok(source::without_parts(&files, results))
}
