//! What the user names as a source, and the files that it stands for.

mod archive;
mod discover;
mod exclusions;
mod ref_loader;

use std::ffi::OsStr;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use flate2::read::MultiGzDecoder;
use serde::{Deserialize, Serialize};
use toolvane_spec::overlay::Overlay;
use toolvane_tools::Wildcard;

pub use self::archive::Archive;
pub use self::discover::{discover, distinct};
pub(crate) use self::discover::{discover_keeping_extensions, list};
pub use self::exclusions::Exclusions;
pub use self::ref_loader::{Fetch, RefLoader, RefScope, Reference};

/// The largest file that is read.
pub const MAX_FILE_BYTES: u64 = 512 << 20;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const PACKAGES: &str = "node_modules";
const WILDCARDS: [char; 3] = ['*', '?', '['];
const GLOBBING: glob::MatchOptions = glob::MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: true,
};

/// A file or a folder of specs, or a glob pattern for those.
#[derive(Clone, Debug, Default)]
pub struct Source {
    /// A file's server id, or the prefix of a folder's ids.
    pub name: Option<String>,
    /// Where it is.
    pub path: PathBuf,
    /// What to take in place of reading `path`, which is then only a label, such as a URL.
    pub content: Option<Arc<[u8]>>,
    /// How far its references may lead.
    pub scope: RefScope,
    /// Why it could not be downloaded or unpacked. It is then reported as an unreadable file is.
    pub failure: Option<String>,
    /// The files that it leaves out.
    pub exclude: Exclusions,
    /// Overlays in order, each with a pattern of the server ids that it is for.
    pub overlays: Vec<(String, Overlay)>,
    /// The absolute path of the sources file that names it.
    pub list: Option<String>,
    /// The header that makes the next request for this URL a conditional one.
    pub validator: Option<String>,
    /// Whether the server answered 304 to that request, so that there is no content.
    pub not_modified: bool,
}

impl Source {
    /// The file, folder or pattern at `path`, with the default ids and scope.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..Self::default() }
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
        let server = self.id_below(path.strip_prefix(base).unwrap_or(&path));
        let mut file = self.file(server, path, bytes);
        file.scope.root.get_or_insert_with(|| base.to_owned());
        file
    }

    fn id_below(&self, relative: &Path) -> String {
        let stem = without_gz(relative).with_extension("");
        let steps = stem.iter().map(OsStr::to_string_lossy);
        self.name.iter().map(Into::into).chain(steps).collect::<Vec<_>>().join("/")
    }

    fn file(&self, server: String, path: PathBuf, bytes: u64) -> SourceFile {
        let fitting = self.overlays.iter().filter(|it| Wildcard::new(&it.0).matches(&server));
        SourceFile {
            overlays: fitting.map(|(_, overlay)| overlay.clone()).collect(),
            server,
            path,
            bytes,
            content: self.content.clone(),
            scope: self.scope.clone(),
            list: self.list.clone(),
            ..SourceFile::default()
        }
    }

    /// A stand-in for the file at `address`, which this source gave earlier with the id `server`.
    pub fn recall(&self, server: &str, address: &str) -> SourceFile {
        let member = self.member_at(address).map(str::to_owned);
        SourceFile { member, ..self.file(server.to_owned(), address.into(), 0) }
    }

    /// The id of the file that stands for this source if it fails as a whole. No server has it.
    pub fn failure_id(&self) -> String {
        format!("{}={}", self.name.as_deref().unwrap_or_default(), self.path.display())
    }

    /// Whether the file or folder at `path`, which is `relative` within this source, is left out.
    fn leaves_out(&self, relative: &Path, path: &Path) -> bool {
        // A pattern may name the folder on purpose.
        let is_asked_for = || self.pattern().is_some_and(|pattern| pattern.contains(PACKAGES));
        relative.iter().any(|step| step == PACKAGES) && !is_asked_for()
            || self.exclude.matches(relative, path)
    }

    /// Whether the file at `address` would have the id `server` if this source did not exclude it.
    pub fn excludes(&self, address: &Path, server: &str) -> bool {
        let member = address.to_str().and_then(|it| self.member_at(it)).map(Path::new);
        let relative = member.or_else(|| address.strip_prefix(self.absolute_base()).ok());
        relative.is_some_and(|it| self.id_below(it) == server && self.leaves_out(it, address))
    }
}

/// One file that may hold a spec.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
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
    /// The overlays to apply to it, in order.
    pub overlays: Vec<Overlay>,
    /// Why it cannot be read, if that is known already.
    pub failure: Option<String>,
    /// The sources file that names its source.
    pub list: Option<String>,
    /// Its path in the archive that it came from.
    pub member: Option<String>,
    /// The files that differ from it only in their extension, and were left out in its favour.
    #[serde(skip)]
    pub twins: Vec<PathBuf>,
}

impl SourceFile {
    /// The file's content, decompressed if it is gzip.
    pub fn read(&self) -> io::Result<Vec<u8>> {
        let content = match (&self.failure, &self.content) {
            (Some(reason), _) => return Err(io::Error::other(reason.clone())),
            (None, Some(content)) => check_size(self.bytes).map(|()| content.to_vec())?,
            (None, None) => read_within_limit(&self.path)?,
        };
        if !content.starts_with(&GZIP_MAGIC) {
            return Ok(content);
        }
        // It is measured first, so that a decompression bomb takes no memory.
        let expanded = || MultiGzDecoder::new(&*content).take(MAX_FILE_BYTES + 1);
        let explained =
            |error: io::Error| io::Error::other(format!("cannot decompress it: {error}"));
        let bytes = io::copy(&mut expanded(), &mut io::sink()).map_err(explained)?;
        check_size(bytes).map_err(explained)?;
        let mut text = Vec::with_capacity(bytes as usize);
        expanded().read_to_end(&mut text).map(|_| text)
    }
}

fn without_gz(path: &Path) -> PathBuf {
    match path.extension().is_some_and(|it| it.eq_ignore_ascii_case("gz")) {
        true => path.with_extension(""),
        false => path.to_owned(),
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
