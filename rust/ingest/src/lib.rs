//! Many sources at once: finding their files, and loading, converting or validating them.
//!
//! [`discover`] turns sources into files, [`pipeline`] reads them on all threads, and [`Format`]
//! says what each one holds. [`load`], [`convert`] and [`validate`] are the jobs built on those.
//! A job can be split into [`task`]s for other machines. Nothing here knows of catalogs.

pub mod convert;
pub mod diff;
mod error;
mod format;
pub mod lint;
pub mod load;
mod parts;
pub mod pipeline;
mod progress;
mod schedule;
mod source;
pub mod task;
pub mod validate;
pub mod warnings;

pub use error::{Error, Result};
pub use format::Format;
pub use parts::Parts;
pub use progress::Progress;
pub use schedule::partition;
pub use source::{
    Archive, Exclusions, Fetch, MAX_FILE_BYTES, RefLoader, RefScope, Reference, Source, SourceFile,
    absolute_path, discover, distinct,
};
