//! Catalogs of tools on disk: building them from specs, and searching them.

pub mod analysis;
mod error;
mod index;
mod once;
mod reader;
mod review;
pub mod search;
mod store;
mod writer;

pub use error::{Error, Result};
pub use index::knowledge::PassageIndex;
#[cfg(feature = "benches")]
pub use index::scan::Scan;
pub use reader::export::Lines;
pub use reader::snapshot::{Info, Snapshot};
pub use review::Health;
pub use store::manifest::IndexKind;
pub use store::records::Server;
pub use store::redaction::{redact_url, redact_urls};
pub use writer::build::{Build, Report, TaskOutput, run_task, validators};
pub use writer::maintenance::{remove, repair, verify};
pub use writer::merge::merge;
