//! OpenAPI's `style` and `explode`: how a value is serialized.
//!
//! The standard stops at one level. Deeper values become `a[b][0]` where there are pairs, as
//! Stripe, Rails and PHP read them, and JSON text elsewhere.

use std::borrow::Cow;

use toolvane_spec::json::{Json, Object};

use super::escape::Escape;
use crate::http::{Format, Media};

/// The way that a parameter or a form field is written.
#[derive(Clone, Copy)]
pub(super) struct Style<'a> {
    name: &'a str,
    explode: bool,
    /// What separates the items of a value that is not exploded.
    delimiter: &'static str,
    /// The format of a parameter that has `content` instead of a style.
    content: Option<Format>,
    escape: Escape,
}

impl<'a> Style<'a> {
    /// Reads a Parameter Object or an Encoding Object.
    pub fn new(fields: &'a Object, default: &'a str, escape: Escape) -> Self {
        let name = fields.string("style").unwrap_or(default);
        let delimiter = match fields.string("x-collectionFormat").unwrap_or(name) {
            "spaceDelimited" | "ssv" => " ",
            "pipeDelimited" | "pipes" => "|",
            "tsv" => "\t",
            _ => ",",
        };
        let explodes = name == "form" && delimiter == ",";
        let explode = fields.get("explode").and_then(Json::as_bool).unwrap_or(explodes);
        let content = Media::choose(fields).map(|media| media.format);
        Style { name, explode, delimiter, content, escape }
    }

    /// The style of a query parameter or a field of a URL-encoded form.
    pub fn of_pairs(fields: &'a Object) -> Self {
        let escape = if fields.flag("allowReserved") { Escape::Reserved } else { Escape::Value };
        Style::new(fields, "form", escape)
    }

    /// Whether an object's members are written under their own names alone.
    pub fn spreads(self) -> bool {
        self.explode && self.name != "deepObject" && self.content.is_none()
    }

    /// Whether a list or an object inside the value is written as pairs, not as JSON text.
    pub fn nests(self) -> bool {
        self.name == "deepObject" || self.spreads()
    }

    /// The value in a path or a header.
    pub fn text(self, name: &str, value: &Json) -> String {
        let separator = match self.name {
            "matrix" => {
                let pair = |(name, text): (String, String)| match text.as_str() {
                    "" => format!(";{name}"),
                    _ => format!(";{name}={text}"),
                };
                return self.pairs(name, value).into_iter().map(pair).collect();
            }
            "label" => ".",
            _ => ",",
        };
        let text = match value {
            _ if !self.spreads() => self.joined(value),
            Json::Array(items) => self.each(items).join(separator),
            Json::Object(members) => {
                let pairs = members.iter().map(|(key, value)| (self.key(key), self.atom(value)));
                join(&pairs.collect::<Vec<_>>(), separator)
            }
            _ => self.atom(value),
        };
        if self.name == "label" { format!(".{text}") } else { text }
    }

    /// The names and values in a query, a form or a cookie.
    pub fn pairs(self, name: &str, value: &Json) -> Vec<(String, String)> {
        let mut pairs = Vec::new();
        match value {
            _ if self.name == "deepObject" => self.nest(name, value, &mut pairs),
            _ if !self.spreads() => pairs.push((self.key(name), self.joined(value))),
            Json::Object(members) => {
                members.iter().for_each(|(key, value)| self.repeat(key, value, &mut pairs));
            }
            _ => self.repeat(name, value, &mut pairs),
        }
        pairs
    }

    /// One pair for each item of a flat list, and brackets for anything deeper.
    pub fn repeat(self, name: &str, value: &Json, pairs: &mut Vec<(String, String)>) {
        match value {
            Json::Array(items) if !items.iter().any(is_container) => {
                pairs.extend(items.iter().map(|item| (self.key(name), self.atom(item))));
            }
            _ => self.nest(name, value, pairs),
        }
    }

    fn nest(self, name: &str, value: &Json, pairs: &mut Vec<(String, String)>) {
        let stem = name.strip_suffix("[]").unwrap_or(name);
        match value {
            Json::Array(items) => {
                for (at, item) in items.iter().enumerate() {
                    self.nest(&format!("{stem}[{at}]"), item, pairs);
                }
            }
            Json::Object(members) => {
                for (key, member) in members {
                    self.nest(&format!("{name}[{key}]"), member, pairs);
                }
            }
            _ => pairs.push((self.key(name), self.atom(value))),
        }
    }

    fn joined(self, value: &Json) -> String {
        let delimiter = match self.delimiter {
            "," => ",".to_owned(),
            other => self.escape.apply(other),
        };
        match value {
            _ if self.content == Some(Format::Json) => self.escape.apply(&value.to_string()),
            _ if self.content.is_some() => self.atom(value),
            Json::Array(items) => self.each(items).join(&delimiter),
            Json::Object(members) => {
                let both = members.iter().flat_map(|(k, v)| [self.escape.apply(k), self.atom(v)]);
                both.collect::<Vec<_>>().join(&delimiter)
            }
            _ => self.atom(value),
        }
    }

    fn each(self, items: &[Json]) -> Vec<String> {
        items.iter().map(|item| self.atom(item)).collect()
    }

    fn atom(self, value: &Json) -> String {
        self.escape.apply(&plain(value))
    }

    fn key(self, name: &str) -> String {
        if self.escape == Escape::Nothing { name.to_owned() } else { Escape::Value.apply(name) }
    }
}

/// A string without quotes, null as nothing, and anything else as JSON.
pub(super) fn plain(value: &Json) -> Cow<'_, str> {
    match value {
        Json::Null => "".into(),
        Json::String(text) => text.as_str().into(),
        // `2.0` is an integer to JSON Schema, but not to a server's integer parser.
        Json::Number(number) => {
            number.as_str().strip_suffix(".0").unwrap_or(number.as_str()).into()
        }
        _ => value.to_string().into(),
    }
}

pub(super) fn is_container(value: &Json) -> bool {
    matches!(value, Json::Array(_) | Json::Object(_))
}

/// `a=1`, `b=2`, ... with `separator` between them.
pub(super) fn join(pairs: &[(String, String)], separator: &str) -> String {
    pairs.iter().map(|(name, text)| format!("{name}={text}")).collect::<Vec<_>>().join(separator)
}
