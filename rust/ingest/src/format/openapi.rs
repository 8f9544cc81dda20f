//! Swagger and OpenAPI documents.

use toolvane_spec::files::Files;
use toolvane_spec::json::Json;
use toolvane_spec::read::Parsed;
use toolvane_spec::{Document, Error, Options};

/// A version that is not supported matches too, so that its error names it.
pub(super) fn matches(tree: &Json) -> bool {
    ["openapi", "swagger", "swaggerVersion"].iter().any(|key| tree.get(key).is_some())
}

pub(super) fn read(parsed: Parsed, files: &dyn Files, options: Options) -> Result<Document, Error> {
    toolvane_spec::convert_parsed(parsed, files, options)
}
