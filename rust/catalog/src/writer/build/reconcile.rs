//! Deciding which stored servers a build replaces, keeps and removes.

use std::collections::BTreeSet;
use std::path::Path;

use foldhash::HashMap;
use toolvane_ingest::task::missing_result;
use toolvane_ingest::{Parts, Progress, Source, SourceFile};

use super::collisions;
use super::job::{Outcome, Outcomes, source_of};
use super::moves::Moves;
use super::report::Report;
use crate::store::origin::Origin;
use crate::store::records::Server;
use crate::store::redaction::redact_address;
use crate::{Error, Result, Snapshot};

/// The live servers of a catalog, by the file that they came from and the id that it was given.
pub(super) struct Stored<'a>(HashMap<(String, &'a str), Vec<&'a Server>>);

impl<'a> Stored<'a> {
    pub(super) fn in_catalog(catalog: &'a Snapshot) -> Self {
        let mut by_file: HashMap<_, Vec<_>> = HashMap::default();
        for server in catalog.servers() {
            by_file
                .entry((redact_address(server.source()), &*server.origin.name))
                .or_default()
                .push(server);
        }
        Self(by_file)
    }

    fn of(&self, file: &SourceFile) -> Vec<&'a Server> {
        let source = redact_address(&source_of(file));
        let by_file: &HashMap<(String, &str), _> = &self.0;
        by_file.get(&(source, &file.server)).cloned().unwrap_or_default()
    }

    /// How `file` was last read, if the catalog still has all that it gave.
    pub(super) fn origin(&self, file: &SourceFile) -> Option<&'a Origin> {
        let servers = self.of(file);
        let origin = &servers.first()?.origin;
        let whole =
            servers.len() == origin.servers && servers.iter().all(|it| it.origin == *origin);
        whole.then_some(origin)
    }
}

/// Returns the report, and the servers of `before` that have been replaced or have vanished.
pub(super) fn reconcile(
    before: &Snapshot,
    roots: &[Source],
    unlisted: &[String],
    files: &[SourceFile],
    outcomes: &Outcomes,
    progress: &Progress,
) -> Result<(Report, BTreeSet<String>)> {
    let (stored, mut report) = (Stored::in_catalog(before), Report::default());
    let mut givers: HashMap<&str, &SourceFile> = HashMap::default();
    let mut claim = |server, file| match givers.insert(server, file) {
        None => Ok(()),
        Some(first) => {
            let (first, second) = (first.path.clone(), file.path.clone());
            Err(toolvane_ingest::Error::SameServer { server: server.to_owned(), first, second })
        }
    };
    let parts = Parts::of(files.iter().filter_map(|file| match outcomes.get(&file.server)? {
        Outcome::Loaded(_, references) => Some((file, &references[..])),
        Outcome::Unchanged => Some((file, &stored.origin(file)?.references[..])),
        _ => None,
    }));
    let (mut dropped, mut kept) = (BTreeSet::new(), BTreeSet::new());
    let (mut arrived, mut relocated, mut emptied) = (Vec::new(), Vec::new(), Vec::new());
    let mut taken_over = Vec::new();
    for file in files {
        let earlier = stored.of(file).into_iter().map(|server| server.id.as_str());
        match outcomes.get(&file.server).ok_or_else(|| missing_result(file))? {
            Outcome::Unchanged => {
                report.unchanged += earlier.len();
                if let Some(origin) = stored.origin(file) {
                    report.list_files(file, file.pulled_in(&origin.references));
                }
                earlier.into_iter().try_for_each(|server| claim(server, file))?;
            }
            Outcome::Unversioned(_) if parts.contains(file) && earlier.len() == 0 => {}
            Outcome::Failed(cause) | Outcome::Unversioned(cause)
                if earlier.len() > 0 || before.server(&file.server).is_ok() =>
            {
                kept.insert(file.server.as_str());
                report.skip(file, None, format!("{cause}; its last good version is kept"));
            }
            Outcome::Failed(cause) | Outcome::Unversioned(cause) => {
                report.skip(file, None, cause.clone())
            }
            Outcome::Loaded(servers, _) => {
                dropped.extend(earlier);
                for loaded in servers {
                    claim(&loaded.server, file)?;
                    report.load(file, loaded);
                    arrived.push(loaded);
                    if let Ok(old) = before.server(&loaded.server) {
                        let now = source_of(file);
                        if old.source() != now {
                            taken_over.extend(takeover(old, &now));
                            relocated.push((old.source(), now));
                        }
                        if loaded.tools == 0 && old.tools > 0 {
                            emptied.push(format!("the server {:?} has lost all its tools", old.id));
                        }
                        dropped.insert(&old.id);
                    }
                }
            }
        }
    }

    let moves = Moves::among(&relocated, roots, before);
    let unclaimed = |id: &&str| !givers.contains_key(id);
    let (mut stranded, mut proven) = (Vec::new(), BTreeSet::new());
    for server in before.servers().filter(|it| unclaimed(&&*it.id) && !kept.contains(&*it.id)) {
        let source = &moves.follow(Path::new(server.source()));
        let Some(root) = roots.iter().find(|root| root.covers(source)) else { continue };
        if let Some(link) = source.ancestors().find(|it| it.is_symlink() && !it.exists()) {
            stranded.push(format!("{} leads nowhere, so {:?} is kept", link.display(), server.id));
        // A file that cannot be looked for, in a folder that cannot be entered, has not vanished.
        } else if matches!(source.try_exists(), Ok(false)) {
            let is_below = |file: &&SourceFile| root.covers(Path::new(&source_of(file)));
            if !proven.contains(&root.path) && !givers.values().any(is_below) {
                return Err(Error::NoSpecLeft(root.path.clone()));
            }
            proven.insert(&root.path);
            dropped.insert(&server.id);
        }
    }
    for warnings in
        [taken_over, emptied, stranded, collisions::warnings(before, &arrived, &dropped)?]
    {
        match &warnings[..] {
            [] => {}
            [only] => progress.warn(only.clone()),
            [first, more @ ..] => {
                progress.warn(format!("{first}, and {} more like it", more.len()))
            }
        }
    }
    dropped.extend(unlisted.iter().map(String::as_str));
    report.removed = dropped.iter().copied().filter(unclaimed).count();
    Ok((report, dropped.into_iter().map(str::to_owned).collect()))
}

/// A warning, if the file at `now` replaces a server whose own source is still there.
fn takeover(old: &Server, now: &str) -> Option<String> {
    let (id, before) = (&old.id, old.source());
    Path::new(before)
        .exists()
        .then(|| format!("the server {id:?} now comes from {now}, not from {before}"))
}
