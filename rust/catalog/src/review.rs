//! Comparing and linting catalogs, a server at a time on all threads.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use rayon::prelude::*;
use toolvane_ingest::Progress;
use toolvane_ingest::diff::ServerDiff;
use toolvane_ingest::lint::ServerLint;
use toolvane_spec::Note;
use toolvane_spec::validate::Severity;
use toolvane_tools::Api;
use toolvane_tools::lint::Flaw;

use crate::reader::snapshot::Snapshot;
use crate::store::origin::Origin;
use crate::store::records::Server;
use crate::{Error, Result};

/// How much is wrong with one server.
#[derive(serde::Serialize)]
pub struct Health {
    /// How many flaws have each code.
    rules: BTreeMap<&'static str, usize>,
    errors: usize,
    /// The tools that have a flaw.
    poor_tools: usize,
    repairs: usize,
}

impl Snapshot {
    /// The servers that differ in `new`, in order of id. Those with the same hashes are not read.
    pub fn diff(
        &self,
        new: &Snapshot,
        watched: &HashSet<String>,
        progress: &Progress,
    ) -> Result<Vec<ServerDiff>> {
        let ids: BTreeSet<_> = self.servers().chain(new.servers()).map(|it| &it.id).collect();
        let differing = ids.into_iter().filter(|id| match (self.server(id), new.server(id)) {
            (Ok(old), Ok(new)) => !has_same_content(old, new),
            _ => true,
        });
        let compare = |id: &String| {
            progress.check()?;
            if let (Ok(old), Err(_)) = (self.server(id), new.server(id))
                && new.manifest.unreadable.iter().any(|file| old.origin.came_from(file))
            {
                let message = "its source could not be read when the new catalog was built";
                return Ok(ServerDiff::unreadable(id, true, message.into()));
            }
            let stored = |side: &Snapshot| side.server(id).ok().map(|_| side.api(id)).transpose();
            let (before, after) = rayon::join(|| stored(self), || stored(new));
            ServerDiff::new(id, [before?.as_ref(), after?.as_ref()], watched).map_err(unloadable)
        };
        let mut found: Vec<ServerDiff> =
            Vec::from_iter(differing).into_par_iter().map(compare).collect::<Result<_>>()?;
        found.retain(|server| !server.changes.is_empty());
        for server in &mut found {
            server.source = new.server(&server.server).ok().map(|it| it.source().to_owned());
        }
        Ok(found)
    }

    /// The flaws of every server, in order of id. A definition may take `budget` bytes.
    pub fn lint(&self, budget: usize, progress: &Progress) -> Result<Vec<ServerLint>> {
        let lint = |server: &Server| {
            progress.check()?;
            let flaws = self.flaws(&server.id, budget)?;
            Ok(ServerLint::new(&server.id, server.source(), server.tools as usize, flaws))
        };
        Vec::from_iter(self.servers()).into_par_iter().map(lint).collect()
    }

    /// The flaws of one server.
    pub fn flaws(&self, server: &str, budget: usize) -> Result<Vec<Flaw>> {
        let (api, notes) = (self.api(server)?, self.known_notes(server)?);
        toolvane_tools::lint::lint(server, &api, &notes, budget).map_err(unloadable)
    }

    /// The flaws and the repairs of one server, counted.
    pub fn health(&self, server: &str, budget: usize) -> Result<Health> {
        let flaws = self.flaws(server, budget)?;
        let mut rules = BTreeMap::new();
        for flaw in &flaws {
            *rules.entry(flaw.code).or_default() += 1;
        }
        let poor: BTreeSet<_> = flaws.iter().filter_map(|it| it.tool.as_deref()).collect();
        Ok(Health {
            rules,
            errors: flaws.iter().filter(|it| matches!(it.severity, Severity::Error)).count(),
            poor_tools: poor.len(),
            repairs: self.known_notes(server)?.iter().filter(|it| it.code.is_repair()).count(),
        })
    }

    /// A note whose code this release lacks was left by another, and is passed over.
    fn known_notes(&self, server: &str) -> Result<Vec<Note>> {
        let notes = self.notes(server)?;
        let notes = notes.as_array().into_iter().flatten();
        Ok(notes.filter_map(|it| serde::Deserialize::deserialize(it).ok()).collect())
    }

    fn api(&self, server: &str) -> Result<Api> {
        let at = self.slot_named(server)?;
        let pack = self.segments[at.segment].records.pack(at.slot)?;
        Ok(Api { skipped: pack.skipped()?, ..pack.api()? })
    }
}

fn has_same_content(old: &Server, new: &Server) -> bool {
    let (source, name) = (old.origin.source.clone(), old.origin.name.clone());
    old.origin == Origin { source, name, ..new.origin.clone() }
}

fn unloadable(error: toolvane_tools::Error) -> Error {
    Error::BadRequest(error.to_string())
}
