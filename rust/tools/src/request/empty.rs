//! Empty lists and objects, which a URL, a cookie or a form cannot represent.
//!
//! Left out, `ids: []` turns "none of them" into "all of them". Only a read may go on without
//! such a value, and its caller is told.

use toolvane_spec::json::{Json, Object};
use toolvane_spec::pointer;

use super::encoding::{asks_for_brackets, is_styled};
use super::style::Style;
use super::{Call, Result};
use crate::http::{Format, Parameter};
use crate::{Card, Error, Problem};

/// The pointers of what the request leaves out, unless it must not go without them.
pub(super) fn check(call: Call, card: &Card) -> Result<Vec<String>> {
    let (mut required, mut optional) = (Vec::new(), Vec::new());
    for parameter in call.operation.parameters() {
        let Some(value) = call.value(parameter) else { continue };
        let found = if parameter.fields.flag("required") { &mut required } else { &mut optional };
        let at = pointer::join([parameter.place, parameter.name]);
        // Null is a common way to give no value, but "whose owner is null" must not delete all.
        let is_null_filter = *value == Json::Null
            && parameter.place == "query"
            && !parameter.fields.flag("required")
            && card.method.as_deref() == Some("delete");
        if is_null_filter || is_left_out(parameter, value) {
            found.push(at);
        } else if matches!(parameter.place, "query" | "cookie")
            && Style::of_pairs(parameter.fields).nests()
        {
            find_empty(value, at, found);
        }
    }
    find_in_form(call, &mut optional);

    let needed = "cannot be empty, since it is required and would not be sent";
    let unfiltered = "cannot be empty, since the change would be made without it, and so perhaps \
                      to everything: give a value, or make no call if there is nothing to change";
    let refused = optional.iter().filter(|_| !card.read_only).map(|at| (at, unfiltered));
    let refused = required.iter().map(|at| (at, needed)).chain(refused);
    let problems: Vec<_> =
        refused.map(|(at, reason)| Problem::new("unsendable", at.clone(), reason)).collect();
    if problems.is_empty() { Ok(optional) } else { Err(Error::Arguments(problems)) }
}

/// A URL-encoded form sends an empty field as `ids=`, but has nothing for one in brackets.
/// A multipart one has no part for an empty list.
fn find_in_form(call: Call, found: &mut Vec<String>) {
    let Some((media, Json::Object(fields))) = call.body else { return };
    let none = Object::new();
    for (name, value) in fields {
        let encoding = media.encoding(name).unwrap_or(&none);
        let is_json = encoding.string("contentType").is_some_and(|name| name.contains("json"));
        let is_styled = is_styled(encoding);
        let nests = if is_styled { Style::of_pairs(encoding).nests() } else { !is_json };
        let may_vanish = match media.format {
            Format::Form => !is_empty(value) && (is_styled || asks_for_brackets(name)),
            Format::Multipart => is_styled || value.as_array().is_some_and(<[_]>::is_empty),
            _ => return,
        };
        if nests && may_vanish {
            find_empty(value, pointer::join(["body", name]), found);
        }
    }
}

/// Whether the whole parameter would be missing, or be `ids=`, which most servers read as missing.
pub(super) fn is_left_out(parameter: Parameter, value: &Json) -> bool {
    let fields = parameter.fields;
    let is_serialized = parameter.place == "header"
        || fields.contains("content")
        || fields.flag("allowEmptyValue") && !Style::of_pairs(fields).nests();
    is_empty(value) && !is_serialized
}

fn is_empty(value: &Json) -> bool {
    match value {
        Json::Array(items) => items.is_empty(),
        Json::Object(members) => members.is_empty(),
        _ => false,
    }
}

fn find_empty(value: &Json, at: String, found: &mut Vec<String>) {
    let mut below =
        |step: &str, value| find_empty(value, at.clone() + &pointer::join([step]), found);
    match value {
        _ if is_empty(value) => found.push(at),
        Json::Array(items) => {
            (0..).zip(items).for_each(|(n, item): (usize, _)| below(&n.to_string(), item))
        }
        Json::Object(members) => members.iter().for_each(|(key, member)| below(key, member)),
        _ => {}
    }
}
