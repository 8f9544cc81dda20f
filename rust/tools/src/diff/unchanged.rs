//! The named schemas that are the same in two versions, with all that they refer to.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use toolvane_spec::json::{Json, Object};

use crate::schema::{local_target, subschemas, target};

/// What needs no comparing. Between most versions of an API, that is nearly everything.
#[derive(Default)]
pub(super) struct Unchanged<'a>(HashSet<&'a str>);

impl<'a> Unchanged<'a> {
    pub fn new(old: &'a Object, new: &Object) -> Self {
        let equal = old.as_slice().par_iter().filter(|(name, it)| new.get(name) == Some(it));
        let equal: Vec<_> = equal
            .map(|(name, schema)| {
                let mut targets = Vec::new();
                walk(schema, &mut |schema| targets.extend(target(schema)));
                (name.as_str(), targets)
            })
            .collect();
        let mut names: HashSet<_> = equal.iter().map(|(name, _)| *name).collect();
        let mut users: HashMap<&str, Vec<&str>> = HashMap::default();
        for (name, targets) in equal {
            targets.into_iter().for_each(|target| users.entry(target).or_default().push(name));
        }
        let mut changed: Vec<_> = users.keys().copied().filter(|it| !names.contains(it)).collect();
        while let Some(name) = changed.pop() {
            changed.extend(users.get(name).into_iter().flatten().filter(|it| names.remove(**it)));
        }
        Self(names)
    }

    /// Whether `schema` refers only to unchanged schemas, in a document or under `$defs`.
    pub fn covers(&self, schema: &Json) -> bool {
        let mut covered = true;
        walk(schema, &mut |schema| {
            let name = target(schema).map(Into::into).or_else(|| local_target(schema));
            covered &= name.is_none_or(|name| self.0.contains(&*name));
        });
        covered
    }
}

fn walk<'a>(schema: &'a Json, visit: &mut impl FnMut(&'a Object)) {
    if let Json::Object(schema) = schema {
        visit(schema);
        subschemas(schema, |below| walk(below, visit));
    }
}
