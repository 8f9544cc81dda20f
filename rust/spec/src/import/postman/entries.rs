//! The lists of keys and values that a collection keeps everywhere, in each way that it writes them.

use percent_encoding::percent_decode_str;

use crate::json::{Json, Object};

/// A header, a query parameter, a form field, a variable or a setting of an auth block.
#[derive(Default)]
pub(super) struct Entry {
    pub key: String,
    pub value: String,
    pub description: String,
    /// Its `type`, such as `file` or `secret`.
    pub kind: String,
    pub content_type: String,
    pub is_disabled: bool,
}

impl Entry {
    fn new(key: &str, value: &str) -> Self {
        Self { key: key.trim().into(), value: value.trim().into(), ..Self::default() }
    }

    pub fn of(fields: &Object) -> Self {
        let field = |key| text(fields.get(key));
        let key = text(fields.get("key").or(fields.get("id")).or(fields.get("name")));
        Self {
            description: description(fields).into(),
            kind: field("type"),
            content_type: field("contentType"),
            is_disabled: fields.flag("disabled") || fields.get("enabled") == Some(&false.into()),
            ..Self::new(&key, &field("value"))
        }
    }
}

/// Reads a list of entries, an object of values, or header lines.
pub(super) fn entries(given: Option<&Json>) -> Vec<Entry> {
    let line = |line: &str| line.split_once(':').map(|(key, value)| Entry::new(key, value));
    let mut all: Vec<_> = match given {
        Some(Json::Array(items)) => {
            let entry = |it: &Json| it.as_object().map(Entry::of).or_else(|| line(it.as_str()?));
            items.iter().filter_map(entry).collect()
        }
        Some(Json::Object(members)) => {
            members.iter().map(|(key, value)| Entry::new(key, &text(Some(value)))).collect()
        }
        Some(Json::String(lines)) => lines.lines().filter_map(line).collect(),
        _ => Vec::new(),
    };
    all.retain(|entry| !entry.key.is_empty());
    all
}

/// Reads `a=1&b=2`.
pub(super) fn pairs(query: &str) -> Vec<Entry> {
    let pairs = query.split('&').map(|pair| pair.split_once('=').unwrap_or((pair, "")));
    let entries = pairs.map(|(key, value)| Entry::new(&decoded(key), &decoded(value)));
    entries.filter(|entry| !entry.key.is_empty()).collect()
}

/// `url` without its `user:password@`, and that login.
pub(super) fn split_login(url: &str) -> (String, Option<&str>) {
    let start = url.find("://").filter(|&at| !url[..at].contains('/')).map_or(0, |at| at + 3);
    let (scheme, rest) = url.split_at(start);
    let authority = &rest[..rest.find(['/', '?', '#']).unwrap_or(rest.len())];
    // A password with one of those in it shows as a port that is no number.
    let is_cut = authority.rsplit_once(':').is_some_and(|(_, port)| {
        !port.contains(['{', ']', '@']) && !port.bytes().all(|it| it.is_ascii_digit())
    });
    let beyond = rest[authority.len()..].find('@').filter(|_| is_cut);
    match beyond.map(|at| authority.len() + at).or(authority.rfind('@')) {
        Some(at) => ([scheme, &rest[at + 1..]].concat(), Some(&rest[..at])),
        None => (url.to_owned(), None),
    }
}

pub(super) fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// A scalar as text. Anything else is empty.
pub(super) fn text(value: Option<&Json>) -> String {
    match value {
        Some(Json::String(text)) => text.into(),
        Some(scalar @ (Json::Number(_) | Json::Bool(_))) => scalar.to_string(),
        _ => String::new(),
    }
}

/// A description is a string, or an object with `content`.
pub(super) fn description(holder: &Object) -> &str {
    let given = holder.get("description");
    given.and_then(|it| it.get("content").unwrap_or(it).as_str()).unwrap_or_default()
}

/// A part of a text in which `{{name}}` stands for a variable.
pub(super) enum Piece<'a> {
    Literal(&'a str),
    Variable(&'a str),
}

pub(super) fn pieces(text: &str) -> impl Iterator<Item = Piece<'_>> {
    text.split("{{").enumerate().flat_map(|(at, part)| match part.split_once("}}") {
        _ if at == 0 => [Piece::Literal(""), Piece::Literal(part)],
        Some((name, rest)) => [Piece::Variable(name.trim()), Piece::Literal(rest)],
        None => [Piece::Literal("{{"), Piece::Literal(part)],
    })
}

/// Parses a JSON body as Postman lets one write it: with comments and bare variables.
///
/// A bare variable becomes what `value` makes of its name.
pub(super) fn parse_body(raw: &str, value: impl Fn(&str) -> Json) -> Option<Json> {
    let (mut json, mut rest) = (String::with_capacity(raw.len()), raw);
    while let Some(at) = rest.find(['"', '/', '{', '}', ']']) {
        json += &rest[..at];
        rest = &rest[at..];
        let length = if rest.starts_with('"') {
            let length = string_length(rest)?;
            json += &rest[..length];
            length
        } else if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else if rest.starts_with("/*") {
            rest.find("*/")? + 2
        } else if rest.starts_with("{{") && !rest.starts_with("{{{") {
            let end = rest.find("}}")?;
            json += &value(rest[2..end].trim()).to_string();
            end + 2
        } else {
            // Commenting out the last member leaves a comma.
            if rest.starts_with(['}', ']']) && json.trim_end().ends_with(',') {
                json.truncate(json.trim_end().len() - 1);
            }
            json += &rest[..1];
            1
        };
        rest = &rest[length..];
    }
    crate::json::parse((json + rest).as_bytes()).ok()
}

/// The length of the quoted string that `text` starts with, quotes included.
pub(super) fn string_length(text: &str) -> Option<usize> {
    let mut is_escaped = false;
    let end = text.bytes().skip(1).position(|byte| {
        let is_end = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        is_end
    });
    Some(end? + 2)
}
