//! Which schemas accept more in OpenAPI 3.0 than they did.
//!
//! Below `not`, or in a branch of `oneOf`, accepting more makes the whole accept less. So those
//! two must know, even when the loss is behind a reference.

use foldhash::{HashMap, HashSet};

use crate::grammar::{Holds, Kind};
use crate::json::{Json, Object, Text};
use crate::{SCHEMA_PREFIX, keyword};

/// The names of the components that lose a constraint, or that lead to one that does.
pub(super) struct Loosened(HashSet<Text>);

impl Loosened {
    pub fn among(root: &Object) -> Self {
        let schemas = root.object("components").and_then(|components| components.object("schemas"));
        let (mut users, mut pending) = (HashMap::<&str, Vec<&Text>>::default(), Vec::new());
        for (name, schema) in schemas.into_iter().flatten() {
            let mut uses = |target| {
                users.entry(target).or_default().push(name);
                false
            };
            if any_loss(schema, &mut uses) {
                pending.push(name);
            }
        }
        let mut names = HashSet::default();
        while let Some(name) = pending.pop() {
            if names.insert(name.clone()) {
                pending.extend(users.remove(&**name).unwrap_or_default());
            }
        }
        Self(names)
    }

    pub fn contains(&self, schema: &Json) -> bool {
        any_loss(schema, &mut |name| self.0.contains(name))
    }
}

/// Whether `schema` or a subschema loses a constraint, or refers to a name that `is_loosened`.
fn any_loss<'a>(schema: &'a Json, is_loosened: &mut impl FnMut(&'a str) -> bool) -> bool {
    let Some(schema) = schema.as_object() else { return false };
    schema.iter().any(|(key, value)| match (Kind::Schema.field(key), value) {
        _ if loses(schema, key) => true,
        (_, Json::String(to)) if key == "$ref" => {
            to.strip_prefix(SCHEMA_PREFIX).is_some_and(&mut *is_loosened)
        }
        (Some(Holds::Map(_)), Json::Object(map)) => {
            map.values().any(|it| any_loss(it, is_loosened))
        }
        (Some(_), Json::Array(list)) => list.iter().any(|it| any_loss(it, is_loosened)),
        (Some(_), _) => key != "discriminator" && any_loss(value, is_loosened),
        _ => false,
    })
}

/// Whether `key` is a constraint of `schema` that OpenAPI 3.0 cannot express.
pub(super) fn loses(schema: &Object, key: &str) -> bool {
    match key {
        "unevaluatedProperties" => !closes_plainly(schema),
        "patternProperties" | "propertyNames" | "dependentRequired" | "dependentSchemas" => true,
        "prefixItems" | "unevaluatedItems" | "contains" | "if" => true,
        _ => false,
    }
}

/// Whether `unevaluatedProperties` sees nothing that `additionalProperties` would not.
pub(super) fn closes_plainly(schema: &Object) -> bool {
    let others = ["additionalProperties", "patternProperties", "dependentSchemas"];
    !keyword::is_composed(schema) && !others.iter().any(|key| schema.contains(key))
}
