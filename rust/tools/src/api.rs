//! An emended document, reduced to its tools and what they share.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use toolvane_spec::json::{Json, Object, Text};
use toolvane_spec::{METHODS, MORE_OPERATIONS, pointer};

use crate::http::{self, Operation};
use crate::schema::Reachable;
use crate::{Entry, name, visible};

/// Fewer operations than this are not worth handing to another thread.
const MIN_TASK_SIZE: usize = 512;

/// Everything about one API that a catalog stores.
#[derive(Clone, Debug)]
pub struct Api {
    /// What the API says of itself.
    pub about: About,
    /// What all its tools share: `servers`, `security` and `securitySchemes`.
    pub context: Object,
    /// One for each usable operation, in document order.
    pub entries: Vec<Entry>,
    /// The named schemas that some entry reaches.
    pub schemas: Object,
    /// The operations that did not become tools.
    pub skipped: Vec<Skipped>,
}

/// What the spec's `info` says about the API.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[expect(missing_docs, reason = "the fields are those of OpenAPI's Info Object")]
pub struct About {
    pub title: String,
    pub description: String,
    pub version: String,
}

/// An operation, or a whole path item, that did not become a tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skipped {
    /// Where it stands in the emended document.
    pub pointer: String,
    /// What is wrong with it.
    pub reason: String,
}

impl Api {
    /// Makes one entry for each operation under `paths` of an emended document.
    pub fn from_document(mut root: Object) -> Api {
        let mut skipped = Vec::new();
        let mut found = Vec::new();
        for (path, item) in take_object(&mut root, "paths") {
            if !path.starts_with("x-")
                && let Err(reason) = find_operations(&path, item, &mut found)
            {
                skipped.push(Skipped { pointer: pointer::join(["paths", &path]), reason });
            }
        }

        // Broken operations still reserve their name, so repairing one renames no other.
        let names = name::assign(&found.iter().map(Found::name_request).collect::<Vec<_>>());
        let made: Vec<_> = found
            .into_par_iter()
            .zip(names)
            .with_min_len(MIN_TASK_SIZE)
            .map(Found::into_entry)
            .collect();
        let mut entries = Vec::with_capacity(made.len());
        for outcome in made {
            match outcome {
                Ok(entry) => entries.push(entry),
                Err(skip) => skipped.push(skip),
            }
        }

        let mut components = take_object(&mut root, "components");
        let schemas = reached_schemas(&entries, take_object(&mut components, "schemas"));
        let shared = [
            ("servers", root.remove("servers")),
            ("security", root.remove("security")),
            ("securitySchemes", components.remove("securitySchemes")),
        ];
        let context = shared.into_iter().filter_map(|(key, value)| Some((key.into(), value?)));
        Api { about: About::of(&root), context: context.collect(), entries, schemas, skipped }
    }
}

impl About {
    fn of(root: &Object) -> About {
        let text = |key| match root.get("info").and_then(|info| info.get(key)) {
            Some(Json::String(text)) => visible(text).trim().to_owned(),
            Some(Json::Number(number)) => number.as_str().to_owned(),
            _ => String::new(),
        };
        About { title: text("title"), description: text("description"), version: text("version") }
    }
}

/// An operation as it stands in its path item.
struct Found {
    path: Text,
    /// Its key in the path item, or below [`MORE_OPERATIONS`] if it is `extra`.
    key: Text,
    extra: bool,
    operation: Json,
}

impl Found {
    fn name_request(&self) -> name::NameRequest<'_> {
        let id = self.operation.get("operationId").and_then(Json::as_str);
        name::NameRequest { id, method: &self.key, path: &self.path }
    }

    fn into_entry((found, name): (Found, Option<String>)) -> Result<Entry, Skipped> {
        let Found { path, key, extra, operation } = found;
        name.ok_or_else(|| "another operation has the same name, even with its hash".to_owned())
            .and_then(|name| http::entry(name, &key, &path, operation))
            .map_err(|reason| {
                let steps = ["paths", &path].into_iter().chain(extra.then_some(MORE_OPERATIONS));
                Skipped { pointer: pointer::join(steps.chain([key.as_str()])), reason }
            })
    }
}

/// Moves a path item's operations to `found`, each with what it inherits from the item.
fn find_operations(path: &Text, item: Json, found: &mut Vec<Found>) -> Result<(), String> {
    let mut item = match item {
        Json::Null => return Ok(()),
        item => http::members(item, "the path item")?,
    };
    let inherited = ["servers", "summary", "description"].map(|key| (key, item.remove(key)));
    let mut add = |key, extra, mut operation: Json| {
        if let Json::Object(operation) = &mut operation {
            for (key, value) in &inherited {
                // Prose about the whole path only stands in for an operation that has none.
                let has_own = match *key {
                    "servers" => !operation.items(key).is_empty(),
                    _ => operation.contains("summary") || operation.contains("description"),
                };
                if let (false, Some(value)) = (has_own, value) {
                    operation.insert(*key, value.clone());
                }
            }
        }
        found.push(Found { path: path.clone(), key, extra, operation });
    };
    for (key, value) in item {
        match value {
            Json::Object(more) if key == MORE_OPERATIONS => {
                more.into_iter().for_each(|(method, operation)| add(method, true, operation));
            }
            operation if METHODS.contains(&key.as_str()) => add(key, false, operation),
            _ => {}
        }
    }
    Ok(())
}

fn reached_schemas(entries: &[Entry], schemas: Object) -> Object {
    let reach = Reachable::new(&schemas);
    entries.par_iter().with_min_len(MIN_TASK_SIZE).for_each(|entry| {
        reach.mark_from(Operation(&entry.record).schemas());
    });
    reach.finish()
}

fn take_object(parent: &mut Object, key: &str) -> Object {
    match parent.remove(key) {
        Some(Json::Object(object)) => object,
        _ => Object::new(),
    }
}
