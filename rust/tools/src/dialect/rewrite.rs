//! The engine that makes a self-contained schema obey a dialect's rules.

use toolvane_spec::json::{Json, Object};

use crate::schema::edit_subschemas;

/// One change to one schema. None of these alters which values are accepted.
#[derive(Clone, Copy)]
pub(super) enum Rewrite {
    /// Every array has a schema object under `items`, even beside `prefixItems`.
    ItemsOnArrays,
}

/// Applies `rewrites` to `schema` and to every schema below it.
pub(super) fn apply(rewrites: &[Rewrite], schema: &mut Object) {
    if rewrites.is_empty() {
        return;
    }
    for rewrite in rewrites {
        match rewrite {
            Rewrite::ItemsOnArrays => items_on_arrays(schema),
        }
    }
    edit_subschemas(schema, |_, below| {
        if let Json::Object(below) = below {
            apply(rewrites, below);
        }
    });
}

fn items_on_arrays(schema: &mut Object) {
    let is_array = schema.string("type") == Some("array") || schema.contains("prefixItems");
    if !is_array || schema.object("items").is_some() {
        return;
    }
    // `items` takes over whatever `unevaluatedItems` said about the rest of a tuple.
    let rest = schema.remove("items").or_else(|| schema.remove("unevaluatedItems"));
    if rest == Some(Json::Bool(false)) {
        let length = schema.items("prefixItems").len();
        let stated = schema.get("maxItems").and_then(Json::as_number);
        if stated.is_none_or(|stated| *stated > length.into()) {
            schema.insert("maxItems", length);
        }
    }
    schema.insert("items", rest.as_ref().and_then(Json::as_object).cloned().unwrap_or_default());
}
