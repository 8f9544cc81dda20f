//! Id collisions: the tool `b/c` of a server `a` has the same id as the tool `c` of a server `a/b`.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::job::Loaded;
use crate::reader::snapshot::Row;
use crate::{Result, Snapshot};

/// A warning for each possible collision that involves a server which was just `loaded`.
pub(super) fn warnings(
    before: &Snapshot,
    loaded: &[&Loaded],
    dropped: &BTreeSet<&str>,
) -> Result<Vec<String>> {
    let kept = before.servers().map(|it| &*it.id).filter(|id| !dropped.contains(id));
    let loaded = loaded.iter().map(|&it| (&*it.server, Some(it)));
    let servers: HashMap<_, _> = kept.map(|id| (id, None)).chain(loaded).collect();

    let mut stored = HashMap::<&str, Vec<String>>::default();
    let mut warnings = Vec::new();
    for (inner, inner_loaded) in &servers {
        for (at, _) in inner.match_indices('/') {
            let (outer, rest) = (&inner[..at], &inner[at + 1..]);
            let names = match servers.get(outer) {
                Some(Some(loaded)) => &loaded.names_with_slash,
                Some(None) if inner_loaded.is_some() => {
                    if !stored.contains_key(outer) {
                        stored.insert(outer, stored_names_with_slash(before, outer)?);
                    }
                    &stored[outer]
                }
                _ => continue,
            };
            let is_below =
                |name: &&String| name.strip_prefix(rest).is_some_and(|it| it.starts_with('/'));
            warnings.extend(names.iter().filter(is_below).map(|name| {
                format!(
                    "the tool {name:?} of the server {outer:?} hides any tool with its id in the \
                     server {inner:?}; give one of the servers another id"
                )
            }));
        }
    }
    warnings.sort_unstable();
    Ok(warnings)
}

fn stored_names_with_slash(catalog: &Snapshot, server: &str) -> Result<Vec<String>> {
    let at = catalog.slot_named(server)?;
    let rows = catalog.segments[at.segment].records.rows(at.slot);
    let names = rows.map(|row| Ok(catalog.card(Row { segment: at.segment, row })?.name));
    names.filter(|name| name.as_ref().map_or(true, |name| name.contains('/'))).collect()
}
