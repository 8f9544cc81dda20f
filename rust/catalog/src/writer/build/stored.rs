//! Looking up what a catalog already has of a source file.

use foldhash::HashMap;
use toolvane_ingest::SourceFile;

use super::job::source_of;
use crate::Snapshot;
use crate::store::origin::Origin;
use crate::store::records::Server;
use crate::store::redaction::redact_address;

/// The live servers of a catalog, by the file that they came from and the id that it was given.
pub(super) struct Stored<'a>(HashMap<(String, &'a str), Vec<&'a Server>>);

impl<'a> Stored<'a> {
    pub(super) fn in_catalog(catalog: &'a Snapshot) -> Self {
        let mut by_file: HashMap<_, Vec<_>> = HashMap::default();
        for server in catalog.servers() {
            by_file
                .entry((redact_address(server.source()), &*server.origin.name))
                .or_default()
                .push(server);
        }
        Self(by_file)
    }

    /// The servers that `file` gave.
    pub(super) fn of(&self, file: &SourceFile) -> Vec<&'a Server> {
        let source = redact_address(&source_of(file));
        let by_file: &HashMap<(String, &str), _> = &self.0;
        by_file.get(&(source, &file.server)).cloned().unwrap_or_default()
    }

    /// How `file` was last read, if the catalog still has all that it gave.
    pub(super) fn origin(&self, file: &SourceFile) -> Option<&'a Origin> {
        let servers = self.of(file);
        let origin = &servers.first()?.origin;
        let whole =
            servers.len() == origin.servers && servers.iter().all(|it| it.origin == *origin);
        whole.then_some(origin)
    }
}
