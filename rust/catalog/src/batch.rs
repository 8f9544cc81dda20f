//! Converting many files at once, into a folder that mirrors their tree.
//!
//! No input is ever replaced, and an output appears whole or not at all.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use toolvane_spec::{Note, Options};

use crate::schedule::map_files;
use crate::sources::{Source, SourceFile, discover};
use crate::{Error, Progress, Result};

/// What became of one file.
pub struct Conversion {
    /// The file that was read.
    pub source: PathBuf,
    /// What was written, or why nothing was.
    pub outcome: Result<Written, String>,
}

/// An emended document on disk.
pub struct Written {
    /// Where it is.
    pub path: PathBuf,
    /// What emending did to it.
    pub notes: Vec<Note>,
}

/// Converts every file of `sources` to `out/SERVER-ID.json`, in order of server id.
///
/// If the only source is a file, an `out` with an extension is the file to write. A file that
/// cannot be converted is reported and does not stop the rest; one that cannot be written does.
pub fn convert_all(
    sources: &[Source],
    out: &Path,
    options: Options,
    progress: &Progress,
) -> Result<Vec<Conversion>> {
    let files = discover(sources)?;
    let names_a_file = matches!(sources, [only] if !only.path.is_dir())
        && out.extension().is_some()
        && !out.is_dir();
    let destination = |file: &SourceFile| match names_a_file {
        true => out.to_owned(),
        false => out.join(format!("{}.json", file.server)),
    };
    refuse_to_replace(&files, files.iter().map(destination))?;

    progress.expect(files.iter().map(|file| file.bytes).sum());
    map_files(&files, progress, |file| {
        let outcome = match convert(file, options) {
            Ok((json, notes)) => {
                let path = destination(file);
                progress.check()?;
                write_whole(&path, &json).map_err(|error| unwritable(&path, error))?;
                Ok(Written { path, notes })
            }
            Err(cause) => Err(cause),
        };
        Ok(Conversion { source: file.path.clone(), outcome })
    })
}

/// Fails if a destination is one of the inputs under any name, or is not an ordinary file.
fn refuse_to_replace(
    inputs: &[SourceFile],
    destinations: impl Iterator<Item = PathBuf>,
) -> Result<()> {
    let inputs: HashSet<_> = inputs.iter().flat_map(|file| fs::canonicalize(&file.path)).collect();
    for path in destinations {
        let reason = match fs::canonicalize(&path) {
            Ok(real) if inputs.contains(&real) => "that would overwrite an input",
            Ok(real) if !real.is_file() => "it is not an ordinary file",
            _ => continue,
        };
        return Err(unwritable(&path, reason));
    }
    Ok(())
}

fn unwritable(path: &Path, reason: impl ToString) -> Error {
    Error::Output { path: path.to_owned(), reason: reason.to_string() }
}

fn convert(file: &SourceFile, options: Options) -> Result<(Vec<u8>, Vec<Note>), String> {
    let source = file.read().map_err(|error| error.to_string())?;
    let document = toolvane_spec::convert(&source, options).map_err(|error| error.to_string())?;
    // The source's buffer is about the right size, and its pages are already mapped.
    let mut json = source;
    json.clear();
    document.root.write(&mut json);
    json.push(b'\n');
    Ok((json, document.notes))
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
