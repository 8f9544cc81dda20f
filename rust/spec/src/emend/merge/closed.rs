//! The properties that one member of an `allOf` declares and another, closed one forbids.
//!
//! The merged schema refuses them, as the source does. Their author meant them to be sent, so they
//! are kept in an extension, from which a tool's schema takes them back.

use crate::CLOSED_OUT;
use crate::json::{Json, Object};

/// All that two schemas declare, if merging them may forbid some of it by accident.
pub(super) fn declared(a: &Object, b: &Object) -> Option<Object> {
    if !is_closed(a) && !is_closed(b) || picks_from(a, b) {
        return None;
    }
    let mut all = Object::new();
    for (name, schema) in properties(a).chain(properties(b)) {
        // What one member forbids by name is forbidden on purpose.
        if all.get(name) != Some(&Json::Bool(false)) {
            all.insert(name, schema.clone());
        }
    }
    Some(all)
}

/// Keeps those of the `declared` properties that `merged` has lost.
pub(super) fn keep_lost(merged: &mut Object, mut declared: Object) {
    let kept = merged.object("properties").cloned().unwrap_or_default();
    let is_usable = |schema: &Json| *schema != Json::Bool(false);
    declared.retain(|name, schema| is_usable(schema) && !kept.get(name).is_some_and(is_usable));
    match declared.is_empty() {
        true => merged.remove(CLOSED_OUT),
        false => merged.insert(CLOSED_OUT, declared),
    };
}

fn is_closed(schema: &Object) -> bool {
    schema.get("additionalProperties") == Some(&Json::Bool(false))
}

/// Whether `subset` only chooses among the properties of an open `base`, and keeps all that it needs.
fn picks_from(base: &Object, subset: &Object) -> bool {
    let (Some(all), Some(chosen)) = (base.object("properties"), subset.object("properties")) else {
        return false;
    };
    let mut required = base.items("required").iter().filter_map(Json::as_str);
    !is_closed(base)
        && !chosen.is_empty()
        && !subset.contains(CLOSED_OUT)
        && chosen.keys().all(|name| all.contains(name))
        && required.all(|name| chosen.contains(name))
}

fn properties(schema: &Object) -> impl Iterator<Item = (&str, &Json)> {
    let maps = ["properties", CLOSED_OUT].into_iter().filter_map(|key| schema.object(key));
    maps.flatten().map(|(name, schema)| (name.as_str(), schema))
}
