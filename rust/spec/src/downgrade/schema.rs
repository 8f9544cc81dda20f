//! Rewrites one schema for the older version. Its subschemas have been rewritten already.

use super::loosened::{Loosened, closes_plainly, loses};
use super::{Site, remove_repeats};
use crate::grammar::Kind;
use crate::json::{Json, Object};
use crate::keyword;
use crate::walk::Path;
use crate::{Code, SCHEMA_PREFIX, Version, object};

pub(super) const DEFINITIONS: &str = "#/definitions/";

/// The schema that accepts no value.
pub(super) fn nothing(site: &mut Site, at: &Path) -> Object {
    let mut schema = object! { "not" => Object::new() };
    if site.version == Version::V2_0 {
        site.move_to_extension(&mut schema, "not", Code::SchemaLoosened, at);
    }
    schema
}

/// `source` is the schema as it was emended, with its subschemas too.
pub(super) fn rewrite(
    schema: &mut Object,
    source: &Object,
    loosened: &Loosened,
    site: &mut Site,
    at: &Path,
) {
    let null = null_branch(source, site.version);
    values(schema, site.version);
    bounds(schema);
    annotations(schema);
    containers(schema, source);
    if site.version == Version::V3_0 {
        if source.get("not").is_some_and(|it| loosened.contains(it)) {
            site.move_to_extension(schema, "not", Code::SchemaLoosened, at);
        }
        if null.is_none() && source.items("oneOf").iter().any(|it| loosened.contains(it)) {
            let branches = schema.remove("oneOf").unwrap_or_default();
            keyword::demand(schema, object! { "anyOf" => branches });
            site.note(
                Code::SchemaLoosened,
                at,
                "oneOf became anyOf, since its branches accept more",
            );
        }
    } else {
        discriminator(schema, site, at);
    }
    let nullable = null.and_then(|null| take_nullable(schema, null, site.version));
    for key in schema.clone().keys().filter(|key| !key.starts_with("x-") && *key != "$ref") {
        if !Kind::Schema.has(key, site.version) {
            let is_loss = loses(source, key)
                || Kind::Schema.has(key, Version::V3_0) && !keyword::is_annotation(key);
            site.move_to_extension(
                schema,
                key,
                if is_loss { Code::SchemaLoosened } else { Code::FieldParked },
                at,
            );
        }
    }
    if let Some(mut inner) = nullable {
        inner.retain(|key, _| !schema.contains(key));
        *schema = inner.into_iter().chain(std::mem::take(schema)).collect();
    }
    if let Some(name) = schema.string("$ref").and_then(|it| it.strip_prefix(SCHEMA_PREFIX))
        && site.version == Version::V2_0
    {
        schema.insert("$ref", [DEFINITIONS, name].concat());
    }
    // Older versions ignore whatever stands beside a reference.
    if let Some(reference) = schema.get("$ref").filter(|_| schema.len() > 1).cloned() {
        schema.rename("$ref", "allOf");
        schema.insert("allOf", vec![object! { "$ref" => reference }.into()]);
    }
}

fn nullable_flag(version: Version) -> &'static str {
    if version == Version::V2_0 { "x-nullable" } else { "nullable" }
}

/// `const` and `type: null` become an `enum`, which like `required` may not be empty or repeat.
fn values(schema: &mut Object, version: Version) {
    let is_null = schema.string("type") == Some("null");
    for only in [schema.get("const").cloned(), is_null.then_some(Json::Null)].into_iter().flatten()
    {
        let listed = schema.get("enum").and_then(Json::as_array);
        let allowed = Vec::from_iter(listed.is_none_or(|it| it.contains(&only)).then_some(only));
        schema.rename("const", "enum");
        schema.insert("enum", allowed);
    }
    if is_null {
        // The flag has no effect without a type. Which one is of no matter beside this `enum`.
        let null = object! { "type" => "object", nullable_flag(version) => true };
        match schema.get_mut("allOf") {
            // Swagger's flag would admit null whatever the other members say.
            Some(Json::Array(members)) if version == Version::V2_0 => {
                members.push(null.into());
                schema.remove("type");
            }
            _ => null.into_iter().for_each(|(key, value)| drop(schema.insert(key, value))),
        }
    }
    for keyword in ["enum", "required"] {
        remove_repeats(schema, keyword);
        if schema.get(keyword).and_then(Json::as_array).is_some_and(<[_]>::is_empty) {
            schema.remove(keyword);
            if keyword == "enum" {
                schema.insert("not", Object::new());
            }
        }
    }
}

fn bounds(schema: &mut Object) {
    for (flag, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
        let Some(Json::Number(exclusive)) = schema.get(flag) else { continue };
        let inclusive = schema.get(bound).and_then(Json::as_number);
        if inclusive
            .is_some_and(|it| if bound == "minimum" { it > exclusive } else { it < exclusive })
        {
            schema.remove(flag);
        } else {
            schema.rename(flag, bound);
            schema.insert(flag, true);
        }
    }
}

fn annotations(schema: &mut Object) {
    if let [first, rest @ ..] = schema.items("examples")
        && !schema.contains("example")
    {
        let first = first.clone();
        if rest.is_empty() {
            schema.rename("examples", "example");
        }
        schema.insert("example", first);
    }
    let format = match (schema.string("contentEncoding"), schema.string("contentMediaType")) {
        _ if schema.contains("format") => return,
        (Some("base64"), _) => "byte",
        (None, Some(media)) if !["text/", "json", "xml"].iter().any(|it| media.contains(it)) => {
            "binary"
        }
        _ => return,
    };
    schema.insert("format", format);
}

/// `additionalProperties` and `items` must not start to apply to what a dropped keyword covered.
fn containers(schema: &mut Object, source: &Object) {
    if closes_plainly(source) {
        schema.rename("unevaluatedProperties", "additionalProperties");
    }
    if source.contains("patternProperties") {
        schema.rename("additionalProperties", "x-additionalProperties");
    }
    if let Some(Json::Array(prefix)) = source.get("prefixItems") {
        if source.get("items") == Some(&Json::Bool(false)) && !source.contains("maxItems") {
            schema.insert("maxItems", prefix.len());
        }
        schema.rename("items", "x-items");
    }
    if schema.string("type") == Some("array") && !schema.contains("items") {
        schema.insert("items", Object::new());
    }
}

/// Swagger's is the name of one of the schema's required properties, and has no mapping.
fn discriminator(schema: &mut Object, site: &mut Site, at: &Path) {
    let Some(discriminator) = schema.object_mut("discriminator") else { return };
    for (_, target) in discriminator.object_mut("mapping").into_iter().flat_map(Object::iter_mut) {
        if let Some(name) = target.as_str().and_then(|it| it.strip_prefix(SCHEMA_PREFIX)) {
            *target = [DEFINITIONS, name].concat().into();
        }
    }
    let (name, is_all) = (discriminator.get("propertyName").cloned(), discriminator.len() == 1);
    let name = name.filter(|name| schema.items("required").contains(name));
    if !(is_all && name.is_some()) {
        site.move_to_extension(schema, "discriminator", Code::FieldParked, at);
    }
    schema.extend(name.map(|name| ("discriminator".into(), name)));
}

/// Which branch is null, if all that the emended `schema` asserts is a choice between it and one
/// more.
///
/// In 3.0 the other must have a type, which the flag can widen. Swagger's flag has no such rule.
fn null_branch(schema: &Object, version: Version) -> Option<usize> {
    let is_null = |branch: &Json| branch.as_object() == Some(&object! { "type" => "null" });
    match keyword::sole_assertion(schema, "oneOf")?.as_array()? {
        [other, null] | [null, other]
            if is_null(null) && (version == Version::V2_0 || is_typed(other)) =>
        {
            schema.items("oneOf").iter().position(is_null)
        }
        _ => None,
    }
}

fn is_typed(schema: &Json) -> bool {
    schema.get("type").and_then(Json::as_str).is_some_and(|name| name != "null")
}

/// Takes the union out of `schema`, and returns its other branch with the nullable flag.
fn take_nullable(schema: &mut Object, null: usize, version: Version) -> Option<Object> {
    let mut inner = schema.items("oneOf").get(1 - null)?.as_object()?.clone();
    // By OpenAPI 3.0, the flag widens `type` alone.
    if version == Version::V3_0 && keyword::is_composed(&inner) {
        return None;
    }
    schema.remove("oneOf");
    if let Some(Json::Array(values)) = inner.get_mut("enum")
        && !values.contains(&Json::Null)
    {
        values.push(Json::Null);
    }
    if inner.contains("$ref") {
        inner = object! { "allOf" => vec![inner.into()] };
    }
    inner.insert(nullable_flag(version), true);
    Some(inner)
}
