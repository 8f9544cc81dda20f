//! What changed between two versions of an API, tool by tool, and what of it breaks a caller.
//!
//! Both sides are emended, and schemas are compared in normal form, so spelling makes no
//! difference. `matching` pairs the tools, `facts` compares what is outside their schemas, and
//! `schemas` builds one `graph` of the differing schemas for all tools of the API. Both leave
//! texts to `wording`.

mod branches;
mod change;
mod constraints;
mod facts;
mod graph;
mod matching;
mod schemas;
mod security;
mod unchanged;
mod wording;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use toolvane_spec::json::{Json, Object, Text};
use toolvane_spec::{object, pointer};

pub use change::{Change, Code};

use crate::dialect::OUTPUT;
use crate::http::Operation;
use crate::schema::{Bundle, Direction};
use crate::{Api, Entry, Error, Schemas, Skipped, Tool, ToolKind, other_places};
use schemas::{Comparison, Role};
use unchanged::Unchanged;

/// The changes from `old` to `new`, either of which may be missing, in the order of their tools.
pub fn diff(server: &str, old: Option<&Api>, new: Option<&Api>) -> Result<Vec<Change>, Error> {
    let [before, after] = [old, new].map(|api| api.map_or(&[][..], |api| &api.entries));
    let successors = matching::successors(before, after);
    let mut compared = match old.zip(new) {
        Some((old, new)) => compare(server, old, new, &successors)?,
        None => HashMap::default(),
    };
    let id = |entry: &Entry| format!("{server}/{}", entry.card.name);
    let what = |entry: &Entry| match entry.card.kind() {
        ToolKind::Http => format!("the tool for {}", matching::route(&entry.card)),
        _ => "the tool".to_owned(),
    };
    let unread = ReadError::new(old, new);
    let reworded = old.zip(new).into_iter().flat_map(|(old, new)| wording::of_api(old, new));
    let mut changes =
        Vec::from_iter(reworded.map(|it| Change::new(server, Code::DescriptionChanged, false, it)));
    for (at, entry) in before.iter().enumerate() {
        changes.extend(compared.remove(&at).unwrap_or_default());
        if successors[at].is_none() {
            let (code, message) = match unread.reason(entry) {
                Some(why) => (Code::Unreadable, format!("{} cannot be read: {why}", what(entry))),
                None => (Code::ToolRemoved, format!("{} was removed", what(entry))),
            };
            changes.push(Change::new(&id(entry), code, true, message));
        }
    }
    let kept: HashSet<_> = successors.into_iter().flatten().collect();
    for (_, entry) in after.iter().enumerate().filter(|(at, _)| !kept.contains(at)) {
        let message = format!("{} was added", what(entry));
        changes.push(Change::new(&id(entry), Code::ToolAdded, false, message));
    }
    Ok(changes)
}

/// What the new version has but could not be made into tools.
struct ReadError<'a> {
    by_pointer: HashMap<&'a str, &'a str>,
    /// A damaged part of a tool list may have been any of its tools.
    first_new: Option<&'a Skipped>,
}

impl<'a> ReadError<'a> {
    fn new(old: Option<&Api>, new: Option<&'a Api>) -> Self {
        let known: HashSet<_> =
            old.iter().flat_map(|it| &it.skipped).map(|it| &it.reason).collect();
        let skipped = new.map_or(&[][..], |api| &api.skipped);
        Self {
            by_pointer: skipped.iter().map(|it| (&*it.pointer, &*it.reason)).collect(),
            first_new: skipped.iter().find(|it| !known.contains(&it.reason)),
        }
    }

    fn reason(&self, entry: &Entry) -> Option<&'a str> {
        let Some(path) = &entry.card.path else { return self.first_new.map(|it| &*it.reason) };
        let places = [entry.pointer()?, pointer::join(["paths", path])];
        let others = places.iter().flat_map(|place| other_places(place));
        places.iter().cloned().chain(others).find_map(|it| self.by_pointer.get(&*it).copied())
    }
}

/// The changes of the tools that both versions have, by their position in the old one.
fn compare(
    server: &str,
    old: &Api,
    new: &Api,
    successors: &[Option<usize>],
) -> Result<HashMap<usize, Vec<Change>>, Error> {
    let unchanged = Unchanged::new(&old.schemas, &new.schemas);
    let same_context = old.context == new.context;
    let named = [old, new].map(|api| Arc::new(api.schemas.clone()) as Arc<dyn Schemas>);
    let pairs = successors.par_iter().enumerate().filter_map(|(at, successor)| {
        let (before, after) = (&old.entries[at], &new.entries[(*successor)?]);
        let is_same = same_context
            && before == after
            && Operation(&before.record).schemas().all(|schema| unchanged.covers(schema));
        let tool = |entry: &Entry, api: &Api, named: &Arc<dyn Schemas>| {
            Tool::new(server, entry.clone(), api.context.clone(), Arc::clone(named))
        };
        (!is_same).then(|| (at, [tool(before, old, &named[0]), tool(after, new, &named[1])]))
    });
    let (positions, pairs): (Vec<_>, Vec<_>) = pairs.unzip();
    // An API's operations share their named schemas, and each MCP tool has its own.
    let shared = pairs.iter().all(|[tool, _]| tool.kind() == ToolKind::Http);
    let groups = pairs.par_chunks(if shared { pairs.len().max(1) } else { 1 }).map(|pairs| {
        let of = |role| compare_schemas(pairs, role, &unchanged);
        let (arguments, results) = rayon::join(|| of(Role::Arguments), || of(Role::Result));
        let all = pairs.par_iter().zip(arguments?).zip(results?);
        let joined = all.map(|(([old, new], arguments), results)| {
            facts::compare(old, new).into_iter().chain(arguments).chain(results).collect()
        });
        Ok(joined.collect::<Vec<Vec<Change>>>())
    });
    let groups = groups.collect::<Result<Vec<_>, Error>>()?;
    Ok(positions.into_iter().zip(groups.into_iter().flatten()).collect())
}

/// The changes in each pair's arguments or results. All `pairs` have the same named schemas.
fn compare_schemas(
    pairs: &[[Tool; 2]],
    role: Role,
    unchanged: &Unchanged,
) -> Result<Vec<Vec<Change>>, Error> {
    let root = |tool: &Tool| match role {
        Role::Arguments => tool.open_input(false).0,
        Role::Result => tool.open_output().map(|(root, _)| root).unwrap_or_default(),
    };
    let roots = pairs.par_iter().map(|[old, new]| {
        let mut roots = [root(old), root(new)];
        if role == Role::Arguments && old.kind() == ToolKind::Http {
            align_groups(&mut roots);
        }
        roots
    });
    let roots: Vec<_> = roots.collect();
    let named = pairs[0].each_ref().map(|tool| match (tool.kind(), role) {
        (ToolKind::Http, Role::Result) => Bundle::new(&*tool.schemas, Direction::Response),
        (_, Role::Result) if let Some((_, bundle)) = tool.open_output() => bundle,
        _ => tool.open_input(false).1,
    });
    let mut comparison = Comparison::new(role, named, unchanged);
    let roots: Vec<_> = roots.into_iter().map(|[old, new]| comparison.root(old, new)).collect();
    let graph = comparison.finish()?;
    let prefix = if role == Role::Result { OUTPUT } else { "" };
    let changes =
        pairs.par_iter().zip(roots).map(|([old, _], at)| graph.changes(at, &old.id(), prefix));
    Ok(changes.collect())
}

/// Makes the groups of parameters transparent, so that a first query parameter is reported by its
/// own name and not as `query`. Header names lose their case, as they do in HTTP.
fn align_groups(roots: &mut [Object; 2]) {
    const GROUPS: [&str; 4] = ["path", "query", "header", "cookie"];
    for root in roots.iter_mut() {
        if let Some(required) = root.get_mut("required").and_then(Json::as_array_mut) {
            required.retain(|name| name.as_str().is_none_or(|name| !GROUPS.contains(&name)));
        }
        let Some(groups) = root.object_mut("properties") else { continue };
        for group in GROUPS {
            if !groups.contains(group) {
                groups
                    .insert(group, object! { "type" => "object", "additionalProperties" => false });
            }
        }
    }
    let [old, new] = roots;
    let names = old.object("properties").and_then(|it| it.object("header")?.object("properties"));
    let spellings: HashMap<_, _> =
        names.into_iter().flat_map(Object::keys).map(|it| (it.to_ascii_lowercase(), it)).collect();
    let Some(headers) = new.object_mut("properties").and_then(|it| it.object_mut("header")) else {
        return;
    };
    let respelt = |name: &Text| match names.is_some_and(|it| it.contains(name)) {
        true => name.clone(),
        false => spellings.get(&name.to_ascii_lowercase()).copied().unwrap_or(name).clone(),
    };
    if let Some(declared) = headers.object_mut("properties") {
        *declared = declared.iter().map(|(name, it)| (respelt(name), it.clone())).collect();
    }
    for name in headers.get_mut("required").and_then(Json::as_array_mut).into_iter().flatten() {
        if let Json::String(name) = name {
            *name = respelt(name);
        }
    }
}
