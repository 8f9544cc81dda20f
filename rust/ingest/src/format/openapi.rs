//! Swagger and OpenAPI documents, and the formats that are imported as those.

use toolvane_spec::files::Files;
use toolvane_spec::json::Json;
use toolvane_spec::overlay::{self, Overlay};
use toolvane_spec::read::Parsed;
use toolvane_spec::{Document, Error, Options, Version};

/// A version or a format that is not supported matches too, so that its error names it.
pub(super) fn matches(tree: &Json) -> bool {
    ["openapi", "swagger", "swaggerVersion"].iter().any(|key| tree.get(key).is_some())
        || toolvane_spec::import::recognises(tree)
}

pub(super) fn read(
    mut parsed: Parsed,
    overlays: &[Overlay],
    files: &dyn Files,
    options: Options,
) -> Result<Document, Error> {
    // A part of a multi-file spec must be refused as that, and not because of an overlay.
    if !overlays.is_empty() {
        Version::of(&parsed.value)?;
    }
    let unmatched = overlay::apply_to_parsed(overlays, &mut parsed, files)?;
    let mut document = toolvane_spec::convert_parsed(parsed, files, options)?;
    document.notes.splice(..0, unmatched);
    Ok(document)
}
