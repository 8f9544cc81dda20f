//! Catalogs of tools on disk: building them from specs, and searching them.

pub mod batch;
mod build;
pub mod embed;
mod error;
mod index;
mod merge;
mod once;
mod order;
mod progress;
mod reader;
mod recall;
mod schedule;
pub mod search;
mod segment;
mod snapshot;
pub mod sources;
mod store;
mod suggest;
mod text;
mod upkeep;
pub mod validation;
mod write;

pub use build::{Build, Report, Shard, Skipped, read_servers, run_order};
pub use error::{Error, Result};
pub use index::knowledge::PassageIndex;
#[cfg(feature = "benches")]
pub use index::scan::Scan;
pub use merge::merge;
pub use order::Order;
pub use progress::Progress;
pub use snapshot::{Info, Snapshot};
pub use store::manifest::IndexKind;
pub use store::records::Server;
pub use store::redaction::{redact_url, redact_urls};
pub use upkeep::{remove, repair, verify};
