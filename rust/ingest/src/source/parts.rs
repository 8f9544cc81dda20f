//! Telling the parts of multi-file specs from files that are simply no specs.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::{Reference, SourceFile, absolute_path};

/// What reading a file showed it to be.
#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub enum Role {
    /// A spec, and the files that it asked for.
    Spec(Vec<Reference>),
    /// Sound JSON or YAML that declares no version.
    Unversioned,
    /// Anything else.
    Broken,
}

impl From<&toolvane_spec::Error> for Role {
    fn from(error: &toolvane_spec::Error) -> Self {
        match error {
            toolvane_spec::Error::Unversioned(_) => Role::Unversioned,
            _ => Role::Broken,
        }
    }
}

/// The files that specs refer to, and the folders that hold some of those but no spec.
pub struct Parts {
    files: HashSet<PathBuf>,
    folders: HashSet<PathBuf>,
}

impl Parts {
    /// Takes each spec with the files that it asked for.
    pub fn of<'a>(specs: impl Iterator<Item = (&'a SourceFile, &'a [Reference])> + Clone) -> Self {
        let used = specs.clone().flat_map(|(spec, references)| {
            let found = references.iter().filter(|reference| reference.digest.is_some());
            found.map(|reference| absolute_path(&spec.locate(reference.address())))
        });
        let files: HashSet<_> = used.collect();
        let mut folders: HashSet<_> =
            files.iter().flat_map(|file| file.ancestors()).map(Path::to_owned).collect();
        for (spec, _) in specs.filter(|_| !files.is_empty()) {
            absolute_path(&spec.path).ancestors().for_each(|folder| _ = folders.remove(folder));
        }
        Self { files, folders }
    }

    /// Whether an unversioned `file` is a part. One that is out of use, among the others, is too.
    pub fn contains(&self, file: &SourceFile) -> bool {
        let path = absolute_path(&file.path);
        self.files.contains(&path) || path.ancestors().any(|folder| self.folders.contains(folder))
    }
}

/// Keeps the results of those `files` that are not parts of others.
pub fn without_parts<T>(files: &[SourceFile], results: Vec<(T, Role)>) -> Vec<T> {
    let parts = Parts::of(files.iter().zip(&results).filter_map(|(file, (_, role))| match role {
        Role::Spec(references) => Some((file, &references[..])),
        _ => None,
    }));
    let is_whole = |(file, (_, role)): &(&SourceFile, (T, Role))| {
        !(matches!(role, Role::Unversioned) && parts.contains(file))
    };
    files.iter().zip(results).filter(is_whole).map(|(_, (result, _))| result).collect()
}
