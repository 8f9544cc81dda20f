//! Describes values and shapes for messages.

use crate::Version;
use crate::grammar::{Kind, Shape, Syntax};
use crate::json::Json;

const QUOTED_CHARACTERS: usize = 100;

pub(super) fn quote(text: &str) -> String {
    match text.char_indices().nth(QUOTED_CHARACTERS) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// `"a", "b" or "c"`.
pub(super) fn alternatives(names: &[&str]) -> String {
    match names {
        [] => String::new(),
        [only] => quote(only),
        [others @ .., last] => {
            let others: Vec<_> = others.iter().map(|name| quote(name)).collect();
            format!("{} or {}", others.join(", "), quote(last))
        }
    }
}

pub(super) fn value(value: &Json) -> String {
    match value {
        Json::Null => "null".into(),
        Json::Bool(flag) => flag.to_string(),
        Json::Number(number) => format!("the number {:.QUOTED_CHARACTERS$}", number.as_str()),
        Json::String(text) => format!("the string {}", quote(text)),
        Json::Array(items) if items.is_empty() => "an empty list".into(),
        Json::Array(_) => "a list".into(),
        Json::Object(object) if object.is_empty() => "an empty object".into(),
        Json::Object(_) => "an object".into(),
    }
}

pub(super) fn shape(of: Shape) -> String {
    match of {
        Shape::Any => "any value".into(),
        Shape::Text | Shape::Address(_) => "a string".into(),
        Shape::Flag => "true or false".into(),
        Shape::Number => "a number".into(),
        Shape::Positive => "a number above 0".into(),
        Shape::Count => "an integer from 0 up".into(),
        Shape::Choice(names) => alternatives(names),
        Shape::Formatted(rule) | Shape::Release(rule) => syntax(rule).into(),
        Shape::One(Kind::Schema) | Shape::OrRef(Kind::Schema) => "a schema".into(),
        Shape::One(kind) | Shape::OrRef(kind) => format!("an object ({})", kind.noun()),
        Shape::List(_) | Shape::Set(_) => "a list".into(),
        Shape::Filled(_) => "a list of at least one item".into(),
        Shape::Map(_) | Shape::Keyed(..) => "an object".into(),
        Shape::Single(_) => "an object with exactly one entry".into(),
        Shape::Either(Shape::One(Kind::FileSchema), second) => shape(*second),
        Shape::Either(first, second) => format!("{}, or {}", shape(*first), shape(*second)),
    }
}

pub(super) fn syntax(syntax: Syntax) -> &'static str {
    match syntax {
        Syntax::Free => "a string",
        Syntax::Version => "a whole version number",
        Syntax::Host => "a host with an optional port, but no scheme or path",
        Syntax::Path => "a path that starts with \"/\"",
        Syntax::Status => "an HTTP status code or \"default\"",
        Syntax::Component => "a name of letters, digits, \".\", \"-\" and \"_\"",
        Syntax::Token => "a name that HTTP allows for a header",
        Syntax::OtherMethod => "an HTTP method that has no field of its own",
        Syntax::PathParameter => "a name without braces",
        Syntax::Anchor => "a name that starts with a letter or \"_\" and needs no escaping",
        Syntax::Base => "a URI without a fragment",
    }
}

pub(super) fn version(version: Version) -> &'static str {
    match version {
        Version::V2_0 => "Swagger 2.0",
        Version::V3_0 => "OpenAPI 3.0",
        Version::V3_1 => "OpenAPI 3.1",
        Version::V3_2 => "OpenAPI 3.2",
    }
}
