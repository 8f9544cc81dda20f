//! Paths, operations and bodies that were indented into the wrong place.
//!
//! That is still valid YAML, and they would be lost without a word.

use toolvane_spec::json::{Json, Object};
use toolvane_spec::{METHODS, pointer};

/// The fields that only an operation has.
const OPERATION_FIELDS: [&str; 4] = ["operationId", "requestBody", "responses", "tags"];

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Root,
    Paths,
    PathItem,
    /// An operation, or its responses.
    Operation,
    Other,
}

/// The pointer of each stray in a document, with the reason why it gives no tool.
pub(crate) fn find(root: &Object) -> Vec<(String, String)> {
    let mut strays = Vec::new();
    search(root, Place::Root, &mut Vec::new(), &mut strays);
    strays
}

/// Whether this member of `paths` is an operation instead of a path.
pub(crate) fn is_operation(key: &str, value: &Json) -> bool {
    METHODS.contains(&key) && OPERATION_FIELDS.iter().any(|field| value.get(field).is_some())
}

fn is_path(key: &str, value: &Json) -> bool {
    key.starts_with('/') && METHODS.iter().any(|method| value.get(method).is_some())
}

fn search<'a>(
    holder: &'a Object,
    place: Place,
    steps: &mut Vec<&'a str>,
    strays: &mut Vec<(String, String)>,
) {
    for (key, value) in holder {
        steps.push(key);
        if let Some(fault) = fault(key, value, place) {
            let reason = format!("{:?} {fault}: check its indentation", key.as_str());
            strays.push((pointer::join(steps.iter().copied()), reason));
        } else if let Some((inner, place)) = value.as_object().zip(inner(key, place)) {
            search(inner, place, steps, strays);
        }
        steps.pop();
    }
}

fn fault(key: &str, value: &Json, place: Place) -> Option<&'static str> {
    let bare = key.trim_start();
    Some(match place {
        Place::Paths if is_path(bare, value) => return None,
        _ if bare.len() < key.len() && (bare.starts_with('/') || METHODS.contains(&bare)) => {
            "starts with spaces that YAML takes for text, such as full-width ones"
        }
        _ if is_path(key, value) => "belongs directly under `paths`",
        _ if place != Place::PathItem && is_operation(key, value) => {
            "belongs directly under a path"
        }
        Place::PathItem if key == "requestBody" => "belongs under an operation",
        _ => return None,
    })
}

/// What the object under `key` is, if a stray is likely to end up in it.
fn inner(key: &str, outer: Place) -> Option<Place> {
    match outer {
        _ if key.starts_with("x-") => None,
        Place::Root if key == "paths" => Some(Place::Paths),
        Place::Root if matches!(key, "components" | "info") => Some(Place::Other),
        Place::Paths => Some(Place::PathItem),
        Place::PathItem if METHODS.contains(&key) => Some(Place::Operation),
        Place::Operation if key == "responses" => Some(Place::Operation),
        Place::Operation => Some(Place::Other),
        _ => None,
    }
}
