//! Catalogs of tools on disk: building them from specs, and searching them.

pub mod batch;
pub mod embed;
mod error;
mod progress;
mod schedule;
pub mod sources;

pub use error::{Error, Result};
pub use progress::Progress;
