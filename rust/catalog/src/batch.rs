//! Converting many files at once, into a folder that mirrors their tree.
//!
//! No input is replaced unless that is asked for, and an output appears whole or not at all.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use toolvane_spec::read::Syntax;
use toolvane_spec::{Document, Note, Older, Options, yaml};

use crate::schedule::map_files;
use crate::sources::{Role, Source, SourceFile, discover, without_parts};
use crate::{Error, Progress, Result};

/// What a batch makes of each spec.
#[derive(Clone, Copy, Default)]
pub struct Recipe {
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
    /// What was written, or why nothing was.
    pub outcome: Result<Written, String>,
}

/// A converted document on disk.
pub struct Written {
    /// Where it is.
    pub path: PathBuf,
    /// What emending did to it, and then what downgrading did.
    pub notes: Vec<Note>,
}

/// Converts every spec of `sources` to `out/SERVER-ID.json` or `.yaml`, in order of server id.
///
/// If the only source is a file, an `out` with an extension is the file to write. A file that
/// cannot be converted is reported and does not stop the rest; one that cannot be written does.
pub fn convert_all(
    sources: &[Source],
    out: &Path,
    recipe: Recipe,
    progress: &Progress,
) -> Result<Vec<Conversion>> {
    let files = discover(sources)?;
    let names_a_file = matches!((sources, &*files), ([source], [file]) if source.path == file.path)
        && out.extension().is_some()
        && !out.is_dir();
    let is_yaml =
        |found: &std::ffi::OsStr| ["yaml", "yml"].iter().any(|it| found.eq_ignore_ascii_case(it));
    let named = (names_a_file && out.extension().is_some_and(is_yaml)).then_some(Syntax::Yaml);
    let syntax = recipe.syntax.or(named).unwrap_or_default();
    let destination = |file: &SourceFile| match syntax {
        _ if names_a_file => out.to_owned(),
        Syntax::Json => out.join(format!("{}.json", file.server)),
        Syntax::Yaml => out.join(format!("{}.yaml", file.server)),
    };
    let guarded = |paths: &mut dyn Iterator<Item = PathBuf>| -> HashSet<_> {
        paths.filter(|_| !recipe.overwrite).flat_map(fs::canonicalize).collect()
    };
    let inputs =
        guarded(&mut files.iter().filter(|it| it.content.is_none()).map(|it| it.path.clone()));
    files.iter().try_for_each(|file| refuse_to_replace(&inputs, &destination(file)))?;

    progress.expect(files.iter().map(|file| file.bytes).sum());
    let results = map_files(&files, progress, |file| {
        let (converted, role) = convert(file, recipe);
        let outcome = match (converted, &role) {
            (Ok((document, mut buffer)), Role::Spec(references)) => {
                let path = destination(file);
                refuse_to_replace(
                    &guarded(&mut references.iter().map(|it| file.locate(it.address()))),
                    &path,
                )?;
                // The source's buffer is about the right size, and its pages are already mapped.
                buffer.clear();
                if syntax == Syntax::Yaml {
                    yaml::write(&document.root, &mut buffer);
                } else {
                    document.root.write(&mut buffer);
                    buffer.push(b'\n');
                }
                progress.check()?;
                write_whole(&path, &buffer).map_err(|error| unwritable(&path, error))?;
                Ok(Written { path, notes: document.notes })
            }
            (converted, _) => Err(converted.err().unwrap_or_default()),
        };
        Ok((Conversion { source: file.path.clone(), outcome }, role))
    })?;
    Ok(without_parts(&files, results))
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

/// The document and its source's bytes, or why there is none.
fn convert(file: &SourceFile, recipe: Recipe) -> (Result<(Document, Vec<u8>), String>, Role) {
    let source = match file.read() {
        Ok(source) => source,
        Err(error) => return (Err(error.to_string()), Role::Broken),
    };
    let neighbours = file.neighbours();
    let converted =
        toolvane_spec::convert_among(&source, &neighbours, recipe.options).and_then(|emended| {
            let Some(older) = recipe.older else { return Ok(emended) };
            let older = toolvane_spec::downgrade(emended.root, older)?;
            Ok(Document { root: older.root, notes: [emended.notes, older.notes].concat() })
        });
    match converted {
        Ok(document) => (Ok((document, source)), Role::Spec(neighbours.into_references())),
        Err(error) => (Err(error.to_string()), Role::from(&error)),
    }
}

fn write_whole(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    // Opened here, since tempfile's own files are readable by their owner alone.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    draft.write_all(content)?;
    draft.persist(path)?;
    Ok(())
}
