//! Swagger and OpenAPI documents, and the formats that are imported as those.

use toolvane_spec::json::Json;

/// A version or a format that is not supported matches too, so that its error names it.
pub(super) fn matches(tree: &Json) -> bool {
    ["openapi", "swagger", "swaggerVersion"].iter().any(|key| tree.get(key).is_some())
        || toolvane_spec::import::recognises(tree)
}
