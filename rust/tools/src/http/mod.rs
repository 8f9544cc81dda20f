//! Tools that are HTTP operations.

mod effect;
mod input;
mod media;
mod operation;
mod output;
mod parameters;
mod record;
mod supplied;
mod template;
mod words;

pub(crate) use effect::hints;
pub(crate) use input::input_schema;
pub(crate) use media::Format;
pub(crate) use operation::{Operation, members};
pub(crate) use output::output_schema;
pub(crate) use record::entry;
pub use supplied::Omitted;
pub(crate) use supplied::omitted;
