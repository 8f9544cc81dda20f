//! Postman collections and Google Discovery documents, written as OpenAPI 3.1.
//!
//! An import comes before overlays and emending, so no later stage knows these formats. Its notes
//! point into the source.

mod discovery;
mod paths;
mod postman;

use crate::json::{Json, Parsed};
use crate::{Error, Note, foreign};

/// Whether `tree` is in a format that is imported, or in one that is refused by name.
pub fn recognises(tree: &Json) -> bool {
    is_importable(tree) || foreign::of_tree(tree).is_some()
}

/// Whether `tree` is a collection or a Discovery document.
pub fn is_importable(tree: &Json) -> bool {
    let is_openapi = tree.get("openapi").or(tree.get("swagger")).is_some();
    !is_openapi && (discovery::matches(tree) || postman::matches(tree))
}

/// Replaces a collection or a Discovery document by its OpenAPI form, and leaves all else alone.
pub(crate) fn to_openapi(parsed: &mut Parsed) -> Result<Vec<Note>, Error> {
    let mut notes = Vec::new();
    if let (true, Json::Object(source)) = (is_importable(&parsed.value), &parsed.value) {
        let document = match discovery::matches(&parsed.value) {
            true => discovery::import(source, &mut notes)?,
            false => postman::import(source, &mut notes)?,
        };
        parsed.value = document.into();
        // Discovery's `$ref`s are bare names, which the parser took for files.
        parsed.refers_outside = false;
    }
    Ok(notes)
}
