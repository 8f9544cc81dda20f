//! Finding the files behind what the user names, and giving each its server id.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::error::AtPath;
use crate::{Error, Result};

/// The largest file that is read.
pub const MAX_FILE_BYTES: u64 = 512 << 20;

const EXTENSIONS: [&str; 5] = ["json", "jsonl", "ndjson", "yaml", "yml"];

/// A file or folder of specs.
#[derive(Clone, Debug)]
pub struct Source {
    /// A file's server id, or the prefix of a folder's ids.
    pub name: Option<String>,
    /// Where it is.
    pub path: PathBuf,
    /// What to take in place of reading `path`, which is then only a label, such as a URL.
    pub content: Option<Arc<[u8]>>,
}

impl Source {
    /// Reads `PATH` or `NAME=PATH`. A path that exists is taken whole, even if it holds a `=`.
    pub fn parse(argument: impl AsRef<OsStr>) -> Self {
        let whole = Path::new(&argument);
        match whole.to_str().and_then(|text| text.split_once('=')) {
            Some((name, path)) if !whole.exists() => Self {
                name: Some(name.trim_matches('/').to_owned()).filter(|name| !name.is_empty()),
                path: path.into(),
                content: None,
            },
            _ => Self { name: None, path: whole.to_owned(), content: None },
        }
    }
}

/// One file that may hold a spec.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SourceFile {
    /// The id that its tools will have before the last `/`.
    pub server: String,
    /// Where it is, starting as the user spelt it.
    pub path: PathBuf,
    /// Its size when it was found.
    pub bytes: u64,
    /// The content, if it was given.
    #[serde(skip)]
    pub content: Option<Arc<[u8]>>,
}

impl SourceFile {
    /// The file's content.
    pub fn read(&self) -> io::Result<Vec<u8>> {
        if self.bytes > MAX_FILE_BYTES {
            let reason = format!("the file is larger than {} MiB", MAX_FILE_BYTES >> 20);
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, reason));
        }
        self.content.as_deref().map_or_else(|| fs::read(&self.path), |content| Ok(content.to_vec()))
    }
}

/// Like [`list`], but no two files may have one server id.
pub fn discover(sources: &[Source]) -> Result<Vec<SourceFile>> {
    let files = list(sources)?;
    match files.array_windows().find(|[a, b]| a.server == b.server) {
        Some([first, second]) => Err(Error::SameServer {
            server: first.server.clone(),
            first: first.path.clone(),
            second: second.path.clone(),
        }),
        None => Ok(files),
    }
}

/// Lists the files of all `sources` in order of server id, leaving out hidden ones.
///
/// What cannot be entered or examined is listed too, so that reading it reports the cause.
pub fn list(sources: &[Source]) -> Result<Vec<SourceFile>> {
    let mut files = Vec::new();
    for source in sources {
        let path = &source.path;
        let whole = |bytes| SourceFile {
            server: source.name.clone().unwrap_or_else(|| id_of_file(path)),
            path: path.clone(),
            bytes,
            content: source.content.clone(),
        };
        if let Some(content) = &source.content {
            files.push(whole(content.len() as u64));
            continue;
        }
        let metadata = match fs::metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Err(Error::MissingSource(path.clone()));
            }
            found => found.at(path)?,
        };
        if metadata.is_dir() {
            files.extend(files_below(source)?);
        } else {
            files.push(whole(metadata.len()));
        }
    }
    files.sort_by(|a, b| a.server.cmp(&b.server));
    files.dedup_by(|a, b| a.server == b.server && a.path == b.path);
    Ok(files)
}

fn files_below(folder: &Source) -> Result<Vec<SourceFile>> {
    fs::read_dir(&folder.path).at(&folder.path)?;
    let walk = WalkDir::new(&folder.path).min_depth(1).follow_links(true).into_iter();
    let files: Vec<_> = walk
        .filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .filter_map(|entry| match entry {
            Ok(entry) if entry.file_type().is_file() && has_spec_extension(entry.path()) => {
                let bytes = entry.metadata().map_or(0, |metadata| metadata.len());
                Some((entry.into_path(), bytes))
            }
            Err(error) if error.loop_ancestor().is_none() => error
                .path()
                .filter(|path| path.is_dir() || has_spec_extension(path))
                .map(|path| (path.to_owned(), 0)),
            _ => None,
        })
        .map(|(path, bytes)| SourceFile {
            server: id_below(folder, &path),
            path,
            bytes,
            content: None,
        })
        .collect();
    if files.is_empty() {
        return Err(Error::EmptySource(folder.path.clone()));
    }
    Ok(files)
}

fn has_spec_extension(path: &Path) -> bool {
    path.extension().is_some_and(|found| EXTENSIONS.iter().any(|e| found.eq_ignore_ascii_case(e)))
}

fn id_below(folder: &Source, file: &Path) -> String {
    let relative = file.strip_prefix(&folder.path).unwrap_or(file).with_extension("");
    let steps = relative.iter().map(OsStr::to_string_lossy);
    folder.name.iter().map(Into::into).chain(steps).collect::<Vec<_>>().join("/")
}

fn id_of_file(file: &Path) -> String {
    let stem = file.file_stem().unwrap_or_default();
    let generic = ["openapi", "swagger"].iter().any(|name| stem.eq_ignore_ascii_case(name));
    let folder = generic.then(|| fs::canonicalize(file.with_file_name(".")).ok()).flatten();
    folder.as_deref().and_then(Path::file_name).unwrap_or(stem).to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder_with(files: &[&str]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for file in files {
            let path = folder.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "{}").unwrap();
        }
        folder
    }

    fn ids(folder: &Path, arguments: &[&str]) -> Result<Vec<String>> {
        let root = folder.to_str().unwrap();
        let sources: Vec<_> =
            arguments.iter().map(|text| Source::parse(text.replace('@', root))).collect();
        Ok(discover(&sources)?.into_iter().map(|file| file.server).collect())
    }

    #[test]
    fn ids_follow_the_path_that_was_given() {
        let folder = folder_with(&[
            "a.com/v1.2.JSON",
            "shop/openapi.yaml",
            "k=v.yml",
            "notes.txt",
            ".git/x.json",
        ]);
        let cases: &[(&[&str], &[&str])] = &[
            (&["@"], &["a.com/v1.2", "k=v", "shop/openapi"]),
            (&["acme=@/a.com"], &["acme/v1.2"]),
            (&["@/shop/openapi.yaml", "@/k=v.yml"], &["k=v", "shop"]),
            (&["store=@/shop/openapi.yaml"], &["store"]),
            (&["@/a.com", "@/a.com/v1.2.JSON"], &["v1.2"]),
        ];
        for (arguments, expected) in cases {
            assert_eq!(ids(folder.path(), arguments).unwrap(), *expected, "{arguments:?}");
        }
    }

    #[test]
    fn missing_empty_and_clashing_sources_are_errors() {
        let folder = folder_with(&["both/a.json", "both/a.yaml", "empty/notes.txt"]);
        let error = |argument| ids(folder.path(), &[argument]).unwrap_err();
        assert!(matches!(error("@/nowhere"), Error::MissingSource(_)));
        assert!(matches!(error("@/empty"), Error::EmptySource(_)));
        assert!(matches!(error("@/both"), Error::SameServer { server, .. } if server == "a"));
    }
}
