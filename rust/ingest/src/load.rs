//! Turning source files into tools.

use std::sync::Arc;

use foldhash::HashSet;
use toolvane_spec::{Note, Options};
use toolvane_tools::{Api, Schemas, Tool};

use crate::format::{self, Content};
use crate::pipeline::{Outcome, process_files, without_parts};
use crate::source::{RefLoader, Source, SourceFile, discover};
use crate::warnings::{unmatched, warn_of_twins, warn_of_unmatched};
use crate::{Progress, Result};

/// Each server's id, its tools, and the notes of its repairs.
pub type Servers = Vec<(String, Api, Vec<Note>)>;

/// The servers in the `content` of `file`.
pub fn load_file(
    file: &SourceFile,
    content: Vec<u8>,
    loader: &RefLoader<'_>,
) -> Result<Servers, toolvane_spec::Error> {
    Ok(match format::read(content, file, loader, Options::default())? {
        Content::Spec(mut spec) => {
            let api = Api::with_notes(spec.root, &mut spec.notes);
            vec![(file.server.clone(), api, spec.notes)]
        }
        Content::Tools(servers) => servers,
    })
}

/// A file or an operation that was left out.
#[derive(Debug, serde::Serialize)]
pub struct Skipped {
    /// The file.
    pub source: String,
    /// The operation, unless the whole file was left out.
    pub pointer: Option<String>,
    /// The cause.
    pub reason: String,
}

impl Skipped {
    /// What was left out of `file`.
    pub fn new(file: &SourceFile, pointer: Option<String>, reason: String) -> Self {
        Self { source: file.path.display().to_string(), pointer, reason }
    }
}

/// The tools of one source, in memory.
#[derive(Default)]
pub struct Application {
    /// In the order of their files.
    pub tools: Vec<Tool>,
    /// What did not become a tool.
    pub skipped: Vec<Skipped>,
    ids: HashSet<String>,
}

impl Application {
    /// Loads `source`. A file that cannot be used is an error if it is the source itself.
    pub fn load(source: &Source, progress: &Progress) -> Result<Self> {
        let files = discover(std::slice::from_ref(source))?;
        let outcomes = process_files(&files, progress, |file, content, loader| -> Result<_> {
            Ok(Outcome::of(load_file(file, content, loader), loader))
        })?;
        warn_of_twins(&files, progress);
        let (mut application, mut misses) = (Self::default(), Vec::new());
        for (file, outcome) in without_parts(&files, outcomes) {
            let loaded = match file.path == source.path {
                true => Ok(outcome.required(file)?),
                false => outcome.into_result(),
            };
            match loaded {
                Ok(servers) => {
                    for (id, api, notes) in servers {
                        misses.extend(unmatched(&notes).map(|note| (&*file.server, note.clone())));
                        application.add(file, &id, api);
                    }
                }
                Err(reason) => application.skipped.push(Skipped::new(file, None, reason)),
            }
        }
        warn_of_unmatched(misses.iter().map(|(server, note)| (*server, note)), progress);
        Ok(application)
    }

    fn add(&mut self, file: &SourceFile, server: &str, api: Api) {
        let server = if server.is_empty() { &id_from_title(&api.about.title) } else { server };
        let schemas: Arc<dyn Schemas> = Arc::new(api.schemas);
        let about = Arc::new(api.about);
        for entry in api.entries {
            let tool = Tool::new(server, entry, api.context.clone(), Arc::clone(&schemas));
            let tool = tool.with_about(&about);
            // An MCP tool's name may hold a `/`, so the ids of two servers' tools can collide.
            if self.ids.insert(tool.id()) {
                self.tools.push(tool);
            } else {
                let reason = format!("another server has a tool with the id {:?}", tool.id());
                self.skipped.push(Skipped::new(file, None, reason));
            }
        }
        let operations = api.skipped.into_iter();
        self.skipped.extend(operations.map(|it| Skipped::new(file, Some(it.pointer), it.reason)));
    }
}

/// The id of a source that has no file name.
fn id_from_title(title: &str) -> String {
    let words = title.split(|letter: char| !letter.is_alphanumeric()).filter(|it| !it.is_empty());
    let id = words.collect::<Vec<_>>().join("-").to_lowercase();
    if id.is_empty() { "tools".to_owned() } else { id }
}
