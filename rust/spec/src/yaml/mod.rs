//! YAML as another spelling of the JSON tree.

mod parse;
mod scalar;
mod text;
mod write;

pub(crate) use parse::read;
pub(crate) use text::Prepared;
pub use write::write;
