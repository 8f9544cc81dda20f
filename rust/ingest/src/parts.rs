//! Telling the parts of multi-file specs from files that are simply no specs.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use crate::source::{Reference, SourceFile, absolute_path};

/// The files that specs refer to, and the folders that hold some of those but no spec.
pub struct Parts {
    files: HashSet<PathBuf>,
    folders: HashSet<PathBuf>,
}

impl Parts {
    /// Takes each spec with the files that it asked for.
    pub fn of<'a>(specs: impl Iterator<Item = (&'a SourceFile, &'a [Reference])> + Clone) -> Self {
        let used = specs.clone().flat_map(|(spec, references)| {
            let found = references.iter().filter(|reference| reference.was_read());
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

    /// Whether an unversioned `file` is a part: a spec refers to it, or it lies in a folder of parts.
    pub fn contains(&self, file: &SourceFile) -> bool {
        let path = absolute_path(&file.path);
        self.files.contains(&path) || path.ancestors().any(|folder| self.folders.contains(folder))
    }
}
