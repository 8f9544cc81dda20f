//! The keywords of JSON Schema 2020-12, and where they hold further schemas.

use toolvane_spec::json::{Json, Object, Text};
use toolvane_spec::{CLOSED_OUT, object};

/// The names that `type` may hold.
pub(crate) const TYPES: [&str; 7] =
    ["string", "number", "integer", "boolean", "object", "array", "null"];

/// What a keyword's value is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Holds {
    /// A schema, or a list of them.
    Schemas,
    /// Schemas by name.
    NamedSchemas,
    /// A constraint on values.
    Assertion,
    /// A remark that changes nothing about which values are accepted.
    Annotation,
}

/// `None` for extensions, OpenAPI's own keywords, references and identifiers.
pub(crate) fn holds(keyword: &str) -> Option<Holds> {
    Some(match keyword {
        "type" | "enum" | "const" | "required" | "pattern" | "minimum" | "maximum"
        | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" | "minLength" | "maxLength"
        | "minItems" | "maxItems" | "uniqueItems" | "minContains" | "maxContains"
        | "minProperties" | "maxProperties" | "dependentRequired" => Holds::Assertion,
        "description" | "title" | "format" | "default" | "examples" | "deprecated" | "readOnly"
        | "writeOnly" | "contentEncoding" | "contentMediaType" => Holds::Annotation,
        "properties" | "patternProperties" | "dependentSchemas" | "dependencies" | "$defs" => {
            Holds::NamedSchemas
        }
        "items"
        | "prefixItems"
        | "contains"
        | "unevaluatedItems"
        | "additionalProperties"
        | "propertyNames"
        | "unevaluatedProperties"
        | "oneOf"
        | "anyOf"
        | "allOf"
        | "not"
        | "if"
        | "then"
        | "else"
        | "contentSchema" => Holds::Schemas,
        _ => return None,
    })
}

/// Whether `value` is of the type called `name`.
pub(crate) fn has_type(value: &Json, name: &str) -> bool {
    value.type_name() == name
        || name == "integer" && value.as_number().is_some_and(|it| it.is_integer())
}

/// A schema as an object, even a boolean one. None at all accepts anything.
pub(crate) fn as_object(schema: Option<&Json>) -> Object {
    match schema {
        Some(Json::Object(schema)) => schema.clone(),
        Some(Json::Bool(false)) => object! { "not" => Object::new() },
        _ => Object::new(),
    }
}

/// The properties that an emended schema declares, with those that a closed base forbade.
pub(crate) fn properties(schema: &Object) -> impl Iterator<Item = &(Text, Json)> + Clone {
    let members = |key| schema.object(key).map_or(&[][..], Object::as_slice);
    members("properties").iter().chain(members(CLOSED_OUT))
}

/// `values` in their order, without repeats.
pub(crate) fn distinct<'a>(values: impl IntoIterator<Item = &'a Json>) -> Vec<Json> {
    let mut seen = foldhash::HashSet::default();
    values.into_iter().filter(|&value| seen.insert(value)).cloned().collect()
}

/// Whether a keyword's value is or contains schemas.
pub(crate) fn holds_schemas(keyword: &str) -> bool {
    matches!(holds(keyword), Some(Holds::Schemas | Holds::NamedSchemas))
}

/// Visits the schemas directly below `schema`.
pub(crate) fn subschemas<'a>(schema: &'a Object, mut visit: impl FnMut(&'a Json)) {
    for (keyword, value) in schema {
        if !matches!(value, Json::Object(_) | Json::Array(_)) {
            continue;
        }
        match (holds(keyword), value) {
            (Some(Holds::NamedSchemas), Json::Object(named)) => named.values().for_each(&mut visit),
            (Some(Holds::Schemas), Json::Array(list)) => list.iter().for_each(&mut visit),
            (Some(Holds::Schemas), one) => visit(one),
            (None, Json::Object(named)) if keyword == CLOSED_OUT => {
                named.values().for_each(&mut visit)
            }
            _ => {}
        }
    }
}

/// Visits the schemas directly below `schema` for editing, each with the keyword that holds it.
pub(crate) fn edit_subschemas(schema: &mut Object, mut edit: impl FnMut(&str, &mut Json)) {
    // Editing copies a shared object, and most schemas are leaves.
    if !schema.keys().any(|key| holds_schemas(key)) {
        return;
    }
    for (keyword, value) in schema.iter_mut() {
        match (holds(keyword), value) {
            (Some(Holds::NamedSchemas), Json::Object(named)) => {
                named.iter_mut().for_each(|(_, schema)| edit(keyword, schema));
            }
            (Some(Holds::Schemas), Json::Array(list)) => {
                list.iter_mut().for_each(|schema| edit(keyword, schema));
            }
            (Some(Holds::Schemas), one) => edit(keyword, one),
            _ => {}
        }
    }
}
