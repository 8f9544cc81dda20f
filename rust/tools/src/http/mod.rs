//! Tools that are HTTP operations.

mod effect;
mod input;
mod media;
mod operation;
mod output;
mod record;
mod supplied;
mod template;
mod words;

pub(crate) use effect::hints;
pub(crate) use input::input_schema;
pub(crate) use media::Format;
pub(crate) use operation::Operation;
pub(crate) use output::output_schema;
pub(crate) use record::{entry, resolved};
pub use supplied::Omitted;
pub(crate) use supplied::omitted;
