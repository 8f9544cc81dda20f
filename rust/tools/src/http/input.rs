//! An operation's input schema: its parameters grouped by place, and its body.

use toolvane_spec::json::{Json, Object, Text};
use toolvane_spec::object;

use super::media::{Format, Media};
use super::omitted::Supplied;
use super::operation::{Operation, PLACES, Parameter};
use crate::schema::Bundle;

pub(crate) fn input_schema(operation: Operation, context: &Object, bundle: &mut Bundle) -> Object {
    let supplied = Supplied::new(operation, context);
    let mut groups = Members::default();
    for place in PLACES {
        let mut group = Members::default();
        for parameter in operation.parameters() {
            if parameter.place == place && supplied.reason(parameter).is_none() {
                let schema = parameter_schema(parameter, bundle);
                group.add(parameter.name, schema, parameter.fields.flag("required"));
            }
        }
        if !group.properties.is_empty() {
            let required = !group.required.is_empty();
            groups.add(place, group.into_schema(), required);
        }
    }
    if let Some((body, media)) = operation.body() {
        let mut schema = body_schema(media, bundle);
        describe(&mut schema, body);
        groups.add("body", schema, body.flag("required"));
    }
    groups.into_schema()
}

/// The members of an object that allows no others.
#[derive(Default)]
struct Members {
    properties: Object,
    required: Vec<Json>,
}

impl Members {
    /// Of two declarations of one name, the first counts.
    fn add(&mut self, name: &str, schema: Object, required: bool) {
        if !self.properties.contains(name) {
            let name = Text::from(name);
            self.required.extend(required.then(|| name.clone().into()));
            self.properties.insert(name, schema);
        }
    }

    fn into_schema(self) -> Object {
        let mut schema = object! { "type" => "object", "properties" => self.properties };
        if !self.required.is_empty() {
            schema.insert("required", self.required);
        }
        schema.insert("additionalProperties", false);
        schema
    }
}

fn parameter_schema(parameter: Parameter, bundle: &mut Bundle) -> Object {
    let fields = parameter.fields;
    let mut schema = bundle.open(parameter.schema());
    describe(&mut schema, fields);
    if fields.flag("deprecated") {
        schema.insert("deprecated", true);
    }
    let named = fields.object("examples").into_iter().flat_map(Object::values);
    let examples = fields.get("example").into_iter().chain(named.filter_map(|e| e.get("value")));
    let examples: Vec<Json> = examples.cloned().collect();
    if !examples.is_empty() {
        schema.insert("examples", examples);
    }
    schema
}

/// A body that is neither JSON nor a form is given as a string, whatever structure it has.
fn body_schema(media: Media, bundle: &mut Bundle) -> Object {
    let mut schema = bundle.open(media.schema);
    match (media.format, schema.string("type")) {
        (Format::Json, _) | (Format::Text, Some("integer" | "number" | "boolean")) => {}
        (Format::Form | Format::Multipart, _) => {
            if schema.is_empty() {
                schema.insert("type", "object");
            }
        }
        (_, Some("string")) => {
            schema.insert("contentMediaType", media.name);
        }
        _ => {
            let mut text = object! { "type" => "string", "contentMediaType" => media.name };
            if !schema.is_empty() {
                text.insert("contentSchema", schema);
            }
            return text;
        }
    }
    schema
}

/// Puts the description of a parameter or body before that of its schema.
fn describe(schema: &mut Object, holder: &Object) {
    let Some(outer) = holder.string("description").map(str::trim).filter(|text| !text.is_empty())
    else {
        return;
    };
    let description = match schema.string("description").map(str::trim) {
        Some(inner) if inner.contains(outer) => return,
        Some(inner) if !outer.contains(inner) => format!("{outer}\n\n{inner}").into(),
        _ => Text::from(outer),
    };
    schema.insert("description", description);
}
