//! What a named schema says about itself, and so does not pass on when it is inlined.
//!
//! `default`, `deprecated`, `readOnly`, `writeOnly` and `xml` say how a value is used, which holds
//! for a subtype too.

use crate::json::{Json, Object};

/// These identify one schema. Code generators name classes by them, and drop duplicates.
const IDENTITY: [&str; 12] = [
    "title",
    "$comment",
    // The base lists its subtypes in `mapping`.
    "discriminator",
    "x-discriminator-value",
    "x-ms-discriminator-value",
    "x-ms-client-name",
    "x-class-name",
    "x-schema-name",
    "x-go-name",
    "x-go-type",
    "x-go-type-name",
    "x-stoplight",
];

/// These document the base's values, and would be wrong for a subtype's.
pub(super) const DOCUMENTATION: [&str; 5] =
    ["description", "externalDocs", "example", "examples", "x-examples"];

pub(super) fn remove_identity(base: &mut Object) {
    IDENTITY.iter().for_each(|key| _ = base.remove(key));
}

/// Leaves what a subtype inherits.
pub(in crate::emend) fn keep_inherited(base: &mut Object) {
    remove_identity(base);
    DOCUMENTATION.iter().for_each(|key| _ = base.remove(key));
    // Before merging, the base's own documentation may be in a member of its `allOf`.
    let members = base.get_mut("allOf").and_then(Json::as_array_mut).into_iter().flatten();
    members.filter_map(Json::as_object_mut).for_each(keep_inherited);
}
