//! Upgrades everything but schemas from other versions to OpenAPI 3.1.
//!
//! A document is emended in the shape that its author gave it, and is reshaped on the way or
//! afterwards. So references resolve as written, and notes point into the source.

pub(crate) mod names;
pub(crate) mod swagger;
pub(crate) mod unsupported_fields;

use crate::json::{Json, Object};
use crate::{Version, object};

/// Extensions in which a downgrade keeps what it has no field for, and the fields they stand for.
pub(crate) const WEBHOOKS: &str = "x-toolvane-webhooks";
pub(crate) const CALLBACKS: &str = "x-toolvane-callbacks";
pub(crate) const COOKIES: &str = "x-toolvane-cookies";
/// The extension in which a security scheme that is a placeholder keeps the one that it stands for.
pub(crate) const ORIGINAL_SCHEME: &str = "x-scheme";

/// The `mutualTLS` scheme for which a downgrade made `scheme` the placeholder.
pub(crate) fn certificate(scheme: &Object) -> Option<Object> {
    scheme.object(ORIGINAL_SCHEME).filter(|it| it.string("type") == Some("mutualTLS")).cloned()
}

/// Makes the root say that it is 3.1.
pub(crate) fn declare(root: &mut Object, version: Version) {
    if version != Version::V3_1 || root.string("openapi").is_none_or(|it| !it.starts_with("3.1.")) {
        root.rename("swagger", "openapi");
        root.insert("openapi", "3.1.0");
    }
    if !root.contains("webhooks") {
        root.rename(WEBHOOKS, "webhooks");
    }
    if root
        .string("jsonSchemaDialect")
        .is_some_and(|it| it.contains("/oas/3.2/") || is_old_draft(it))
    {
        root.remove("jsonSchemaDialect");
    }
    // An unquoted `version: 1.10` is a number to any parser, and a string to any reader.
    for field in ["title", "version"] {
        if let Some(Json::Number(number)) = root.object("info").and_then(|info| info.get(field)) {
            let quoted = object! { field => number.as_str() };
            root.object_mut("info").into_iter().for_each(|info| info.extend(quoted.clone()));
        }
    }
}

/// Whether `dialect` is a JSON Schema draft from before 2019, whose `$ref` ignores its siblings.
pub(crate) fn is_old_draft(dialect: &str) -> bool {
    dialect.contains("json-schema.org/draft-0")
}
