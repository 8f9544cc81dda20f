//! Converting specs: one in memory, or many into a folder that mirrors their tree.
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
use toolvane_spec::{Document, DowngradeTarget, Note, Options, yaml};

use crate::format::{self, Content, Format};
use crate::pipeline::{Outcome, process_files, without_parts};
use crate::schedule::partition;
use crate::source::{RefLoader, Source, SourceFile, discover_keeping_extensions, list};
use crate::task::{self, Task};
use crate::warnings::{unmatched, warn_of_unmatched};
use crate::{Error, Progress, Result};

/// What a batch makes of each spec.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct ConvertOptions {
    /// How it is emended.
    pub emend: Options,
    /// The version to downgrade it to.
    pub downgrade_to: Option<DowngradeTarget>,
    /// By default JSON, unless the one file to write is named as YAML is.
    pub syntax: Option<Syntax>,
    /// Whether an output may replace an input.
    pub overwrite: bool,
}

/// What became of one file.
pub struct Conversion {
    /// The file that was read.
    pub source: PathBuf,
    /// What was written, or why nothing was.
    pub outcome: Result<Written, String>,
}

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
    out_is_file: bool,
    syntax: Syntax,
    options: ConvertOptions,
}

/// Results by server id.
type Results = HashMap<String, Outcome<Written>>;

/// A batch under way, which converts each spec to `out/SERVER-ID.json` or `.yaml`.
pub struct Batch {
    plan: Plan,
    files: Vec<SourceFile>,
    results: Results,
}

impl Batch {
    /// Finds the files. If the only source is a file, an `out` with an extension is its output.
    pub fn begin(sources: &[Source], out: PathBuf, options: ConvertOptions) -> Result<Self> {
        let files = discover_keeping_extensions(sources)?;
        let is_one_file = match (sources, &*files) {
            ([source], [file]) => source.path == file.path || file.member.is_some(),
            _ => false,
        };
        let out_is_file = is_one_file && out.extension().is_some() && !out.is_dir();
        let is_yaml =
            |found: &OsStr| ["yaml", "yml"].iter().any(|it| found.eq_ignore_ascii_case(it));
        let named = (out_is_file && out.extension().is_some_and(is_yaml)).then_some(Syntax::Yaml);
        let plan = Plan {
            syntax: options.syntax.or(named).unwrap_or_default(),
            out,
            out_is_file,
            options,
        };

        let on_disk = files.iter().filter(|file| file.content.is_none());
        let readable = files.iter().filter(|file| file.failure.is_none());
        let taken = readable.map(|file| plan.destination(file)).filter(|path| path.exists());
        let inputs = LazyCell::new(|| plan.guarded(on_disk.map(|file| file.path.clone())));
        for path in taken {
            refuse_to_replace(&inputs, &path)?;
        }
        drop(inputs);
        Ok(Self { plan, files, results: Results::default() })
    }

    /// Splits the files that other machines can read into `count` tasks of about equal bytes.
    pub fn tasks(&self, count: usize) -> Vec<Task> {
        let is_distributable =
            |file: &&SourceFile| task::is_distributable(file) && self.plan.out.to_str().is_some();
        let partitions =
            partition(self.files.iter().filter(is_distributable).cloned().collect(), count);
        partitions.iter().map(|files| task::write(&(&self.plan, files), files)).collect()
    }

    /// Takes in what [`run_task`] made of one of [`Self::tasks`].
    pub fn accept(&mut self, reply: &[u8]) -> Result<()> {
        let results: Results = task::decode(reply)?;
        for outcome in results.values() {
            if let Outcome::Done(Written { path, .. }, _) = outcome
                && !path.exists()
            {
                let path = path.display();
                return Err(Error::Worker(format!("it wrote {path} to a disk that is not shared")));
            }
        }
        // A failure may be the worker's, such as a stale mount, so it is tried again here.
        self.results.extend(results.into_iter().filter(|(_, it)| !it.has_failed()));
        Ok(())
    }

    /// Converts the files that no worker has, and reports on all in order of server id.
    ///
    /// A file that cannot be converted does not stop the rest; one that cannot be written does.
    pub fn finish(mut self, progress: &Progress) -> Result<Vec<Conversion>> {
        let left = self.files.iter().filter(|file| !self.results.contains_key(&file.server));
        let results = self.plan.run(&Vec::from_iter(left.cloned()), progress)?;
        self.results.extend(results);
        let written =
            self.files.iter().filter_map(|file| match self.results.get(&file.server)? {
                Outcome::Done(written, _) => Some((&*file.server, written)),
                _ => None,
            });
        let misses = written.flat_map(|(id, it)| unmatched(&it.notes).map(move |note| (id, note)));
        warn_of_unmatched(misses, progress);
        let outcomes = self.files.iter().map(|file| {
            self.results.remove(&file.server).ok_or_else(|| task::missing_result(file))
        });
        let outcomes = without_parts(&self.files, outcomes.collect::<Result<_>>()?);
        let report = |(file, outcome): (&SourceFile, Outcome<_>)| Conversion {
            source: file.path.clone(),
            outcome: outcome.into_result(),
        };
        Ok(outcomes.map(report).collect())
    }
}

/// Runs one task. Outputs appear whole, so it can be repeated or lost at any point.
pub fn run_task(task: &[u8], progress: &Progress) -> Result<Vec<u8>> {
    let (plan, files) = task::read(task, |work: &(Plan, Vec<SourceFile>)| &work.1)?;
    Ok(task::encode(&plan.run(&files, progress)?))
}

impl Plan {
    fn run(&self, files: &[SourceFile], progress: &Progress) -> Result<Results> {
        progress.expect(files.iter().map(|file| file.bytes).sum());
        let outcomes = process_files(files, progress, |file, content, loader| -> Result<_> {
            let document = match convert(file, content, loader, self.options) {
                Ok(document) => document,
                Err(error) => return Ok(Outcome::refused(&error, error.to_string())),
            };
            let (path, references) = (self.destination(file), loader.references());
            let parts = references.iter().map(|it| file.locate(it.address()));
            refuse_to_replace(&self.guarded(parts), &path)?;
            self.write(&document, &path, progress)?;
            let files = file.pulled_in(&references);
            Ok(Outcome::Done(Written { path, notes: document.notes, files }, references))
        })?;
        Ok(files.iter().map(|file| file.server.clone()).zip(outcomes).collect())
    }

    fn destination(&self, file: &SourceFile) -> PathBuf {
        match self.syntax {
            _ if self.out_is_file => self.out.clone(),
            Syntax::Json => self.out.join(format!("{}.json", file.server)),
            Syntax::Yaml => self.out.join(format!("{}.yaml", file.server)),
        }
    }

    /// The real paths of those `inputs` that may not be replaced.
    fn guarded(&self, inputs: impl Iterator<Item = PathBuf>) -> HashSet<PathBuf> {
        inputs.filter(|_| !self.options.overwrite).flat_map(fs::canonicalize).collect()
    }

    fn write(&self, document: &Document, path: &Path, progress: &Progress) -> Result<()> {
        let temporary = self.write_temporary(document, path.parent().unwrap_or(path));
        let temporary = temporary.map_err(|error| unwritable(path, error))?;
        progress.check()?;
        temporary.persist(path).map(drop).map_err(|failure| unwritable(path, failure.error))
    }

    fn write_temporary(&self, document: &Document, folder: &Path) -> io::Result<NamedTempFile> {
        fs::create_dir_all(folder)?;
        // Opened here, since tempfile's own files are readable by their owner alone.
        let mut temporary =
            tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        if self.syntax == Syntax::Yaml {
            let mut text = Vec::new();
            yaml::write(&document.root, &mut text);
            temporary.write_all(&text)?;
        } else {
            document.root.write_line_to(&mut temporary)?;
        }
        Ok(temporary)
    }
}

/// Fails if `path` is one of the `inputs` under any name, or is not an ordinary file.
fn refuse_to_replace(inputs: &HashSet<PathBuf>, path: &Path) -> Result<()> {
    match fs::canonicalize(path) {
        Ok(real) if inputs.contains(&real) => Err(Error::WouldOverwrite(path.to_owned())),
        Ok(real) if !real.is_file() => Err(unwritable(path, "it is not an ordinary file")),
        _ => Ok(()),
    }
}

fn unwritable(path: &Path, reason: impl ToString) -> Error {
    Error::Output { path: path.to_owned(), reason: reason.to_string() }
}

/// A spec that was converted in memory.
pub struct Converted {
    /// The emended document.
    pub document: Document,
    /// The paths and URLs of the other files that went into it.
    pub files: Vec<String>,
    /// The size of its own file.
    pub source_bytes: usize,
}

/// Converts the one file of `source` in memory.
pub fn convert_one(source: &Source, options: Options, progress: &Progress) -> Result<Converted> {
    let mut files = list(std::slice::from_ref(source))?;
    if files.len() > 1 && source.scope.archive.is_some() {
        // The others may be the parts of one spec.
        let is_known = |file: &&SourceFile| file.read().is_ok_and(|it| Format::of(&it).is_some());
        files = files.iter().filter(is_known).take(2).cloned().collect();
    }
    if files.is_empty() {
        let reason = "it holds no API description that is not excluded".to_owned();
        return Err(Error::Invalid { path: source.path.clone(), reason });
    }
    let [file] = &files[..] else { return Err(Error::SeveralFiles(source.path.clone())) };
    let options = ConvertOptions { emend: options, ..ConvertOptions::default() };
    let mut outcomes = process_files(&files, progress, |file, content, loader| -> Result<_> {
        let source_bytes = content.len();
        let converted = convert(file, content, loader, options).map(|document| Converted {
            document,
            files: file.pulled_in(&loader.references()),
            source_bytes,
        });
        Ok(Outcome::of(converted, loader))
    })?;
    outcomes.remove(0).required(file)
}

fn convert(
    file: &SourceFile,
    content: Vec<u8>,
    loader: &RefLoader<'_>,
    options: ConvertOptions,
) -> Result<Document, toolvane_spec::Error> {
    let Content::Spec(emended) = format::read(content, file, loader, options.emend)? else {
        return Err(toolvane_spec::Error::Unversioned("it is a list of tools".into()));
    };
    let Some(target) = options.downgrade_to else { return Ok(emended) };
    let older = toolvane_spec::downgrade(emended.root, target)?;
    Ok(Document { root: older.root, notes: [emended.notes, older.notes].concat() })
}
