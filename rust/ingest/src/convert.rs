//! Converting many files at once, into a folder that mirrors their tree.
//!
//! No input is replaced unless that is asked for, and an output appears whole or not at all.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use toolvane_spec::read::Syntax;
use toolvane_spec::{Document, Note, Older, Options, yaml};

use crate::schedule::{balance, map_files};
use crate::source::{Role, Source, SourceFile, discover_with_twins, without_parts};
use crate::task::{self, Task};
use crate::{Error, Progress, Result};

/// What a batch makes of each spec.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct ConvertOptions {
    /// How it is emended.
    pub options: Options,
    /// The version to downgrade it to.
    pub older: Option<Older>,
    /// By default JSON, unless the one file to write is named as YAML is.
    pub syntax: Option<Syntax>,
    /// Whether an output may replace an input.
    pub overwrite: bool,
}

/// What became of one file.
pub struct Conversion {
    /// The file that was read.
    pub source: PathBuf,
    /// What became of it.
    pub outcome: Outcome,
}

/// What was written, or why nothing was.
pub type Outcome = Result<Written, String>;

/// A converted document on disk.
#[derive(Serialize, Deserialize)]
pub struct Written {
    /// Where it is.
    pub path: PathBuf,
    /// What emending did to it, and then what downgrading did.
    pub notes: Vec<Note>,
    /// The paths and URLs of the other files that went into it.
    pub files: Vec<String>,
}

/// Where and how a batch writes, which is the same for all of its partitions.
#[derive(Clone, Serialize, Deserialize)]
struct Plan {
    out: PathBuf,
    names_a_file: bool,
    syntax: Syntax,
    recipe: ConvertOptions,
}

/// Results by server id.
type Results = HashMap<String, (Outcome, Role)>;

/// A batch under way, which converts each spec to `out/SERVER-ID.json` or `.yaml`.
pub struct Batch {
    plan: Plan,
    files: Vec<SourceFile>,
    results: Results,
}

impl Batch {
    /// Finds the files. If the only source is a file, an `out` with an extension is its output.
    pub fn begin(sources: &[Source], out: PathBuf, recipe: ConvertOptions) -> Result<Self> {
        let files = discover_with_twins(sources)?;
        let names_a_file = matches!((sources, &*files), ([source], [file]) if source.path == file.path)
            && out.extension().is_some()
            && !out.is_dir();
        let is_yaml =
            |found: &OsStr| ["yaml", "yml"].iter().any(|it| found.eq_ignore_ascii_case(it));
        let named = (names_a_file && out.extension().is_some_and(is_yaml)).then_some(Syntax::Yaml);
        let plan =
            Plan { syntax: recipe.syntax.or(named).unwrap_or_default(), out, names_a_file, recipe };

        let on_disk = files.iter().filter(|file| file.content.is_none());
        let taken = files.iter().map(|file| plan.destination(file)).filter(|path| path.exists());
        let inputs = LazyCell::new(|| plan.guarded(on_disk.map(|file| file.path.clone())));
        for path in taken {
            refuse_to_replace(&inputs, &path)?;
        }
        drop(inputs);
        Ok(Self { plan, files, results: Results::default() })
    }

    /// The files that other machines can read, in `count` partitions of about equal bytes.
    pub fn tasks(&self, count: usize) -> Vec<Task> {
        let is_distributable =
            |file: &&SourceFile| task::is_distributable(file) && self.plan.out.to_str().is_some();
        let partitions =
            balance(self.files.iter().filter(is_distributable).cloned().collect(), count);
        partitions.iter().map(|files| task::write(&(&self.plan, files), files)).collect()
    }

    /// Takes in what [`run_task`] made of one of [`Self::tasks`].
    pub fn accept(&mut self, reply: &[u8]) -> Result<()> {
        let results: Results = task::decode(reply)?;
        let mut written = results.values().flat_map(|(outcome, _)| outcome);
        if let Some(Written { path, .. }) = written.find(|it| !it.path.exists()) {
            let path = path.display();
            return Err(Error::Worker(format!("it wrote {path} to a disk that is not shared")));
        }
        // A failure may be the worker's, such as a stale mount, so it is tried again here.
        self.results.extend(results.into_iter().filter(|(_, it)| !matches!(it.1, Role::Broken)));
        Ok(())
    }

    /// Converts the files that no worker has, and reports on all in order of server id.
    ///
    /// A file that cannot be converted does not stop the rest; one that cannot be written does.
    pub fn finish(mut self, progress: &Progress) -> Result<Vec<Conversion>> {
        let left = self.files.iter().filter(|file| !self.results.contains_key(&file.server));
        let results = self.plan.run(&Vec::from_iter(left.cloned()), progress)?;
        self.results.extend(results);
        let reports = self.files.iter().map(|file| {
            let result = self.results.remove(&file.server);
            let (outcome, role) = result.ok_or_else(|| task::missing_result(file))?;
            Ok((Conversion { source: file.path.clone(), outcome }, role))
        });
        Ok(without_parts(&self.files, reports.collect::<Result<_>>()?))
    }
}

/// Does one partition. Outputs appear whole, so it can be repeated or lost at any point.
pub fn run_task(task: &[u8], progress: &Progress) -> Result<Vec<u8>> {
    let (plan, files) = task::read(task, |work: &(Plan, Vec<SourceFile>)| &work.1)?;
    Ok(task::encode(&plan.run(&files, progress)?))
}

impl Plan {
    fn run(&self, files: &[SourceFile], progress: &Progress) -> Result<Results> {
        progress.expect(files.iter().map(|file| file.bytes).sum());
        let results = map_files(files, progress, |file| -> Result<_> {
            let (converted, role) = convert(file, self.recipe);
            let outcome = match (converted, &role) {
                (Ok(document), Role::Spec(references)) => {
                    let path = self.destination(file);
                    let parts = references.iter().map(|it| file.locate(it.address()));
                    refuse_to_replace(&self.guarded(parts), &path)?;
                    self.write(&document, &path, progress)?;
                    Ok(Written { path, notes: document.notes, files: file.pulled_in(references) })
                }
                (converted, _) => Err(converted.err().unwrap_or_default()),
            };
            Ok((file.server.clone(), (outcome, role)))
        })?;
        Ok(results.into_iter().collect())
    }

    fn destination(&self, file: &SourceFile) -> PathBuf {
        match self.syntax {
            _ if self.names_a_file => self.out.clone(),
            Syntax::Json => self.out.join(format!("{}.json", file.server)),
            Syntax::Yaml => self.out.join(format!("{}.yaml", file.server)),
        }
    }

    /// The real paths of those `inputs` that may not be replaced.
    fn guarded(&self, inputs: impl Iterator<Item = PathBuf>) -> HashSet<PathBuf> {
        inputs.filter(|_| !self.recipe.overwrite).flat_map(fs::canonicalize).collect()
    }

    fn write(&self, document: &Document, path: &Path, progress: &Progress) -> Result<()> {
        let draft = self.draft(document, path.parent().unwrap_or(path));
        let draft = draft.map_err(|error| unwritable(path, error))?;
        progress.check()?;
        draft.persist(path).map(drop).map_err(|failure| unwritable(path, failure.error))
    }

    fn draft(&self, document: &Document, folder: &Path) -> io::Result<NamedTempFile> {
        fs::create_dir_all(folder)?;
        // Opened here, since tempfile's own files are readable by their owner alone.
        let mut draft =
            tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        if self.syntax == Syntax::Yaml {
            let mut text = Vec::new();
            yaml::write(&document.root, &mut text);
            draft.write_all(&text)?;
        } else {
            document.root.write_line_to(&mut draft)?;
        }
        Ok(draft)
    }
}

/// Fails if `path` is one of the `inputs` under any name, or is not an ordinary file.
fn refuse_to_replace(inputs: &HashSet<PathBuf>, path: &Path) -> Result<()> {
    match fs::canonicalize(path) {
        Ok(real) if inputs.contains(&real) => {
            Err(unwritable(path, "that would overwrite an input; allow it with --overwrite"))
        }
        Ok(real) if !real.is_file() => Err(unwritable(path, "it is not an ordinary file")),
        _ => Ok(()),
    }
}

fn unwritable(path: &Path, reason: impl ToString) -> Error {
    Error::Output { path: path.to_owned(), reason: reason.to_string() }
}

/// The document, or why there is none.
fn convert(file: &SourceFile, recipe: ConvertOptions) -> (Result<Document, String>, Role) {
    let source = match file.read() {
        Ok(source) => source,
        Err(error) => return (Err(error.to_string()), Role::Broken),
    };
    let loader = file.ref_loader();
    let converted =
        toolvane_spec::convert_among(&source, &loader, recipe.options).and_then(|emended| {
            let Some(older) = recipe.older else { return Ok(emended) };
            let older = toolvane_spec::downgrade(emended.root, older)?;
            Ok(Document { root: older.root, notes: [emended.notes, older.notes].concat() })
        });
    match converted {
        Ok(document) => (Ok(document), Role::Spec(loader.into_references())),
        Err(error) => (Err(error.to_string()), Role::from(&error)),
    }
}
