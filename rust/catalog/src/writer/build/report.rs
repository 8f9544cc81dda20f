//! What a build did.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use toolvane_ingest::SourceFile;
use toolvane_ingest::load::Skipped;

use super::job::Loaded;
use crate::{Result, Snapshot};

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
    /// The ids of the servers that are new.
    pub added: Vec<String>,
    /// The ids of the servers that are not as they were.
    pub changed: Vec<String>,
    /// The ids of the servers that were removed.
    pub dropped: Vec<String>,
    /// All the tools that the catalog has afterwards.
    pub tools: usize,
    /// For each kind of repair, how many servers needed it.
    pub repairs: BTreeMap<String, usize>,
    /// Files and operations that were left out.
    pub skipped: Vec<Skipped>,
    /// For each spec that pulled in other files, their paths or URLs.
    pub files: BTreeMap<String, Vec<String>>,
}

impl Report {
    /// Names the servers in which the two states of the catalog differ.
    pub(super) fn compare(&mut self, before: &Snapshot, after: &Snapshot) -> Result<()> {
        let old_ids = before.servers().map(|server| &*server.id);
        let mut gone: BTreeSet<_> = old_ids.collect();
        for new in after.servers() {
            if !gone.remove(&*new.id) {
                self.added.push(new.id.clone());
            } else if has_changed(before, after, &new.id)? {
                self.changed.push(new.id.clone());
            }
        }
        self.added.sort_unstable();
        self.changed.sort_unstable();
        self.dropped = gone.into_iter().map(str::to_owned).collect();
        (self.removed, self.tools) = (self.dropped.len(), after.tool_count());
        Ok(())
    }

    /// The ids of those `files` that were skipped whole, and of which `after` has nothing.
    pub(super) fn unreadable(&self, files: &[SourceFile], after: &Snapshot) -> BTreeSet<String> {
        let whole = self.skipped.iter().filter(|it| it.pointer.is_none());
        let paths: BTreeSet<_> = whole.map(|it| it.source.as_str()).collect();
        let skipped = files.iter().filter(|file| paths.contains(&*file.path.to_string_lossy()));
        let stored = || after.servers().map(|server| &server.origin);
        let lost = skipped.filter(|file| !stored().any(|origin| origin.came_from(&file.server)));
        lost.map(|file| file.server.clone()).collect()
    }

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

/// A file that only moved has not changed, nor has a server whose neighbour in a tool list has.
fn has_changed(before: &Snapshot, after: &Snapshot, id: &str) -> Result<bool> {
    let (old, new) = (before.slot_named(id)?, after.slot_named(id)?);
    if new.segment < before.segments.len() {
        return Ok(false);
    }
    let (was, is) = (&before.server_in(old).origin, &after.server_in(new).origin);
    Ok(was.servers == 1 && is.servers == 1 && was.digest != is.digest
        || before.segments[old.segment].records.pack_bytes(old.slot)
            != after.segments[new.segment].records.pack_bytes(new.slot))
}
