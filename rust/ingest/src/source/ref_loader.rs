//! Loading the files that a spec's `$ref`s name.
//!
//! A spec may come from a stranger, so its references are confined to one folder (no path
//! traversal), cannot read hidden files, and reach URLs only if fetching is on.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{fmt, fs};

use serde::{Deserialize, Serialize};
use toolvane_spec::files::{self, Files, NoFiles, ReadError};
use xxhash_rust::xxh3::xxh3_64;

use super::{Archive, SourceFile, absolute_path, read_within_limit};

/// Gets the content at an http or https URL, or says why it cannot.
pub type Fetch = Arc<dyn Fn(&str) -> Result<Vec<u8>, String> + Send + Sync>;

/// How far the references of a spec may lead.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RefScope {
    /// The folder that they stay in. By default it is the one that was given, or the file's own.
    pub root: Option<PathBuf>,
    /// Without this, no URL is followed.
    #[serde(skip)]
    pub fetch: Option<Fetch>,
    /// The archive that the spec lies in, which then takes the place of the folder.
    #[serde(skip)]
    pub archive: Option<Arc<Archive>>,
}

impl fmt::Debug for RefScope {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "RefScope({:?}, fetch: {})", self.root, self.fetch.is_some())
    }
}

/// Another file that a spec referred to, as it was when the spec was read.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Reference {
    address: String,
    /// A hash of the content. A file that could not be read has none, and counts as changed once it can be.
    digest: Option<u64>,
}

impl Reference {
    /// Whether the file could be read.
    pub fn was_read(&self) -> bool {
        self.digest.is_some()
    }

    /// Its URL, or its path from the folder of the spec.
    pub fn address(&self) -> &str {
        &self.address
    }
}

/// Loads the files that one source file refers to, and records each of them.
pub struct RefLoader<'a> {
    file: &'a SourceFile,
    address: String,
    requested: Mutex<Vec<Reference>>,
}

impl SourceFile {
    /// A loader for this file's references.
    pub fn ref_loader(&self) -> RefLoader<'_> {
        let address = match (self.url(), &self.content) {
            (Some(url), _) => url.to_owned(),
            (None, Some(_)) if self.member.is_none() => String::new(),
            (None, _) => self.path.file_name().unwrap_or_default().to_string_lossy().into(),
        };
        RefLoader { file: self, address, requested: Mutex::default() }
    }

    /// Whether each of `references` still has the content that it had.
    pub fn references_unchanged(&self, references: &[Reference]) -> bool {
        let loader = self.ref_loader();
        let digest = |address| loader.get(address).ok().map(|content| xxh3_64(&content));
        references.iter().all(|reference| digest(&reference.address) == reference.digest)
    }

    /// Whether the file that this one knows by `address` can be read and parsed, or is hidden.
    ///
    /// A hidden file is not broken: a stored copy of it must be replaced, not kept.
    pub fn is_usable(&self, address: &str) -> bool {
        use toolvane_spec::read::{decode, parse_part};
        let parses =
            |bytes: Vec<u8>| decode(&bytes).is_ok_and(|it| parse_part(address, &it).is_ok());
        self.ref_loader().get(address).map_or_else(|cause| cause == ReadError::Hidden, parses)
    }

    /// The paths and URLs of those `references` that were read, in order and each once.
    pub fn pulled_in(&self, references: &[Reference]) -> Vec<String> {
        let name = |reference: &Reference| match reference.address() {
            url if files::is_url(url) => without_credentials(url),
            address if self.member.is_some() => self.locate(address).display().to_string(),
            address => path_clean::clean(self.locate(address)).display().to_string(),
        };
        let read = references.iter().filter(|reference| reference.was_read());
        read.map(name).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Its own path or URL, for a report.
    pub fn name(&self) -> String {
        self.url().map_or_else(|| self.path.display().to_string(), without_credentials)
    }

    /// The path or URL of the file that this one knows by `address`.
    pub fn locate(&self, address: &str) -> PathBuf {
        if let Some(member) = self.member.as_deref().filter(|_| !files::is_url(address)) {
            let path = self.path.to_string_lossy();
            let archive = path.strip_suffix(member).unwrap_or_default();
            return format!("{archive}{}", beside(member, address)).into();
        }
        match self.folder().filter(|_| !files::is_url(address)) {
            Some(folder) => folder.join(address),
            None => address.into(),
        }
    }

    fn url(&self) -> Option<&str> {
        let is_whole = self.content.is_some() && self.member.is_none();
        self.path.to_str().filter(|path| is_whole && files::is_url(path))
    }

    /// Where relative references start.
    fn folder(&self) -> Option<&Path> {
        match self.content {
            None => self.path.parent(),
            Some(_) => self.scope.root.as_deref().filter(|_| self.url().is_none()),
        }
    }
}

impl RefLoader<'_> {
    /// Every address that was asked for.
    pub fn references(&self) -> Vec<Reference> {
        self.requested.lock().map(|requested| requested.clone()).unwrap_or_default()
    }

    pub(crate) fn get(&self, address: &str) -> Result<Vec<u8>, ReadError> {
        let failed = |error: std::io::Error| ReadError::Failed(error.to_string());
        if files::is_url(address) {
            let fetch = self.file.scope.fetch.as_ref().ok_or(ReadError::Remote)?;
            return fetch(address).map_err(ReadError::Failed);
        }
        if let Some((member, archive)) =
            self.file.member.as_ref().zip(self.file.scope.archive.as_ref())
        {
            return match archive.get(&beside(member, address)) {
                Some(found) => {
                    found.as_deref().map(<[u8]>::to_vec).map_err(|it| ReadError::Failed(it.clone()))
                }
                None => Err(ReadError::Failed("the archive has no such file".into())),
            };
        }
        let Some(folder) = self.file.folder() else { return NoFiles.read(address) };
        let root = self.file.scope.root.as_deref().unwrap_or(folder);
        let root = if root.as_os_str().is_empty() { Path::new(".") } else { root };
        let outside = || ReadError::Outside(format!("the folder {}", root.display()));
        let path = folder.join(address);
        // Checked first, so that the error does not reveal whether a hidden file exists.
        if is_hidden(
            &absolute_path(&path),
            &absolute_path(root),
            Some(&absolute_path(&folder.join("."))),
        ) {
            return Err(ReadError::Hidden);
        }
        let real_root = || fs::canonicalize(root).map_err(failed);
        // Real paths are compared, so a symbolic link cannot lead out or to a hidden file either.
        match fs::canonicalize(&path) {
            Ok(real) if !real.starts_with(real_root()?) => Err(outside()),
            Ok(real) if is_hidden(&real, &real_root()?, self.real_folder().as_deref()) => {
                Err(ReadError::Hidden)
            }
            Ok(real) if !real.is_file() => {
                Err(ReadError::Failed("it is not an ordinary file".into()))
            }
            Ok(real) => read_within_limit(&real).map_err(failed),
            // The error must not reveal whether a file outside exists.
            Err(_) if !absolute_path(&path).starts_with(absolute_path(root)) => Err(outside()),
            Err(error) => Err(failed(error)),
        }
    }

    /// The folder that the spec's own file really lies in, such as a mounted ConfigMap's `..data`.
    fn real_folder(&self) -> Option<PathBuf> {
        let own = self.file.content.is_none().then(|| fs::canonicalize(&self.file.path).ok())??;
        own.parent().map(Path::to_owned)
    }
}

/// The path in an archive of the file that `member` knows by `address`.
fn beside(member: &str, address: &str) -> String {
    // An address is decoded already, and `join` would decode it again.
    files::join(member, &address.replace('%', "%25"))
}

/// Whether a name on the way from `root` down to `path` starts with a dot.
///
/// The user chose the spec, so its `own` folder is open to it even if that is hidden.
fn is_hidden(path: &Path, root: &Path, own: Option<&Path>) -> bool {
    let is_hidden_below = |folder: &Path| {
        let mut steps = path.strip_prefix(folder).ok()?.iter();
        Some(steps.any(|step| step.as_encoded_bytes().starts_with(b".")))
    };
    is_hidden_below(root) == Some(true) && own.and_then(is_hidden_below) != Some(false)
}

/// `url` without its user, password and query, any of which may be a key.
fn without_credentials(url: &str) -> String {
    let (scheme, rest) = url.split_once("://").unwrap_or_default();
    let rest = rest.split('?').next().unwrap_or_default();
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    format!("{scheme}://{}{path}", authority.rsplit('@').next().unwrap_or_default())
}

impl Files for RefLoader<'_> {
    fn address(&self) -> &str {
        &self.address
    }

    fn read(&self, address: &str) -> Result<Vec<u8>, ReadError> {
        let content = self.get(address);
        let digest = content.as_deref().ok().map(xxh3_64);
        if let Ok(mut requested) = self.requested.lock() {
            requested.push(Reference { address: address.to_owned(), digest });
        }
        content
    }
}
