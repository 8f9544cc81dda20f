//! One partition of a build: some files, made into one segment, here or on another machine.

use std::collections::BTreeSet;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use toolvane_ingest::load::load_file;
use toolvane_ingest::pipeline::{Outcome, process_files};
use toolvane_ingest::warnings::unmatched;
use toolvane_ingest::{Progress, RefLoader, SourceFile, absolute_path};
use toolvane_spec::{EMENDER_VERSION, Note};
use toolvane_tools::{Api, Skipped};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::corruption;
use crate::Result;
use crate::analysis::StaticEmbeddings;
use crate::store::origin::Origin;
use crate::store::records::Server;
use crate::store::sections::{SectionFile, SectionWriter};
use crate::writer::segment_writer::{SegmentFiles, SegmentWriter};

/// How much of a server's description its entry in the table of servers repeats.
const DESCRIPTION_BYTES: usize = 300;

#[derive(Serialize, Deserialize)]
pub(super) struct Job {
    pub(super) files: Vec<SourceFile>,
    /// What the catalog has of those files, by the server id that each was given.
    pub(super) stored: HashMap<String, Origin>,
}

/// What a file that could be used means for the catalog.
#[derive(Serialize, Deserialize)]
pub(super) enum Update {
    Unchanged,
    Loaded(Vec<Loaded>),
}

/// One server that was written to the new segment.
#[derive(Serialize, Deserialize)]
pub(super) struct Loaded {
    pub(super) server: String,
    pub(super) tools: usize,
    pub(super) repairs: BTreeSet<String>,
    pub(super) skipped: Vec<Skipped>,
    /// The names of its tools that hold a `/`.
    pub(super) names_with_slash: Vec<String>,
    /// The other files that it was made from.
    pub(super) files: Vec<String>,
    /// The targets of its overlays that matched nothing.
    pub(super) unmatched: Vec<Note>,
}

/// Outcomes by the server id that their file was given.
pub(super) type Outcomes = HashMap<String, Outcome<Update>>;

impl Job {
    pub(super) fn run(
        &self,
        out: SegmentFiles<SectionWriter>,
        table: &StaticEmbeddings,
        progress: &Progress,
    ) -> Result<(Outcomes, Option<SegmentFiles<SectionFile>>)> {
        SegmentWriter::write(out, table, |segment| {
            let outcomes = process_files(&self.files, progress, |file, content, loader| {
                self.add(file, content, loader, segment, progress)
            })?;
            Ok(self.files.iter().map(|file| file.server.clone()).zip(outcomes).collect())
        })
    }

    fn add(
        &self,
        file: &SourceFile,
        content: Vec<u8>,
        loader: &RefLoader<'_>,
        segment: &SegmentWriter<'_>,
        progress: &Progress,
    ) -> Result<Outcome<Update>> {
        let own = xxh3_64_with_seed(&content, EMENDER_VERSION.into());
        let digest = file
            .overlays
            .iter()
            .fold(own, |seed, it| xxh3_64_with_seed(it.text().as_bytes(), seed));
        let stored = self.stored.get(&file.server);
        if let Some(stored) = stored {
            if stored.digest == digest && file.references_unchanged(&stored.references) {
                return Ok(Outcome::Done(Update::Unchanged, stored.references.clone()));
            }
            if corruption::is_truncated(&content) {
                return Ok(Outcome::Invalid("its last line is cut short".to_owned()));
            }
        }
        let servers = match load_file(file, content, loader) {
            Ok(servers) => servers,
            Err(error) => return Ok(Outcome::refused(&error, error.to_string())),
        };
        let references = loader.references();
        if let Some(part) = stored.and_then(|it| corruption::broken_part(file, it, &references)) {
            return Ok(Outcome::Invalid(format!(
                "it refers to {part}, which is missing or broken"
            )));
        }
        let (source, name) = (source_of(file), file.server.clone());
        let origin = Origin { source, name, digest, references, servers: servers.len() };

        let mut loaded = Vec::with_capacity(servers.len());
        for (server, api, notes) in servers {
            progress.check()?;
            segment.add(describe(&server, &api, &origin), &api, &notes)?;
            let codes = notes.iter().map(|note| note.code).filter(|code| code.is_repair());
            let repairs = BTreeSet::from_iter(codes).iter().map(ToString::to_string).collect();
            let names = api.entries.iter().map(|entry| &entry.card.name);
            let names_with_slash = names.filter(|name| name.contains('/')).cloned().collect();
            let (tools, skipped) = (api.entries.len(), api.skipped);
            let files = file.pulled_in(&origin.references);
            let unmatched = unmatched(&notes).cloned().collect();
            loaded.push(Loaded {
                server,
                tools,
                repairs,
                skipped,
                names_with_slash,
                files,
                unmatched,
            });
        }
        Ok(Outcome::Done(Update::Loaded(loaded), origin.references))
    }
}

/// Where a catalog says that the servers of `file` came from.
pub(super) fn source_of(file: &SourceFile) -> String {
    let path = if file.content.is_some() { file.path.clone() } else { absolute_path(&file.path) };
    path.to_string_lossy().into_owned()
}

pub(crate) fn describe(id: &str, api: &Api, origin: &Origin) -> Server {
    let description = &api.about.description;
    Server {
        id: id.to_owned(),
        title: api.about.title.clone(),
        description: description[..description.floor_char_boundary(DESCRIPTION_BYTES)].to_owned(),
        version: api.about.version.clone(),
        tools: api.entries.len() as u32,
        origin: origin.clone(),
    }
}
