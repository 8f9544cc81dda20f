//! What a server was made from: enough to tell, without parsing, that it is still current.

use serde::{Deserialize, Serialize};
use toolvane_ingest::{Reference, Source};

use super::redaction::{HIDDEN, redact_address, redact_strings};

/// A source file as it was when it was read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// An absolute path, or what stands for one where the content was given.
    pub(crate) source: String,
    /// The server id that the file was given.
    pub(crate) name: String,
    /// A hash of the content, its overlays and the version of the code that read it.
    pub(crate) digest: u64,
    pub(crate) references: Vec<Reference>,
    /// How many servers it gave.
    pub(crate) servers: usize,
}

impl Origin {
    /// Whether it is the file with this `id`, or lies in the source whose `failure_id` that is.
    pub(crate) fn came_from(&self, id: &str) -> bool {
        self.name == id
            || match id.split_once('=') {
                Some(("", path)) => Source::container_of(&self.source) == path,
                Some((name, _)) => self
                    .name
                    .strip_prefix(name)
                    .is_some_and(|it| it.is_empty() || it.starts_with('/')),
                None => false,
            }
    }

    /// Whether one of its URLs has a login or a query value that may be a key.
    pub(crate) fn has_credentials(&self) -> bool {
        let mut addresses = self.references.iter().map(Reference::address).chain([&*self.source]);
        addresses.any(|it| it.contains(['?', '@']) && redact_address(it) != it)
    }

    /// A copy without those credentials, which may be stored.
    pub(crate) fn redacted(&self) -> Self {
        let mut references = serde_json::json!(self.references);
        redact_strings(&mut references, redact_address);
        let references = serde_json::from_value(references).expect("only strings have changed");
        Self { source: redact_address(&self.source), references, ..self.clone() }
    }

    /// Whether a reference has lost its key, so that only the source can say what to fetch.
    pub(crate) fn has_redacted_references(&self) -> bool {
        self.references.iter().any(|it| it.address().contains(HIDDEN))
    }
}
