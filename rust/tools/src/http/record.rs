//! Turns an emended operation into an entry.
//!
//! The record keeps all that shapes a request, extensions included. It loses what the card holds,
//! callbacks, samples, and all of the responses but the schemas and header names of the
//! successful ones.

use toolvane_spec::json::{Json, Object};
use toolvane_spec::{UNRESOLVED, object};

use super::media::Media;
use super::operation::{Operation, members};
use super::{effect, parameters};
use crate::{Card, Entry, prose};

/// Returns the entry, or the reason why the operation cannot be called as its author meant.
pub(crate) fn entry(
    name: String,
    method: &str,
    path: &str,
    operation: Json,
) -> Result<Entry, String> {
    let mut record = members(operation, "the operation")?;
    if let Some(lost) = record.items(UNRESOLVED).first() {
        return Err(format!("a parameter or the body refers to {lost}, which cannot be found"));
    }
    parameters::repair(&mut record, path)?;
    trim_body(&mut record)?;
    if let Some(responses) = record.object_mut("responses") {
        trim_responses(responses);
    }

    let method = method.to_ascii_lowercase();
    let text = |key| record.string(key).unwrap_or_default();
    let id = text("operationId");
    let tags = record.items("tags").iter().filter_map(Json::as_str);
    let mut card = Card {
        operation_id: (!id.is_empty() && id != name).then(|| id.to_owned()),
        summary: prose::summary(text("summary"), text("description")),
        tags: tags.map(str::to_owned).collect(),
        examples: prose::examples(&record),
        deprecated: record.flag("deprecated"),
        read_only: false,
        path: Some(path.to_owned()),
        method: Some(method),
        name,
    };
    card.read_only = effect::is_read(&card, Operation(&record));
    record.retain(|key, _| {
        !matches!(key.as_str(), "operationId" | "tags" | "deprecated" | "callbacks")
            && !is_sample(key)
    });
    Ok(Entry { card, record })
}

/// Matches `examples`, `x-codeSamples`, `x-ms-examples` and the like.
fn is_sample(key: &str) -> bool {
    key.ends_with("amples") || key.ends_with("ample")
}

/// Every media type stays, so that a later release can choose differently without the source.
fn trim_body(record: &mut Object) -> Result<(), String> {
    let Some(body) = record.remove("requestBody").filter(|body| *body != Json::Null) else {
        return Ok(());
    };
    let mut body = members(body, "the request body")?;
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
            *response = response.as_object().map(trim_response).unwrap_or_default().into();
        }
        success
    });
}

fn trim_response(response: &Object) -> Object {
    let mut trimmed = trim_content(response).unwrap_or_default();
    if let Some(headers) = response.object("headers").filter(|headers| !headers.is_empty()) {
        let names = headers.keys().map(|name| (name.clone(), Object::new().into()));
        trimmed.insert("headers", names.collect::<Object>());
    }
    trimmed
}

fn trim_content(response: &Object) -> Option<Object> {
    let chosen = Media::choose(response)?;
    let content = response.object("content")?.keys().map(|name| {
        let schema = chosen.schema.filter(|_| name == chosen.name);
        let media = schema.map(|schema| object! { "schema" => schema.clone() });
        (name.clone(), media.unwrap_or_default().into())
    });
    Some(object! { "content" => content.collect::<Object>() })
}
