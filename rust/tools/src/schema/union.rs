//! Unions that mean something else once OpenAPI's own keywords are gone.

use toolvane_spec::json::{Json, Object};
use toolvane_spec::{SCHEMA_PREFIX, object};

use super::reference;

/// Lets a value fit several branches of the `oneOf`.
pub(super) fn relax(schema: &mut Object) {
    if !schema.contains("anyOf") {
        schema.rename("oneOf", "anyOf");
    } else if let Some(branches) = schema.remove("oneOf") {
        let mut members = schema.items("allOf").to_vec();
        members.push(object! { "anyOf" => branches }.into());
        schema.insert("allOf", members);
    }
}

/// The names of the schemas that a union's branches refer to.
pub(super) fn named_branches(schema: &Object) -> impl Iterator<Item = &str> {
    let branches = schema.items("oneOf").iter().chain(schema.items("anyOf"));
    branches.filter_map(|branch| reference::target(branch.as_object()?))
}

/// A subtype inherits its base's union of subtypes, and is itself the branch that applies.
pub(super) fn drop_inherited_union(schema: &mut Object, name: &str) {
    let is_itself = |branch: &Json| branch.as_object().and_then(reference::target) == Some(name);
    for keyword in ["oneOf", "anyOf"] {
        if schema.items(keyword).iter().any(is_itself) {
            schema.remove(keyword);
        }
    }
}

/// Whether the value `tag` of a discriminator's property chooses the schema called `name`.
pub(crate) fn chooses(discriminator: &Object, tag: &str, name: &str) -> bool {
    let mapped = discriminator.object("mapping").and_then(|mapping| mapping.string(tag));
    mapped.map(subtype_name) == Some(name)
        || tag == name && subtypes(discriminator).all(|(_, subtype)| subtype != name)
}

/// The values in a discriminator's `mapping`, each with the name of the schema that it chooses.
pub(crate) fn subtypes(discriminator: &Object) -> impl Iterator<Item = (&str, &str)> {
    let mapping = discriminator.object("mapping").into_iter().flatten();
    mapping.filter_map(|(tag, target)| Some((tag.as_str(), subtype_name(target.as_str()?))))
}

fn subtype_name(target: &str) -> &str {
    target.strip_prefix(SCHEMA_PREFIX).unwrap_or(target)
}
