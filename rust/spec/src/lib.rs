//! API descriptions as data: parsing, and emending to one OpenAPI 3.1 form.
//!
//! This crate does no I/O.

pub mod ascii;
mod bundle;
pub mod contents;
mod downgrade;
mod emend;
mod error;
pub mod files;
mod foreign;
mod grammar;
pub mod import;
pub mod json;
mod keyword;
mod lines;
mod notes;
mod operations;
pub mod overlay;
pub mod read;
mod refs;
pub mod suggest;
mod swar;
#[cfg(test)]
mod test_table;
mod to_extensions;
mod upgrade;
pub mod validate;
mod version;
mod walk;
pub mod yaml;

pub use downgrade::{DowngradeTarget, downgrade};
pub use error::Error;
pub use grammar::{METHODS, fields};
pub use json::pointer;
pub use keyword::Types;
pub use notes::{Code, Note};
pub use operations::{ANY_METHOD, MORE_OPERATIONS, MORE_PATHS};
pub use version::Version;

use files::{Files, NoFiles};
use json::Object;

/// Grows whenever the same source may give a different emended form.
pub const EMENDER_VERSION: u32 = 6;

/// What precedes a schema's name in every reference of the emended form. The name is never escaped.
pub const SCHEMA_PREFIX: &str = "#/components/schemas/";

/// The extension in which an operation lists the references to parameters or a body that it lost.
pub const UNRESOLVED: &str = "x-toolvane-unresolved";

/// The extension in which a merged `allOf` keeps the properties that a closed member forbade.
pub const CLOSED_OUT: &str = "x-toolvane-closed-out";

/// The extension in which a `oneOf` of subtypes has the discriminator of their base.
pub const BASE_DISCRIMINATOR: &str = "x-toolvane-discriminator";

/// A server that its variables would make longer than this counts as none.
pub const MAX_URL_BYTES: usize = 8192;

/// Choices about the emended form.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Options {
    /// Rewrite every `anyOf` as `oneOf`, even where that refuses values that fit two branches.
    pub force_one_of: bool,
}

/// An API description in the emended form, or downgraded from it.
#[derive(Clone, Debug)]
pub struct Document {
    /// The document.
    pub root: Object,
    /// Repairs, losses and remarks, ordered by file and pointer.
    pub notes: Vec<Note>,
}

/// Reads a spec of any version from JSON or YAML, and emends it. It can refer to no other file.
///
/// Large documents are spread over the current rayon pool; the result does not depend on its size.
pub fn convert(source: &[u8], options: Options) -> Result<Document, Error> {
    convert_with_files(source, &NoFiles, options)
}

/// Like [`convert`], for a spec that may be spread over `files`.
pub fn convert_with_files(
    source: &[u8],
    files: &dyn Files,
    options: Options,
) -> Result<Document, Error> {
    convert_parsed(read::parse(&read::decode(source)?)?, &[], files, options)
}

/// Like [`convert_with_files`], for a spec that has been parsed already. `overlays` patch it first.
pub fn convert_parsed(
    mut parsed: read::Parsed,
    overlays: &[overlay::Overlay],
    files: &dyn Files,
    options: Options,
) -> Result<Document, Error> {
    let imported = import::to_openapi(&mut parsed)?;
    let unmatched = overlay::apply_to_parsed(overlays, &mut parsed, files)?;
    let version = Version::of(&parsed.value)?;
    let json::Json::Object(root) = parsed.value else {
        unreachable!("only an object has a version")
    };
    let mut bundle = match parsed.refers_outside {
        true => bundle::bundle(root, version, files)?,
        false => root.into(),
    };
    bundle.notes.extend(imported);
    bundle.notes.extend(Note::of_repeats(parsed.repeated));
    let mut document = emend::emend(bundle, version, options)?;
    document.notes.splice(..0, unmatched);
    Ok(document)
}
