//! Tool ids that two servers can spell: `a` with a tool `b/c`, and `a/b` with a tool `c`.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::job::Loaded;
use crate::reader::snapshot::Row;
use crate::{Result, Snapshot};

/// A warning for each such tool that concerns a server which was just `loaded`.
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
                Some(Some(loaded)) => &loaded.slashed,
                Some(None) if inner_loaded.is_some() => {
                    if !stored.contains_key(outer) {
                        stored.insert(outer, slashed_names(before, outer)?);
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

fn slashed_names(catalog: &Snapshot, server: &str) -> Result<Vec<String>> {
    let at = catalog.slot_named(server)?;
    let rows = catalog.segments[at.segment].records.rows(at.slot);
    let names = rows.map(|row| Ok(catalog.card(Row { segment: at.segment, row })?.name));
    names.filter(|name| name.as_ref().map_or(true, |name| name.contains('/'))).collect()
}
