//! Tools that are HTTP operations.

mod body;
mod chinese;
mod effect;
mod form;
mod input;
mod media;
mod omitted;
mod operation;
mod output;
mod parameters;
mod record;
mod summary;
mod template;
mod words;

pub(crate) use effect::{hints, is_read, is_selector};
pub(crate) use form::Fields;
pub(crate) use input::input_schema;
pub(crate) use media::{Format, Media};
pub use omitted::Omitted;
pub(crate) use omitted::omitted;
pub(crate) use operation::{Operation, Parameter, members};
pub(crate) use output::output_schema;
pub(crate) use record::entry;
pub(crate) use template::{Variable, split_outside_variables, variables, with_braces};
pub(crate) use words::words;
