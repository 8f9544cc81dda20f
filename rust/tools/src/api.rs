//! An emended document, reduced to its tools and what they share.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use toolvane_spec::json::{Json, Object};
use toolvane_spec::{METHODS, MORE_OPERATIONS, Note, pointer};

use crate::http::{self, Operation};
use crate::operations::{Found, Operations};
use crate::schema::Reachable;
use crate::{Entry, name, prose, visible};

/// Fewer operations than this are not worth handing to another thread.
const MIN_TASK_SIZE: usize = 512;

/// Everything about one API that a catalog stores.
#[derive(Clone, Debug)]
pub struct Api {
    /// What the API says of itself.
    pub about: About,
    /// What all its tools share: `servers`, `security` and `securitySchemes`.
    pub context: Object,
    /// One for each usable operation, in document order. Those in vendors' extensions come last.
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
    /// Makes one entry for each operation of an emended document.
    pub fn from_document(root: Object) -> Api {
        Api::with_notes(root, &mut Vec::new())
    }

    /// The same, adding to `notes` what it leaves out of an operation that it keeps.
    pub fn with_notes(mut root: Object, notes: &mut Vec<Note>) -> Api {
        let Operations { found, unusable } = Operations::take_from(&mut root);
        notes.extend(found.iter().filter_map(|it| {
            prose::note_on_examples(it.operation.get(prose::EXAMPLES), || it.pointer())
        }));
        let mut skipped = Vec::from_iter(
            unusable.into_iter().map(|(pointer, reason)| Skipped { pointer, reason }),
        );

        // Broken operations still reserve their name, so repairing one renames no other.
        let name_requests = Vec::from_iter(found.iter().map(name_request));
        let names =
            name::assign_in_turn(&name_requests, found.partition_point(|it| !it.is_vendors()));
        let made: Vec<_> =
            found.into_par_iter().zip(names).with_min_len(MIN_TASK_SIZE).map(into_entry).collect();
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

impl Entry {
    /// Where an HTTP tool's operation stands in its spec, unless that is one of its [`other_places`](crate::other_places).
    pub(crate) fn pointer(&self) -> Option<String> {
        let (method, path) = (self.card.method.as_deref()?, self.card.path.as_deref()?);
        Some(match METHODS.contains(&method) {
            true => pointer::join(["paths", path, method]),
            false => pointer::join(["paths", path, MORE_OPERATIONS, &method.to_uppercase()]),
        })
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

fn name_request(found: &Found) -> name::NameRequest<'_> {
    name::NameRequest { id: found.id(), method: &found.method, path: &found.path }
}

fn into_entry((mut found, name): (Found, Option<String>)) -> Result<Entry, Skipped> {
    let operation = std::mem::replace(&mut found.operation, Json::Null);
    name.ok_or_else(|| "another operation has the same name, even with its hash".to_owned())
        .and_then(|name| http::entry(name, &found.method, &found.path, operation))
        .map_err(|reason| Skipped { pointer: found.pointer(), reason })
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
