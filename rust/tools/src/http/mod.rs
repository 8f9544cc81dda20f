//! Tools that are HTTP operations.

mod chinese;
mod effect;
mod input;
mod media;
mod operation;
mod output;
mod parameters;
mod record;
mod summary;
mod supplied;
mod template;
mod words;

pub(crate) use effect::{hints, is_read, is_selector};
pub(crate) use input::input_schema;
pub(crate) use media::{Format, Media};
pub(crate) use operation::{Operation, Parameter, members};
pub(crate) use output::output_schema;
pub(crate) use record::entry;
pub use supplied::Omitted;
pub(crate) use supplied::omitted;
pub(crate) use template::{Variable, variables};
pub(crate) use words::words;
