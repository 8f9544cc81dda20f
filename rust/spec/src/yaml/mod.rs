//! Reads and writes the JSON tree as YAML.

mod parse;
mod scalar;
mod text;
mod write;

pub(crate) use parse::read;
pub(crate) use text::Prepared;
pub use write::write;
