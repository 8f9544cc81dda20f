//! Checking an overlay against the standard, and compiling its actions.

use foldhash::HashMap;
use serde_json_path::JsonPath;

use super::target;
use crate::json::{Json, Object};
use crate::suggest::nearest;

pub(super) struct Action {
    pub target: JsonPath,
    /// The target as its author wrote it.
    pub written: String,
    pub change: Change,
}

pub(super) enum Change {
    Remove,
    Update(Json),
    Copy(JsonPath),
    None,
}

/// A field's name, its JSON type or `""` for any, and whether it is required.
type Field = (&'static str, &'static str, bool);

const ROOT: &[Field] = &[
    ("overlay", "string", true),
    ("info", "object", true),
    ("extends", "string", false),
    ("actions", "array", true),
];
const INFO: &[Field] =
    &[("title", "string", true), ("version", "string", true), ("description", "string", false)];
const ACTION: &[Field] = &[
    ("target", "string", true),
    ("description", "string", false),
    ("update", "", false),
    ("copy", "string", false),
    ("remove", "boolean", false),
];

/// Whether the overlay is of version 1.1, and its actions.
pub(super) fn overlay(tree: &Json) -> Result<(bool, Vec<Action>), String> {
    if tree.as_object().is_some_and(|root| !root.contains("overlay")) {
        return Err("it has no \"overlay\" field with a version, such as 1.1.0".into());
    }
    let root = checked(tree, ROOT, "the document")?;
    let version = root.string("overlay").unwrap_or_default();
    let is_1_1 = match version.rsplit_once('.') {
        Some((minor @ ("1.0" | "1.1"), patch)) if patch.parse::<u32>().is_ok() => minor == "1.1",
        _ => return Err(format!("version {version:?} is not supported: give 1.0.0 or 1.1.0")),
    };
    checked(root.get("info").unwrap_or(&Json::Null), INFO, "\"info\"")?;
    let (mut actions, mut by_target) = (Vec::new(), HashMap::<_, Vec<&Json>>::default());
    for (index, item) in root.items("actions").iter().enumerate() {
        let which = format!("action {}", index + 1);
        let fields = checked(item, ACTION, &which)?;
        let earlier = by_target.entry(fields.string("target")).or_default();
        if earlier.contains(&item) {
            return Err(format!("{which} repeats an earlier one; give it its own description"));
        }
        earlier.push(item);
        actions.push(action(fields, is_1_1).map_err(|reason| format!("{which}: {reason}"))?);
    }
    if actions.is_empty() { Err("it has no actions".into()) } else { Ok((is_1_1, actions)) }
}

fn action(fields: &Object, is_1_1: bool) -> Result<Action, String> {
    let written = fields.string("target").unwrap_or_default();
    let change = match (fields.get("update"), fields.string("copy")) {
        (_, Some(_)) if !is_1_1 => return Err("\"copy\" needs overlay 1.1.0".into()),
        _ if fields.flag("remove") => Change::Remove,
        (Some(_), Some(_)) => return Err("give \"update\" or \"copy\", not both".into()),
        (Some(value), None) => Change::Update(value.clone()),
        (None, Some(from)) => Change::Copy(target::compile(from)?),
        (None, None) => Change::None,
    };
    Ok(Action { target: target::compile(written)?, written: written.to_owned(), change })
}

/// `value` as an object that has only `fields` and extensions.
fn checked<'a>(value: &'a Json, fields: &[Field], what: &str) -> Result<&'a Object, String> {
    let object = value.as_object().ok_or_else(|| format!("{what} is not an object"))?;
    for (key, member) in object.iter().filter(|(key, _)| !key.starts_with("x-")) {
        let Some((_, kind, _)) = fields.iter().find(|field| field.0 == key.as_str()) else {
            let meant = nearest(key, fields.iter().map(|field| field.0));
            let advice = meant.map(|it| format!("; did you mean {it:?}?")).unwrap_or_default();
            return Err(format!("{what} has the unknown field {:?}{advice}", key.as_str()));
        };
        let found = member.type_name();
        if !kind.is_empty() && found != *kind {
            let advice = if (*kind, found) == ("string", "number") { "; quote it" } else { "" };
            return Err(format!("the type of \"{key}\" in {what} is {found}, not {kind}{advice}"));
        }
    }
    match fields.iter().find(|(name, _, required)| *required && !object.contains(name)) {
        Some((name, ..)) => Err(format!("{what} has no {name:?}")),
        None => Ok(object),
    }
}
