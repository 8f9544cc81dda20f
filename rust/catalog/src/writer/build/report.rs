//! What a build did.

use std::collections::BTreeMap;

use serde::Serialize;
use toolvane_ingest::SourceFile;
use toolvane_ingest::load::Skipped;

use super::job::Loaded;

/// The totals of a build, and all that it left out.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    /// Servers that were read and stored.
    pub loaded: usize,
    /// Those of them that needed a repair.
    pub repaired: usize,
    /// Servers that the catalog already had as they are.
    pub unchanged: usize,
    /// Servers that are no longer in the sources.
    pub removed: usize,
    /// For each kind of repair, how many servers needed it.
    pub repairs: BTreeMap<String, usize>,
    /// Files and operations that were left out.
    pub skipped: Vec<Skipped>,
    /// For each spec that pulled in other files, their paths or URLs.
    pub files: BTreeMap<String, Vec<String>>,
}

impl Report {
    pub(super) fn load(&mut self, file: &SourceFile, loaded: &Loaded) {
        self.loaded += 1;
        self.repaired += usize::from(!loaded.repairs.is_empty());
        for code in &loaded.repairs {
            *self.repairs.entry(code.clone()).or_default() += 1;
        }
        self.list_files(file, loaded.files.clone());
        for operation in &loaded.skipped {
            self.skip(file, Some(operation.pointer.clone()), operation.reason.clone());
        }
    }

    pub(super) fn list_files(&mut self, spec: &SourceFile, files: Vec<String>) {
        if !files.is_empty() {
            self.files.insert(spec.name(), files);
        }
    }

    pub(super) fn skip(&mut self, file: &SourceFile, pointer: Option<String>, reason: String) {
        self.skipped.push(Skipped::new(file, pointer, reason));
    }
}
