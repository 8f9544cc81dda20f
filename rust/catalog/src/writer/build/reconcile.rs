//! Deciding which stored servers a build replaces, keeps and removes.

use std::collections::BTreeSet;
use std::path::Path;

use foldhash::HashMap;
use toolvane_ingest::pipeline::Outcome;
use toolvane_ingest::task::missing_result;
use toolvane_ingest::warnings::warn_of_unmatched;
use toolvane_ingest::{Parts, Progress, Reference, Source, SourceFile};

use super::collisions;
use super::conditional::is_named;
use super::job::{Loaded, Outcomes, Update, source_of};
use super::lists::{self, List, Lists};
use super::moves::Moves;
use super::report::Report;
use super::stored::Stored;
use crate::store::records::Server;
use crate::{Error, Result, Snapshot};

/// Compares a build's outcomes with the catalog as it was. Call its four steps in order.
pub(super) struct Reconciler<'a> {
    before: &'a Snapshot,
    roots: &'a [Source],
    stored: Stored<'a>,
    report: Report,
    /// The file that each server of this build comes from.
    owners: HashMap<&'a str, &'a SourceFile>,
    loaded: Vec<&'a Loaded>,
    /// Stored servers whose file has failed, and which stay as they are.
    kept: BTreeSet<&'a str>,
    /// Stored servers that are replaced or removed.
    dropped: BTreeSet<&'a str>,
    /// The old and the new source of each server that now comes from another file.
    relocated: Vec<(&'a str, String)>,
    warnings: Warnings,
}

/// By kind, since only the first of each kind is shown.
#[derive(Default)]
struct Warnings {
    source_changed: Vec<String>,
    emptied: Vec<String>,
    dangling_link: Vec<String>,
}

impl<'a> Reconciler<'a> {
    pub(super) fn new(before: &'a Snapshot, roots: &'a [Source]) -> Self {
        Self {
            before,
            roots,
            stored: Stored::in_catalog(before),
            report: Report::default(),
            owners: HashMap::default(),
            loaded: Vec::new(),
            kept: BTreeSet::new(),
            dropped: BTreeSet::new(),
            relocated: Vec::new(),
            warnings: Warnings::default(),
        }
    }

    /// Step 1: takes in what became of each file.
    pub(super) fn apply_outcomes(
        &mut self,
        files: &'a [SourceFile],
        outcomes: &'a Outcomes,
    ) -> Result<()> {
        let parts = Parts::of(files.iter().filter_map(|file| match outcomes.get(&file.server)? {
            Outcome::Done(_, references) => Some((file, &references[..])),
            _ => None,
        }));
        for file in files {
            match outcomes.get(&file.server).ok_or_else(|| missing_result(file))? {
                Outcome::Done(Update::Unchanged, references) => self.unchanged(file, references)?,
                Outcome::Done(Update::Loaded(servers), _) => self.changed(file, servers)?,
                Outcome::Unversioned(_)
                    if parts.contains(file) && self.stored.of(file).is_empty() => {}
                Outcome::Unreadable(why) | Outcome::Unversioned(why) | Outcome::Invalid(why) => {
                    self.failed(file, why);
                }
            }
        }
        Ok(())
    }

    /// Step 2: drops the stored servers whose file was in one of the sources, and is gone or excluded.
    ///
    /// It fails if that root has no usable spec left, as when its disk is not mounted.
    pub(super) fn drop_deleted(&mut self) -> Result<()> {
        let roots = self.roots;
        let moves = Moves::among(&self.relocated, roots, self.before);
        let mut usable_roots = BTreeSet::new();
        for server in self.before.servers() {
            if self.owners.contains_key(&*server.id) || self.kept.contains(&*server.id) {
                continue;
            }
            if let Some(root) = roots.iter().find(|it| it.member_at(server.source()).is_some()) {
                self.drop_if_unpacked(root, server);
                continue;
            }
            let source = &moves.follow(Path::new(server.source()));
            let Some(root) = roots.iter().find(|root| root.covers(source)) else { continue };
            if let Some(link) = source.ancestors().find(|it| it.is_symlink() && !it.exists()) {
                let warning =
                    format!("{} leads nowhere, so {:?} is kept", link.display(), server.id);
                self.warnings.dangling_link.push(warning);
                self.kept.insert(&server.id);
                continue;
            }
            // A file in a folder that cannot be entered is not known to be gone.
            let Ok(exists) = source.try_exists() else {
                self.kept.insert(&server.id);
                continue;
            };
            if !exists || root.excludes(source, &server.origin.name) {
                let is_below = |file: &&SourceFile| root.covers(Path::new(&source_of(file)));
                if usable_roots.insert(&root.path) && !self.owners.values().any(is_below) {
                    return Err(Error::NoSpecLeft(root.path.clone()));
                }
                self.dropped.insert(&server.id);
            }
        }
        Ok(())
    }

    /// Drops a `server` whose file the archive `root` no longer gives, unless it has no spec left.
    fn drop_if_unpacked(&mut self, root: &Source, server: &'a Server) {
        let Some((archive, member)) =
            root.scope.archive.as_ref().zip(root.member_at(server.source()))
        else {
            return;
        };
        let is_inside = |file: &&SourceFile| root.member_at(&file.path.to_string_lossy()).is_some();
        if !self.owners.values().any(is_inside) {
            self.kept.insert(&server.id);
        } else if !archive.contains_key(member)
            || root.excludes(Path::new(server.source()), &server.origin.name)
        {
            self.dropped.insert(&server.id);
        }
    }

    /// Step 3: drops the servers that the sources file no longer gives, and returns the new lists.
    pub(super) fn drop_delisted(&mut self, list: Option<&List>) -> Lists {
        let lists = lists::updated(self.before, &self.owners);
        let Some((list, ids)) = list.and_then(|it| Some((it, lists.get(&it.path)?))) else {
            return lists;
        };
        for server in self.before.servers().filter(|server| ids.contains(&server.id)) {
            let id = server.id.as_str();
            if !(self.owners.contains_key(id)
                || self.kept.contains(id)
                || list.configs.contains(server.source()))
            {
                self.dropped.insert(id);
            }
        }
        lists
    }

    /// Step 4: gives the warnings, and returns the report and the stored servers to remove.
    ///
    /// `unlisted` are those that their MCP config no longer names.
    pub(super) fn finish(
        mut self,
        unlisted: &'a [String],
        progress: &Progress,
    ) -> Result<(Report, BTreeSet<String>)> {
        let collisions = collisions::warnings(self.before, &self.loaded, &self.dropped)?;
        let Warnings { source_changed, emptied, dangling_link } = self.warnings;
        for warnings in [source_changed, emptied, dangling_link, collisions] {
            progress.warn_once(warnings);
        }
        let misses =
            self.loaded.iter().flat_map(|it| it.unmatched.iter().map(|note| (&*it.server, note)));
        warn_of_unmatched(misses, progress);
        self.dropped.extend(unlisted.iter().map(String::as_str));
        let dropped = self.dropped.into_iter().map(str::to_owned).collect();
        Ok((self.report, dropped))
    }

    fn unchanged(&mut self, file: &'a SourceFile, references: &[Reference]) -> Result<()> {
        let servers = self.stored.of(file);
        self.report.unchanged += servers.len();
        self.report.list_files(file, file.pulled_in(references));
        servers.into_iter().try_for_each(|server| self.claim(&server.id, file))
    }

    fn changed(&mut self, file: &'a SourceFile, servers: &'a [Loaded]) -> Result<()> {
        self.dropped.extend(self.stored.of(file).into_iter().map(|server| server.id.as_str()));
        for loaded in servers {
            self.claim(&loaded.server, file)?;
            self.report.load(file, loaded);
            self.loaded.push(loaded);
            if let Ok(old) = self.before.server(&loaded.server) {
                self.replace(old, loaded, source_of(file));
            }
        }
        Ok(())
    }

    fn failed(&mut self, file: &'a SourceFile, reason: &str) {
        let mut stored = self.stored.of(file);
        stored.extend(self.before.server(&file.server).ok());
        let is_whole = |root: &&Source| {
            // A download that is no spec may be a sign-in page in the place of an archive.
            let is_download = root.content.is_some() && root.name.as_ref() == Some(&file.server);
            root.path == file.path && (is_download || root.failure_id() == file.server)
        };
        if let Some(root) = self.roots.iter().find(is_whole) {
            stored.extend(self.before.servers().filter(|server| may_have_given(root, server)));
        }
        if stored.is_empty() {
            self.report.skip(file, None, reason.to_owned());
        } else {
            self.kept.extend(stored.into_iter().map(|server| server.id.as_str()));
            self.report.skip(file, None, format!("{reason}; its last good version is kept"));
        }
    }

    /// Drops `old` for the server with its id that was loaded from `source`.
    fn replace(&mut self, old: &'a Server, new: &Loaded, source: String) {
        let (id, old_source) = (&old.id, old.source());
        if old_source != source {
            // If the old file is gone, it has only been moved.
            if Path::new(old_source).exists() {
                let warning =
                    format!("the server {id:?} now comes from {source}, not from {old_source}");
                self.warnings.source_changed.push(warning);
            }
            self.relocated.push((old_source, source));
        }
        if new.tools == 0 && old.tools > 0 {
            self.warnings.emptied.push(format!("the server {id:?} has lost all its tools"));
        }
        self.dropped.insert(id);
    }

    /// Records that `server` comes from `file`, and fails if another file gives it too.
    fn claim(&mut self, server: &'a str, file: &'a SourceFile) -> Result<()> {
        let Some(first) = self.owners.insert(server, file) else { return Ok(()) };
        let (server, first, second) = (server.to_owned(), first.path.clone(), file.path.clone());
        Err(toolvane_ingest::Error::SameServer { server, first, second }.into())
    }
}

/// Whether `server` may be from `root`. The name counts too, since a URL may have been edited.
fn may_have_given(root: &Source, server: &Server) -> bool {
    let source = server.source();
    root.name.as_ref().is_some_and(|name| is_named(&server.origin.name, name))
        || root.member_at(source).is_some()
        || root.content.is_none() && root.covers(Path::new(source))
}
