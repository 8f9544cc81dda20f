//! An emended operation becomes an entry.
//!
//! Afterwards every parameter has a name and a known place, and every path variable is a required
//! parameter. The record keeps all that shapes a request, extensions included. It loses what the
//! card holds, callbacks, samples, and all of the responses but the schemas of the successful ones.

use foldhash::HashMap;
use toolvane_spec::json::{Json, Object};
use toolvane_spec::{UNRESOLVED, object};

use super::media::Media;
use super::operation::{Operation, PLACES};
use super::{effect, template};
use crate::{Card, Entry, prose};

/// Returns the entry, or the reason why the operation cannot be called as its author meant.
pub(crate) fn entry(
    name: String,
    method: &str,
    path: &str,
    operation: Json,
) -> Result<Entry, String> {
    let mut record = resolved(operation, "the operation")?;
    if let Some(lost) = record.items(UNRESOLVED).first() {
        return Err(format!("a parameter or the body refers to {lost}, which cannot be found"));
    }
    mend_parameters(&mut record, path)?;
    trim_body(&mut record)?;
    if let Some(responses) = record.object_mut("responses") {
        trim_responses(responses);
    }

    let method = method.to_ascii_lowercase();
    let text = |key| record.string(key).unwrap_or_default();
    let id = text("operationId");
    let tags = record.items("tags").iter().filter_map(Json::as_str);
    let card = Card {
        operation_id: (!id.is_empty() && id != name).then(|| id.to_owned()),
        summary: prose::summary(text("summary"), text("description")),
        tags: tags.map(str::to_owned).collect(),
        deprecated: record.flag("deprecated"),
        read_only: effect::is_read(&method, path, id, Operation(&record)),
        path: Some(path.to_owned()),
        method: Some(method),
        name,
    };
    record.retain(|key, _| {
        !matches!(key.as_str(), "operationId" | "tags" | "deprecated" | "callbacks")
            && !is_sample(key)
    });
    Ok(Entry { card, record })
}

/// The members of `value`, unless it is no object or a reference that emending could not follow.
pub(crate) fn resolved(value: Json, what: &str) -> Result<Object, String> {
    match value {
        Json::Object(object) => match object.string("$ref") {
            Some(target) => Err(format!("{what} refers to {target:?}, which cannot be found")),
            None => Ok(object),
        },
        other => Err(format!("{what} should be an object, not {}", other.type_name())),
    }
}

/// Matches `examples`, `x-codeSamples`, `x-ms-examples` and their kin.
fn is_sample(key: &str) -> bool {
    key.ends_with("amples") || key.ends_with("ample")
}

fn mend_parameters(record: &mut Object, path: &str) -> Result<(), String> {
    let mut parameters = match record.get_mut("parameters").map(std::mem::take) {
        Some(Json::Array(parameters)) => parameters,
        None | Some(Json::Null) => Vec::new(),
        Some(other) => {
            return Err(format!("`parameters` should be an array, not {}", other.type_name()));
        }
    };
    parameters.retain(|parameter| !matches!(parameter, Json::Null));

    // Whether each variable is declared, under either of its spellings.
    let mut declared: HashMap<&str, bool> =
        template::variables(path).flat_map(|v| [(v.name, false), (v.spelling, false)]).collect();
    for parameter in &mut parameters {
        let mut fields = resolved(std::mem::take(parameter), "a parameter")?;
        let name = fields.string("name").ok_or("a parameter has no name")?;
        let variable = declared.get_mut(name);
        let place = match fields.string("in") {
            Some(given) => {
                PLACES.into_iter().find(|place| place.eq_ignore_ascii_case(given)).ok_or_else(
                    || format!("parameter {name:?} is in {given:?}, which is no part of a request"),
                )?
            }
            None if variable.is_some() => "path",
            None => return Err(format!("parameter {name:?} does not say where it goes (`in`)")),
        };
        // In `/search?q={q}` the variable may as well be declared as a query parameter.
        let after_query_mark = || path.split_once('?').is_some_and(|(_, rest)| rest.contains(name));
        if let Some(declared) = variable
            && (place == "path" || place == "query" && after_query_mark())
        {
            *declared = true;
            if place == "path" && !fields.flag("required") {
                fields.insert("required", true);
            }
        }
        if fields.string("in") != Some(place) {
            fields.insert("in", place);
        }
        *parameter = fields.into();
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
    match parameters.is_empty() {
        true => record.remove("parameters"),
        false => record.insert("parameters", parameters),
    };
    Ok(())
}

/// Every media type stays, so that a later release can choose differently without the source.
fn trim_body(record: &mut Object) -> Result<(), String> {
    let Some(body) = record.remove("requestBody").filter(|body| *body != Json::Null) else {
        return Ok(());
    };
    let mut body = resolved(body, "the request body")?;
    if body.object("content").is_none_or(Object::is_empty) && body.flag("required") {
        body.insert("content", object! { "application/json" => Object::new() });
    }
    for (_, media) in body.object_mut("content").into_iter().flat_map(Object::iter_mut) {
        if let Json::Object(media) = media {
            media.retain(|key, _| !is_sample(key));
        }
    }
    record.insert("requestBody", body);
    Ok(())
}

/// The names of the other media types stay, for the `Accept` header.
fn trim_responses(responses: &mut Object) {
    let any_success = responses.keys().any(|status| status.starts_with('2'));
    responses.retain(|status, response| {
        let success = if any_success { status.starts_with('2') } else { status == "default" };
        if success {
            *response = response.as_object().and_then(lean_response).unwrap_or_default().into();
        }
        success
    });
}

fn lean_response(response: &Object) -> Option<Object> {
    let chosen = Media::choose(response)?;
    let content = response.object("content")?.keys().map(|name| {
        let schema = chosen.schema.filter(|_| name == chosen.name);
        let media = schema.map(|schema| object! { "schema" => schema.clone() });
        (name.clone(), media.unwrap_or_default().into())
    });
    Some(object! { "content" => content.collect::<Object>() })
}
