//! Finding the files behind what the user names, and giving each its server id.

mod parts;
mod ref_loader;

use std::ffi::OsStr;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

pub use self::parts::{Parts, Role, without_parts};
pub use self::ref_loader::{Fetch, RefLoader, RefScope, Reference};
use crate::{Error, Result};

/// The largest file that is read.
pub const MAX_FILE_BYTES: u64 = 512 << 20;

const EXTENSIONS: [&str; 5] = ["json", "jsonl", "ndjson", "yaml", "yml"];
const WILDCARDS: [char; 3] = ['*', '?', '['];
const GLOBBING: glob::MatchOptions = glob::MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: true,
};

/// A file or a folder of specs, or a glob pattern for those.
#[derive(Clone, Debug)]
pub struct Source {
    /// A file's server id, or the prefix of a folder's ids.
    pub name: Option<String>,
    /// Where it is.
    pub path: PathBuf,
    /// What to take in place of reading `path`, which is then only a label, such as a URL.
    pub content: Option<Arc<[u8]>>,
    /// How far its references may lead.
    pub scope: RefScope,
}

impl Source {
    /// Reads `PATH` or `NAME=PATH`. A path that exists is taken whole, even if it holds a `=`.
    pub fn parse(argument: impl AsRef<OsStr>) -> Self {
        let whole = Path::new(&argument);
        let (name, path) = match whole.to_str().and_then(|text| text.split_once('=')) {
            Some((name, path)) if !whole.exists() => (name.trim_matches('/'), Path::new(path)),
            _ => ("", whole),
        };
        let name = (!name.is_empty()).then(|| name.to_owned());
        Self { name, path: path.to_owned(), content: None, scope: RefScope::default() }
    }

    /// The pattern, if this is one. A path that exists is not, whatever it holds.
    fn pattern(&self) -> Option<&str> {
        self.path.to_str().filter(|text| text.contains(WILDCARDS) && !self.path.exists())
    }

    /// The folder below which ids start: all that comes before a pattern's first wildcard.
    fn base(&self) -> PathBuf {
        let is_pattern = self.pattern().is_some();
        self.path
            .iter()
            .take_while(|step| !(is_pattern && step.to_string_lossy().contains(WILDCARDS)))
            .collect()
    }

    /// The same as a catalog remembers it.
    pub fn absolute_base(&self) -> PathBuf {
        absolute_path(&Path::new(".").join(self.base()))
    }

    /// Whether a file at this absolute `path` would be among those of this source.
    pub fn covers(&self, path: &Path) -> bool {
        let base = self.base();
        let below = path.strip_prefix(self.absolute_base());
        let (Ok(below), None) = (below, &self.content) else { return false };
        let pattern = self
            .path
            .strip_prefix(&base)
            .ok()
            .and_then(|rest| glob::Pattern::new(rest.to_str()?).ok());
        pattern.is_some_and(|pattern| {
            below.ancestors().any(|it| pattern.matches_path_with(it, GLOBBING))
        })
    }

    /// A file that was found below `base`.
    fn found(&self, base: &Path, path: PathBuf, bytes: u64) -> SourceFile {
        let relative = path.strip_prefix(base).unwrap_or(&path).with_extension("");
        let steps = relative.iter().map(OsStr::to_string_lossy);
        let server = self.name.iter().map(Into::into).chain(steps).collect::<Vec<_>>().join("/");
        let mut scope = self.scope.clone();
        scope.root.get_or_insert_with(|| base.to_owned());
        SourceFile { server, path, bytes, content: None, scope }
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
    /// How far its references may lead.
    pub scope: RefScope,
}

impl SourceFile {
    /// The file's content.
    pub fn read(&self) -> io::Result<Vec<u8>> {
        match &self.content {
            Some(content) => check_size(self.bytes).map(|()| content.to_vec()),
            None => read_within_limit(&self.path),
        }
    }
}

/// `path` without `.` and `..`, whatever the working folder. Symbolic links are not followed.
pub fn absolute_path(path: &Path) -> PathBuf {
    path_clean::clean(std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}

fn read_within_limit(path: &Path) -> io::Result<Vec<u8>> {
    let file = fs::File::open(path)?;
    let (bytes, mut content) = (file.metadata()?.len(), Vec::new());
    check_size(bytes)?;
    content.reserve_exact(bytes as usize);
    // A pipe has no size, so the reading is limited too.
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut content)?;
    check_size(content.len() as u64).map(|()| content)
}

fn check_size(bytes: u64) -> io::Result<()> {
    if bytes > MAX_FILE_BYTES {
        let reason = format!("the file is larger than {} MiB", MAX_FILE_BYTES >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, reason));
    }
    Ok(())
}

/// Like [`list`], but no two files may have one server id.
pub fn discover(sources: &[Source]) -> Result<Vec<SourceFile>> {
    distinct(list(sources)?)
}

/// Like [`discover`], but `pets.yaml` beside `pets.json` keeps its extension in its id.
pub(crate) fn discover_with_twins(sources: &[Source]) -> Result<Vec<SourceFile>> {
    let mut files = list(sources)?;
    for namesakes in files.chunk_by_mut(|a, b| a.server == b.server) {
        namesakes.sort_by(|a, b| a.path.cmp(&b.path));
        let stem = namesakes[0].path.with_extension("");
        for twin in namesakes[1..].iter_mut().filter(|it| it.path.with_extension("") == stem) {
            twin.server += &format!(".{}", twin.path.extension().unwrap_or_default().display());
        }
    }
    files.sort_by(|a, b| a.server.cmp(&b.server));
    distinct(files)
}

fn distinct(files: Vec<SourceFile>) -> Result<Vec<SourceFile>> {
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
            scope: source.scope.clone(),
        };
        if let Some(content) = &source.content {
            files.push(whole(content.len() as u64));
            continue;
        }
        if let Some(pattern) = source.pattern() {
            files.extend(matches(source, pattern)?);
            continue;
        }
        let metadata = match fs::metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Err(Error::MissingSource(path.clone()));
            }
            found => found.map_err(|source| Error::Io { path: path.clone(), source })?,
        };
        if metadata.is_dir() {
            let found = files_below(source, path, path)?;
            if found.is_empty() {
                return Err(Error::EmptySource(path.clone()));
            }
            files.extend(found);
        } else {
            files.push(whole(metadata.len()));
        }
    }
    files.sort_by(|a, b| a.server.cmp(&b.server));
    files.dedup_by(|a, b| a.server == b.server && a.path == b.path);
    Ok(files)
}

/// The specs that a pattern matches, and those in the folders that it matches.
fn matches(source: &Source, pattern: &str) -> Result<Vec<SourceFile>> {
    let (base, mut files) = (source.base(), Vec::new());
    // `glob` leaves out a leading `./`.
    let base = base.strip_prefix(".").unwrap_or(&base);
    for path in glob::glob_with(pattern, GLOBBING).into_iter().flatten() {
        let path = path.unwrap_or_else(|unreadable| unreadable.path().to_owned());
        if path.is_dir() {
            files.extend(files_below(source, base, &path)?);
        } else if has_spec_extension(&path) || !pattern.ends_with('*') {
            let bytes = path.metadata().map_or(0, |metadata| metadata.len());
            files.push(source.found(base, path, bytes));
        }
    }
    if files.is_empty() { Err(Error::MissingSource(source.path.clone())) } else { Ok(files) }
}

fn files_below(source: &Source, base: &Path, folder: &Path) -> Result<Vec<SourceFile>> {
    fs::read_dir(folder).map_err(|source| Error::Io { path: folder.into(), source })?;
    let walk = WalkDir::new(folder).min_depth(1).follow_links(true).into_iter();
    let files = walk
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
        .map(|(path, bytes)| source.found(base, path, bytes));
    Ok(files.collect())
}

fn has_spec_extension(path: &Path) -> bool {
    path.extension().is_some_and(|found| EXTENSIONS.iter().any(|e| found.eq_ignore_ascii_case(e)))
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
            (&["@/*/*.yaml", "all=@/*.com"], &["all/a.com/v1.2", "shop/openapi"]),
            (&["@/**/*"], &["a.com/v1.2", "k=v", "shop/openapi"]),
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
        assert!(matches!(error("@/*/*.yml"), Error::MissingSource(_)));
        assert!(matches!(error("@/empty"), Error::EmptySource(_)));
        assert!(matches!(error("@/both"), Error::SameServer { server, .. } if server == "a"));
    }
}
