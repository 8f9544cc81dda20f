//! Schemas inferred from saved values. One sample proves little, so they require no property and
//! forbid none.

use foldhash::HashMap;

use super::entries::{Entry, text};
use super::secrecy::is_secret_name;
use super::values::Values;
use crate::import::paths::{binary, put};
use crate::json::{Json, Number, Object};
use crate::object;

/// Below this many levels, a body may hold anything.
const MAX_LEVELS: usize = 32;

/// The schema of a JSON body, with or without examples.
pub(super) fn of_json(body: &Json, has_examples: bool, values: &Values) -> Object {
    infer(&[body], has_examples.then_some(""), MAX_LEVELS, values)
}

/// The schema that all `samples` fit. Without a `name` to judge them by, they give no example.
fn infer(samples: &[&Json], name: Option<&str>, levels: usize, values: &Values) -> Object {
    let mut given = samples.iter().filter(|sample| ***sample != Json::Null);
    let Some(first) = given.next().filter(|_| levels > 0) else { return Object::new() };
    if given.any(|other| other.type_name() != first.type_name()) {
        return Object::new();
    }
    let mut schema = object! { "type" => first.type_name() };
    match first {
        Json::Array(_) => {
            let items = Vec::from_iter(samples.iter().filter_map(|it| it.as_array()).flatten());
            schema.insert("items", infer(&items, name, levels - 1, values));
        }
        Json::Object(_) => {
            let members = samples.iter().filter_map(|it| it.as_object()).flatten();
            // A map may be keyed by tokens.
            let members = members.filter(|(key, _)| !key.contains("{{") && !values.is_in(key));
            let is_open = name.is_some_and(|name| !is_secret_name(name));
            let groups = grouped(members.map(|(key, value)| (key.as_str(), value)));
            let properties = groups.into_iter().map(|(key, samples)| {
                (key.into(), infer(&samples, is_open.then_some(key), levels - 1, values).into())
            });
            put(&mut schema, "properties", Object::from_iter(properties));
        }
        Json::Bool(_) => {}
        _ => {
            if let Some(example) = name.and_then(|name| values.example(name, &text(Some(first)))) {
                let example =
                    if first.as_str().is_some() { example.into() } else { (*first).clone() };
                schema.insert("examples", vec![example]);
            }
        }
    }
    if samples.contains(&&Json::Null) {
        schema.insert("type", vec![first.type_name().into(), "null".into()]);
    }
    schema
}

/// The schema of a parameter or a form field, from the entries that have its name.
pub(super) fn of_entries(name: &str, entries: &[&Entry], values: &Values) -> Object {
    let sent = Vec::from_iter(entries.iter().filter(|entry| !entry.is_disabled));
    let first = sent.first().map_or(entries[0], |entry| **entry);
    let mut schema = binary();
    if first.kind != "file" {
        let example = values.example(name, &first.value);
        // All is text on the wire, so `10` may be a count or an id.
        let kind: Json = match example.as_deref() {
            Some("true" | "false") => vec!["string".into(), "boolean".into()].into(),
            Some(it) if Number::parse(it).is_some() => {
                vec!["string".into(), "number".into()].into()
            }
            _ => "string".into(),
        };
        schema = object! { "type" => kind };
        put(&mut schema, "examples", Vec::from_iter(example.map(Json::from)));
    }
    match sent.len() > 1 || name.ends_with("[]") {
        true => object! { "type" => "array", "items" => schema },
        false => schema,
    }
}

/// The entries by name, in the order of their first use. A name must be known, and no credential.
pub(super) fn by_name<'a>(
    entries: impl IntoIterator<Item = &'a Entry>,
    values: &Values,
) -> Vec<(String, Vec<&'a Entry>)> {
    let named = entries.into_iter().map(|entry| (values.resolve(&entry.key), entry));
    grouped(named.filter(|(name, _)| !name.contains("{{") && !values.is_in(name)))
}

/// The first description among `entries`.
pub(super) fn description(entries: &[&Entry], values: &Values) -> String {
    let described = entries.iter().find(|entry| !entry.description.is_empty());
    described.map(|entry| values.prose(&entry.description)).unwrap_or_default()
}

pub(super) fn grouped<K: Clone + Eq + std::hash::Hash, V>(
    pairs: impl Iterator<Item = (K, V)>,
) -> Vec<(K, Vec<V>)> {
    let (mut groups, mut positions) = (Vec::new(), HashMap::default());
    for (key, value) in pairs {
        let at = *positions.entry(key.clone()).or_insert(groups.len());
        if at == groups.len() {
            groups.push((key, Vec::new()));
        }
        groups[at].1.push(value);
    }
    groups
}
