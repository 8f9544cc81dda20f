//! Reads and writes the JSON tree as YAML.
//!
//! `scan` finds white space and scalars in the bytes, `parse` follows the grammar by recursive
//! descent, and a [`sink::Sink`] takes each node at once: `tree` to build it, `locate` to note
//! where it stands. There are no tokens or events in between.

mod fault;
mod locate;
mod parse;
mod repeats;
mod scalar;
mod scan;
mod sink;
#[cfg(test)]
mod tests;
mod tree;
mod write;

pub(crate) use locate::offsets;
pub(crate) use tree::read;
pub use write::write;
