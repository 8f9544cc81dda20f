//! The schemas directly inside a record or a list.

use foldhash::HashSet;
use toolvane_spec::json::{Json, Object, Text};
use toolvane_spec::object;

use crate::schema::distinct;

#[derive(Clone)]
pub(in crate::dialect) struct Field {
    pub name: Text,
    pub schema: Json,
    pub required: bool,
}

/// Every property that a record names, since a closed object could not be given any other.
pub(in crate::dialect) fn fields(record: &Object) -> Vec<Field> {
    let mut all = record.object("properties").cloned().unwrap_or_default();
    let dependent = record.object("dependentSchemas").into_iter().flat_map(Object::values);
    let conditional = ["then", "else"].into_iter().filter_map(|keyword| record.get(keyword));
    let conditions = conditional.chain(dependent).chain(record.items("anyOf"));
    let conditions: Vec<&Object> = conditions.filter_map(Json::as_object).collect();

    let mut conditional = Object::new();
    for (name, schema) in conditions.iter().filter_map(|it| it.object("properties")).flatten() {
        match conditional.get_mut(name).and_then(Json::as_array_mut) {
            Some(schemas) => schemas.push(schema.clone()),
            None => _ = conditional.insert(name.clone(), vec![schema.clone()]),
        }
    }
    let conditional = conditional
        .into_iter()
        .map(|(name, all)| (name, all.as_array().map(Vec::from).map(any_of)));
    let demanded = conditions.iter().copied().chain([record]).flat_map(|it| it.items("required"));
    let unlisted = demanded.filter_map(Json::as_str).map(|name| (name.into(), None));
    for (name, schema) in conditional.chain(unlisted) {
        if !all.contains(&name) {
            all.insert(name, schema.or_else(|| others(record)).unwrap_or(Json::Bool(true)));
        }
    }

    let required: HashSet<&str> =
        record.items("required").iter().filter_map(Json::as_str).collect();
    let fields = all.iter().map(|(name, schema)| Field {
        required: required.contains(name.as_str()),
        name: name.clone(),
        schema: schema.clone(),
    });
    fields.filter(|field| field.required || field.schema != Json::Bool(false)).collect()
}

/// The schema of unlisted properties, if the record allows them explicitly.
pub(in crate::dialect) fn others(record: &Object) -> Option<Json> {
    let patterned = record.object("patternProperties").into_iter().flat_map(Object::values);
    let schemas = patterned.chain(rest(record)).filter(|schema| **schema != Json::Bool(false));
    let schemas: Vec<Json> = schemas.cloned().collect();
    (!schemas.is_empty()).then(|| any_of(schemas))
}

/// Whether a record forbids unlisted properties.
pub(super) fn is_closed(record: &Object) -> bool {
    rest(record) == Some(&Json::Bool(false)) && others(record).is_none()
}

fn rest(record: &Object) -> Option<&Json> {
    record.get("additionalProperties").or_else(|| record.get("unevaluatedProperties"))
}

/// Whether `schema` accepts every value.
pub(super) fn says_nothing(schema: &Json) -> bool {
    schema.as_object().is_none_or(|it| it.keys().all(|key| super::shape::is_plain_annotation(key)))
}

/// A schema for every item of a list. That of a tuple allows any of its positions.
pub(in crate::dialect) fn item(list: &Object) -> Json {
    let positions = list.items("prefixItems");
    let rest = list.get("items").filter(|rest| positions.is_empty() || !says_nothing(rest));
    any_of(distinct(positions.iter().chain(rest)))
}

fn any_of(mut schemas: Vec<Json>) -> Json {
    match schemas.len() {
        0 => Json::Bool(true),
        1 => schemas.remove(0),
        _ => object! { "anyOf" => schemas }.into(),
    }
}
