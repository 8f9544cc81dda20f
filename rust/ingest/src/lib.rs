//! Many sources at once: finding their files, and loading, converting or validating them.

pub mod convert;
mod error;
pub mod load;
mod progress;
pub mod schedule;
mod source;
pub mod task;
pub mod validate;

pub use error::{Error, Result};
pub use progress::Progress;
pub use source::{
    Fetch, MAX_FILE_BYTES, Parts, RefLoader, RefScope, Reference, Role, Source, SourceFile,
    absolute_path, discover, list, without_parts,
};
