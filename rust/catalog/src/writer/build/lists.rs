//! Which servers a sources file gave, so that what leaves that file leaves the catalog.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use foldhash::HashMap;
use toolvane_ingest::SourceFile;

use super::job::source_of;
use crate::Snapshot;

/// The ids of the servers of each sources file, by its absolute path.
pub(super) type Lists = BTreeMap<String, BTreeSet<String>>;

/// The sources file of a build.
pub(super) struct List {
    pub(super) path: String,
    /// What stands for the MCP configs that it may name. Their servers leave by their config.
    pub(super) configs: BTreeSet<String>,
}

/// The catalog's lists, once each server of `owners` is on that of its file and on no other.
///
/// A list that is gone, and whose servers come from another now, was moved or renamed.
pub(super) fn updated(before: &Snapshot, owners: &HashMap<&str, &SourceFile>) -> Lists {
    let mut lists = Lists::new();
    for (old, servers) in &before.manifest.lists {
        let is_gone = matches!(Path::new(old).try_exists(), Ok(false));
        let heir = servers.iter().find_map(|id| owners.get(&**id)?.list.as_ref());
        let stays = |id: &&String| match owners.get(id.as_str()) {
            Some(file) => {
                file.list.is_none()
                    && before.server(id).is_ok_and(|it| it.source() == source_of(file))
            }
            None => true,
        };
        let list = heir.filter(|_| is_gone).unwrap_or(old);
        lists.entry(list.clone()).or_default().extend(servers.iter().filter(stays).cloned());
    }
    for (&id, file) in owners {
        if let Some(list) = &file.list {
            lists.entry(list.clone()).or_default().insert(id.to_owned());
        }
    }
    lists
}
