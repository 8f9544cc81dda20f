//! What the user names as a source, and the files that it stands for.

mod discover;
mod ref_loader;

use std::ffi::OsStr;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use serde::{Deserialize, Serialize};

pub use self::discover::discover;
pub(crate) use self::discover::{discover_keeping_extensions, list};
pub use self::ref_loader::{Fetch, RefLoader, RefScope, Reference};

/// The largest file that is read.
pub const MAX_FILE_BYTES: u64 = 512 << 20;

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
    /// The file, folder or pattern at `path`, with the default ids and scope.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { name: None, path: path.into(), content: None, scope: RefScope::default() }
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

    /// The folder below which ids start, as an absolute path.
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

    /// The file at `path`, whose server id is its path from `base` without the extension.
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
