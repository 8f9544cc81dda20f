//! Request bodies, and the shapes of saved responses.

use super::entries::{Entry, entries, pairs, parse_body, string_length, text};
use super::schema::{by_name, description, of_entries, of_json};
use super::values::Values;
use crate::import::paths::{binary, content, put};
use crate::json::{Json, Object};
use crate::object;

const JSON: &str = "application/json";
const FORM: &str = "application/x-www-form-urlencoded";

/// The `content` of a request's body, unless Postman would send none.
pub(super) fn request(body: &Object, headers: &[Entry], values: &Values) -> Option<Object> {
    let declared = media_types(headers, "content-type", values).into_iter().next();
    let mode = body.string("mode").filter(|_| !body.flag("disabled"))?;
    let given = body.get(mode)?;
    match (mode, given) {
        ("urlencoded", Json::String(query)) => form(FORM, &pairs(query), values),
        ("urlencoded", _) => form(FORM, &entries(Some(given)), values),
        ("formdata", _) => form("multipart/form-data", &entries(Some(given)), values),
        ("file", _) => {
            Some(content(declared.as_deref().unwrap_or("application/octet-stream"), binary()))
        }
        ("graphql", _) => Some(content(JSON, graphql(given, values))),
        ("raw", Json::String(saved)) if !saved.is_empty() => {
            let language = body.get("options").and_then(|it| it.get("raw")?.get("language"));
            let implied = language.and_then(Json::as_str).map(|language| match language {
                "json" => JSON,
                "xml" => "application/xml",
                "html" => "text/html",
                "javascript" => "application/javascript",
                _ => "text/plain",
            });
            raw(saved, declared.as_deref().or(implied), values)
        }
        _ => None,
    }
}

fn raw(saved: &str, media_type: Option<&str>, values: &Values) -> Option<Object> {
    let parsed = json(saved, values);
    let is_json = matches!(parsed, Some(Json::Object(_) | Json::Array(_)));
    let media_type = media_type.unwrap_or(if is_json { JSON } else { "text/plain" });
    if media_type.starts_with(FORM) {
        return form(media_type, &pairs(saved), values);
    }
    let mut schema = object! { "type" => "string" };
    if media_type.contains("json") && !media_type.contains("ndjson") {
        schema = parsed.map(|body| of_json(&body, true, values)).unwrap_or_default();
    } else if media_type.contains("xml") {
        let outline = Some(values.prose(&xml_outline(saved))).filter(|it| !it.is_empty());
        put(&mut schema, "examples", Vec::from_iter(outline.map(Json::from)));
    }
    Some(content(media_type, schema))
}

fn json(saved: &str, values: &Values) -> Option<Json> {
    parse_body(saved, |name| {
        let example = values.example(name, &["{{", name, "}}"].concat());
        example.and_then(|it| crate::json::parse(it.as_bytes()).ok()).unwrap_or_default()
    })
}

fn form(media_type: &str, fields: &[Entry], values: &Values) -> Option<Object> {
    let (mut properties, mut encoding) = (Object::new(), Object::new());
    for (name, entries) in by_name(fields, values) {
        let mut schema = of_entries(&name, &entries, values);
        put(&mut schema, "description", description(&entries, values));
        if let Some(own) = media_type_of(&entries[0].content_type, values) {
            encoding.insert(name.as_str(), object! { "contentType" => own });
        }
        properties.insert(name, schema);
    }
    if properties.is_empty() {
        return None;
    }
    let mut media =
        object! { "schema" => object! { "type" => "object", "properties" => properties } };
    put(&mut media, "encoding", encoding);
    Some(object! { media_type => media })
}

fn graphql(given: &Json, values: &Values) -> Object {
    let mut query = object! { "type" => "string" };
    let outline = graphql_outline(&text(given.get("query"))).map(|it| values.prose(&it));
    put(&mut query, "examples", Vec::from_iter(outline.map(Json::from)));
    let variables = match given.get("variables") {
        Some(Json::String(saved)) => json(saved, values),
        other => other.cloned(),
    };
    let variables = variables.filter(|it| it.as_object().is_some()).unwrap_or(Object::new().into());
    let properties = object! { "query" => query, "variables" => of_json(&variables, true, values) };
    object! { "type" => "object", "properties" => properties, "required" => vec!["query".into()] }
}

/// A GraphQL document with its strings emptied and its comments removed.
fn graphql_outline(query: &str) -> Option<String> {
    let (mut outline, mut rest) = (String::new(), query);
    while let Some(at) = rest.find(['"', '#']) {
        outline += &rest[..at];
        rest = &rest[at..];
        if rest.starts_with('#') {
            rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
            continue;
        }
        outline += "\"\"";
        rest = match rest.strip_prefix("\"\"\"") {
            Some(block) => block.split_once("\"\"\"")?.1,
            None => &rest[string_length(rest)?..],
        };
    }
    Some(outline + rest).filter(|outline| !outline.trim().is_empty())
}

/// The tags of an XML document, with no text and with no attribute values but namespaces.
fn xml_outline(mut rest: &str) -> String {
    let mut outline = String::new();
    while let Some((_, after)) = rest.split_once('<') {
        let skipped = [("!--", "-->"), ("![CDATA[", "]]>"), ("!", ">"), ("?", ">")];
        if let Some((_, close)) = skipped.iter().find(|(open, _)| after.starts_with(open)) {
            rest = after.split_once(close).map_or("", |(_, rest)| rest);
            continue;
        }
        outline.push('<');
        rest = after;
        while let Some(at) = rest.find(['"', '\'', '>']) {
            let (head, mark, tail) = (&rest[..at], &rest[at..=at], &rest[at + 1..]);
            outline.extend([head, mark]);
            rest = tail;
            if mark == ">" {
                break;
            }
            let value;
            (value, rest) = tail.split_once(mark).unwrap_or_default();
            outline.extend([if head.contains("xmlns") { value } else { "" }, mark]);
        }
    }
    outline
}

/// The Responses Object for a request's saved responses. None of their values is copied.
pub(super) fn responses(saved: &[Json], sent: &[Entry], values: &Values) -> Object {
    let mut responses = Object::new();
    for response in saved.iter().filter_map(Json::as_object) {
        let code = text(response.get("code")).parse::<u16>().ok();
        let code = code.filter(|code| (100..600).contains(code)).unwrap_or(200).to_string();
        if responses.contains(&code) {
            continue;
        }
        let body = response.string("body").unwrap_or_default();
        let parsed = json(body, values).filter(|it| matches!(it, Json::Object(_) | Json::Array(_)));
        let declared = media_types(&entries(response.get("header")), "content-type", values);
        let declared = declared.first().and_then(|it| it.split(';').next());
        let mut fields = object! { "description" => values.prose(&text(response.get("status"))) };
        if let Some(media_type) = declared.or(parsed.as_ref().map(|_| JSON)) {
            let schema = parsed.map(|body| of_json(&body, false, values)).unwrap_or_default();
            fields.insert("content", content(media_type, schema));
        }
        responses.insert(code, fields);
    }
    if !responses.keys().any(|code| code.starts_with('2')) {
        responses.insert("200", object! { "description" => "Success" });
    }
    // A tool asks for the media types of its responses, so this keeps the request's `Accept`.
    let accepted = media_types(sent, "accept", values).into_iter().filter(|it| !it.contains('*'));
    let accepted = Object::from_iter(accepted.map(|name| (name.into(), Object::new().into())));
    let success = responses.iter_mut().find(|(code, _)| code.starts_with('2'));
    if let Some((_, Json::Object(success))) = success
        && !success.contains("content")
    {
        put(success, "content", accepted);
    }
    responses
}

fn media_types(headers: &[Entry], name: &str, values: &Values) -> Vec<String> {
    let named = headers.iter().filter(|it| !it.is_disabled && it.key.eq_ignore_ascii_case(name));
    let listed = named.flat_map(|header| header.value.split(','));
    listed.filter_map(|saved| media_type_of(saved, values)).collect()
}

fn media_type_of(saved: &str, values: &Values) -> Option<String> {
    let name = values.resolve(saved.trim());
    (name.contains('/') && !name.contains("{{") && !values.is_in(&name)).then_some(name)
}
