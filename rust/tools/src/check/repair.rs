//! Repairs unambiguous mistakes in arguments, such as `"5"` for an integer.
//!
//! Only what validation refused is touched, and only empty values are ever dropped.

use toolvane_spec::json::{Json, Object, parse};
use toolvane_spec::pointer;

use super::finding::{Choices, Fault, Finding};
use super::{ARGUMENT_DEPTH, Checker};

/// JSON text may hold more of it. Each round opens one level.
pub(super) const MAX_ROUNDS: usize = 6;

/// Returns whether anything changed.
pub(super) fn repair(findings: &[Finding], arguments: &mut Json, checker: &Checker) -> bool {
    let mut changed = false;
    for Finding { pointer: at, fault } in findings {
        changed |= match fault {
            Fault::TypeOrEnum(_) | Fault::Forbidden
                if checker.is_group(at) && drop_empty(at, arguments, fault) =>
            {
                true
            }
            Fault::TypeOrEnum(choices) => {
                let is_parameter = checker.group_of(at).is_some();
                pointer::get_mut(arguments, at)
                    .and_then(|value| {
                        *value = coerce(value, choices, at, is_parameter)?;
                        Some(())
                    })
                    .is_some()
            }
            Fault::Forbidden if checker.group_of(at) == Some("header") => {
                fix_header_case(at, arguments, checker).is_some()
            }
            _ => false,
        };
    }
    changed
}

/// `value` coerced to one of `choices`, if that is unambiguous.
fn coerce(value: &Json, choices: &Choices, at: &str, is_parameter: bool) -> Option<Json> {
    let meant = match value {
        // A call without arguments.
        Json::Null if at.is_empty() => Object::new().into(),
        Json::String(text) => match text.trim() {
            "" if at.is_empty() => Object::new().into(),
            "True" | "False" => (text.trim() == "True").into(),
            // Null may wipe a field, so it must be said outright.
            text => parse(text.as_bytes()).ok().filter(|parsed| *parsed != Json::Null)?,
        },
        // A parameter is sent as text in either case.
        Json::Number(number) if is_parameter && !number.as_str().contains(['.', 'e', 'E']) => {
            number.as_str().into()
        }
        _ => return None,
    };
    let room = ARGUMENT_DEPTH.saturating_sub(pointer::steps(at).count());
    (choices.admit(&meant) && depth(&meant) <= room).then_some(meant)
}

/// Removes a group that is null, or one that the tool lacks and that is empty.
fn drop_empty(at: &str, arguments: &mut Json, fault: &Fault) -> bool {
    let (group, Json::Object(groups)) = (&at[1..], arguments) else { return false };
    let is_unknown = *fault == Fault::Forbidden;
    let is_empty = match groups.get(group) {
        Some(Json::Null) => is_unknown || group != "body",
        Some(Json::Object(members)) => is_unknown && members.is_empty(),
        _ => false,
    };
    let is_group = matches!(group, "path" | "query" | "header" | "cookie" | "body");
    is_group && is_empty && groups.remove(group).is_some()
}

/// Header names are case-insensitive.
fn fix_header_case(at: &str, arguments: &mut Json, checker: &Checker) -> Option<()> {
    let given = pointer::steps(at).last()?;
    let listed = pointer::get(&checker.root, "/properties/header/properties")?.as_object()?;
    let name = listed.keys().find(|name| name.eq_ignore_ascii_case(&given))?;
    let headers = pointer::get_mut(arguments, "/header")?.as_object_mut()?;
    (!headers.contains(name)).then(|| headers.rename(&given, name))
}

fn depth(value: &Json) -> usize {
    match value {
        Json::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Json::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
