//! An operation's input schema: its parameters grouped by place, and its body.

use toolvane_spec::json::{Json, Object, Text};
use toolvane_spec::object;

use super::body::RequestBody;
use super::form::Fields;
use super::media::{Format, Media};
use super::omitted::Supplied;
use super::operation::{Operation, PLACES, Parameter};
use crate::Error;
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
    if let Some(body) = operation.request_body() {
        let mut schema = any_body(body, bundle);
        describe(&mut schema, body.fields);
        groups.add("body", schema, body.fields.flag("required"));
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

/// Accepts the values of each media type that a value can choose.
fn any_body(body: RequestBody, bundle: &mut Bundle) -> Object {
    if let Some((list, other)) = body.patches() {
        return either_patch(list, other, bundle);
    }
    let usual = body_schema(body.usual, bundle);
    let is_any_object = usual.string("type") == Some("object") && !usual.contains("properties");
    if body.usual.is_json_patch() && is_any_object {
        return object! { "anyOf" => vec![Json::from(usual), json_patch().into()] };
    }
    with_upload(usual, body, bundle).unwrap_or_else(|error| {
        bundle.fail(error);
        Object::new()
    })
}

/// Kubernetes gives all its patch types one schema, which says only that a patch is an object.
fn either_patch(list: Media, other: Media, bundle: &mut Bundle) -> Object {
    let is_list = |schema: &Object| schema.string("type") == Some("array");
    let merges = other.name.contains("/merge-patch");
    let (mut list, mut other) = (bundle.open(list.schema), bundle.open(other.schema));
    if !is_list(&list) {
        list = json_patch();
    }
    if other.is_empty() || other == list && is_list(&other) {
        other = object! { "type" => "object", "description" => "The fields to change." };
    }
    // A model may know `kubectl patch`, which merges lists.
    if merges {
        describe(&mut other, &object! { "description" => MERGE_PATCH });
    }
    object! { "anyOf" => vec![Json::from(other), list.into()] }
}

/// RFC 7396.
const MERGE_PATCH: &str = "A JSON merge patch, in which a list replaces the whole old list.";

/// RFC 6902.
fn json_patch() -> Object {
    let names = ["add", "remove", "replace", "move", "copy", "test"].map(Json::from).to_vec();
    let properties = object! {
        "op" => object! { "type" => "string", "enum" => names },
        "path" => object! { "type" => "string" },
        "from" => object! { "type" => "string" },
        "value" => Object::new(),
    };
    let required = vec![Json::from("op"), "path".into()];
    let step = object! { "type" => "object", "properties" => properties, "required" => required };
    object! { "type" => "array", "description" => "A JSON Patch.", "items" => step }
}

/// The `usual` schema, widened to take the files that only the multipart type lists.
fn with_upload(mut usual: Object, body: RequestBody, bundle: &mut Bundle) -> Result<Object, Error> {
    let upload = body.upload(bundle.source())?;
    let Some((media, parts)) = upload.filter(|(media, _)| media.schema != body.usual.schema) else {
        return Ok(usual);
    };
    let (plain, multipart) = (Fields::of(body.usual, bundle.source())?, body_schema(media, bundle));
    let is_file = |name: &&str| parts.is_file(name);
    let (files, others): (Vec<_>, Vec<_>) = parts.names().partition(is_file);
    // A union would spell most of a large schema twice.
    let only_adds_files = !files.is_empty()
        && files.iter().all(|name| !plain.lists(name))
        && others.iter().all(|name| plain.schema(name) == parts.schema(name))
        && usual.items("required").iter().all(|name| multipart.items("required").contains(name));
    match usual.object_mut("properties").filter(|_| only_adds_files) {
        Some(properties) => {
            for name in files {
                properties.insert(name, bundle.open(parts.schema(name)));
            }
            Ok(usual)
        }
        None => Ok(object! { "anyOf" => vec![Json::from(usual), multipart.into()] }),
    }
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
