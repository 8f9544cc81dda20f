//! Catalogs of tools on disk: building them from specs, and searching them.

pub mod batch;
mod build;
pub mod embed;
mod error;
mod index;
mod once;
mod progress;
mod schedule;
mod search;
mod segment;
mod snapshot;
pub mod sources;
mod store;
mod text;

pub use build::{Report, Skipped, build};
pub use error::{Error, Result};
pub use progress::Progress;
pub use search::{Hit, Request};
pub use snapshot::{Info, Snapshot};
pub use store::manifest::IndexKind;
pub use store::records::Server;
