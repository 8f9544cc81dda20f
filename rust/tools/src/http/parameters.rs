//! Repairing an operation's parameters.
//!
//! Afterwards every parameter has a name and one of the four places, and every path variable is a
//! required parameter.

use foldhash::HashMap;
use toolvane_spec::json::{Json, Object, Text};
use toolvane_spec::object;

use super::operation::{PLACES, members};
use super::template;

/// Returns the reason if some parameter has no evident meaning.
pub(super) fn repair(record: &mut Object, path: &str) -> Result<(), String> {
    let given = match record.remove("parameters") {
        Some(Json::Array(given)) => given,
        None | Some(Json::Null) => Vec::new(),
        Some(other) => {
            return Err(format!("`parameters` should be an array, not {}", other.type_name()));
        }
    };
    let mut parameters: Vec<Json> = Vec::with_capacity(given.len());
    let mut form = Vec::new();
    // Whether each variable is declared, under either of its spellings.
    let mut declared: HashMap<&str, bool> =
        template::variables(path).flat_map(|v| [(v.name, false), (v.spelling, false)]).collect();
    let query = template::split_outside_variables(path, b"?").1;

    for parameter in given.into_iter().filter(|parameter| *parameter != Json::Null) {
        let mut fields = members(parameter, "a parameter")?;
        if fields.contains("type") && !fields.contains("schema") && !fields.contains("content") {
            fields.insert("schema", own_schema(&fields));
        }
        let name = fields.string("name").ok_or("a parameter has no name")?;
        let variable = declared.get_mut(name);
        let place = match fields.string("in") {
            Some("body") if !record.contains("requestBody") => {
                record.insert("requestBody", json_body(fields));
                continue;
            }
            Some("formData") if !record.contains("requestBody") => {
                form.push((Text::from(name), fields));
                continue;
            }
            Some(given) => {
                PLACES.into_iter().find(|place| place.eq_ignore_ascii_case(given)).ok_or_else(
                    || format!("parameter {name:?} is in {given:?}, where it cannot be sent"),
                )?
            }
            None if variable.is_some() => "path",
            None => return Err(format!("parameter {name:?} does not say where it goes (`in`)")),
        };
        // In `/search?q={q}` the variable may as well be declared as a query parameter.
        if let Some(declared) = variable
            && (place == "path" || place == "query" && query.contains(name))
        {
            *declared = true;
            if place == "path" && !fields.flag("required") {
                fields.insert("required", true);
            }
        }
        if fields.string("in") != Some(place) {
            fields.insert("in", place);
        }
        parameters.push(fields.into());
    }

    for variable in template::variables(path) {
        if !declared[variable.name] && !declared[variable.spelling] {
            declared.insert(variable.name, true);
            let schema = object! { "type" => "string" };
            let fields = object! {
                "name" => variable.name, "in" => "path", "required" => true, "schema" => schema,
            };
            parameters.push(fields.into());
        }
    }
    if !form.is_empty() && record.insert("requestBody", form_body(form)).is_some() {
        return Err("it has both a body and form parameters".to_owned());
    }
    if !parameters.is_empty() {
        record.insert("parameters", parameters);
    }
    Ok(())
}

/// The schema of a parameter that states its type itself, as in Swagger 2.0.
fn own_schema(fields: &Object) -> Object {
    let keyword = |(key, value): &(Text, Json)| match (key.as_str(), value) {
        ("type", _) => ["string", "integer", "number", "boolean", "array", "object"]
            .contains(&value.as_str()?)
            .then(|| (key.clone(), value.clone())),
        ("format", Json::String(_)) | ("enum", Json::Array(_)) | ("default", _) => {
            Some((key.clone(), value.clone()))
        }
        ("items", Json::Object(items)) => Some((key.clone(), own_schema(items).into())),
        _ => None,
    };
    match fields.string("type") {
        Some("file") => object! { "type" => "string", "format" => "binary" },
        _ => fields.iter().filter_map(keyword).collect(),
    }
}

fn json_body(mut fields: Object) -> Object {
    let media: Object = fields.remove("schema").map(|s| ("schema".into(), s)).into_iter().collect();
    fields.retain(|key, _| key == "description" || key == "required");
    fields.insert("content", object! { "application/json" => media });
    fields
}

fn form_body(form: Vec<(Text, Object)>) -> Object {
    let mut media_type = "application/x-www-form-urlencoded";
    let (mut properties, mut required) = (Object::new(), Vec::<Json>::new());
    for (name, fields) in form {
        let mut schema = fields.object("schema").cloned().unwrap_or_default();
        if schema.string("format") == Some("binary") {
            media_type = "multipart/form-data";
        }
        if let Some(description) = fields.string("description") {
            schema.insert("description", description);
        }
        if properties.insert(name.clone(), schema).is_none() && fields.flag("required") {
            required.push(name.into());
        }
    }
    let is_required = !required.is_empty();
    let schema = object! { "type" => "object", "properties" => properties, "required" => required };
    let content = object! { media_type => object! { "schema" => schema } };
    object! { "required" => is_required, "content" => content }
}
