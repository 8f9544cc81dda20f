//! API descriptions as data: parsing, and emending to one OpenAPI 3.1 form.
//!
//! This crate does no I/O.

pub mod contents;
mod emend;
mod error;
pub mod files;
mod grammar;
pub mod json;
mod keyword;
mod notes;
pub mod pointer;
pub mod read;
mod refs;
pub mod validate;
mod version;
mod walk;
pub mod yaml;

pub use error::Error;
pub use grammar::{METHODS, fields};
pub use notes::{Code, Note};
pub use version::Version;

use json::Object;

/// Grows whenever the same source may give a different emended form.
pub const EMENDER_VERSION: u32 = 1;

/// What precedes a schema's name in every reference of the emended form. The name is never escaped.
pub const SCHEMA_PREFIX: &str = "#/components/schemas/";

/// The extension in which an operation lists the references to parameters or a body that it lost.
pub const UNRESOLVED: &str = "x-toolvane-unresolved";

/// Choices about the emended form.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Rewrite every `anyOf` as `oneOf`, even where that refuses values that fit two branches.
    pub force_one_of: bool,
}

/// An API description in the emended form.
#[derive(Clone, Debug)]
pub struct Document {
    /// The OpenAPI 3.1 document.
    pub root: Object,
    /// Repairs, losses and remarks, ordered by pointer.
    pub notes: Vec<Note>,
}

/// Reads OpenAPI 3.0 or 3.1 JSON and emends it.
///
/// Large documents are spread over the current rayon pool; the result does not depend on its size.
pub fn convert(source: &[u8], options: Options) -> Result<Document, Error> {
    let parsed = read::parse(&read::decode(source)?)?;
    let version = Version::of(&parsed.value)?;
    if matches!(version, Version::V2_0 | Version::V3_2) {
        return Err(Error::NotASpec("this version cannot be converted yet".into()));
    }
    let _ = parsed.refers_outside;
    let root = parsed.value.as_object().cloned().unwrap_or_default();
    drop(parsed);
    emend::emend(root, version, options)
}
