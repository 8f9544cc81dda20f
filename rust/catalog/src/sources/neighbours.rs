//! The files that a spec refers to: confined to one folder, and fetched only when that is allowed.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{fmt, fs};

use serde::{Deserialize, Serialize};
use toolvane_spec::files::{self, Alone, Files, Unread};
use xxhash_rust::xxh3::xxh3_64;

use super::{SourceFile, location, read_within_limit};

/// Gets the content at an http or https URL, or says why it cannot.
pub type Fetch = Arc<dyn Fn(&str) -> Result<Vec<u8>, String> + Send + Sync>;

/// How far the references of a spec may lead.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Reach {
    /// The folder that they stay in. By default it is the one that was given, or the file's own.
    pub root: Option<PathBuf>,
    /// Without this, no URL is followed.
    #[serde(skip)]
    pub fetch: Option<Fetch>,
}

impl fmt::Debug for Reach {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Reach({:?}, fetch: {})", self.root, self.fetch.is_some())
    }
}

/// Another file that a spec asked for, and what it got.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Reference {
    address: String,
    /// A file that could not be read has none, and counts as changed once it can be.
    pub(super) digest: Option<u64>,
}

impl Reference {
    pub(crate) fn was_read(&self) -> bool {
        self.digest.is_some()
    }

    pub(crate) fn address(&self) -> &str {
        &self.address
    }
}

/// The surroundings of one source file. They remember what was asked of them.
pub struct Neighbours<'a> {
    file: &'a SourceFile,
    address: String,
    asked: Mutex<Vec<Reference>>,
}

impl SourceFile {
    /// What this file's references can reach.
    pub fn neighbours(&self) -> Neighbours<'_> {
        let address = match (self.url(), &self.content) {
            (Some(url), _) => url.to_owned(),
            (None, Some(_)) => String::new(),
            (None, None) => self.path.file_name().unwrap_or_default().to_string_lossy().into(),
        };
        Neighbours { file: self, address, asked: Mutex::default() }
    }

    /// Whether each of `references` would give today what it gave then.
    pub fn still_sees(&self, references: &[Reference]) -> bool {
        let neighbours = self.neighbours();
        let digest = |address| neighbours.get(address).ok().map(|content| xxh3_64(&content));
        references.iter().all(|reference| digest(&reference.address) == reference.digest)
    }

    /// Whether the file that this one knows by `address` can be read and parsed.
    pub(crate) fn can_use(&self, address: &str) -> bool {
        use toolvane_spec::read::{decode, parse_part};
        let parses =
            |bytes: Vec<u8>| decode(&bytes).is_ok_and(|it| parse_part(address, &it).is_ok());
        self.neighbours().get(address).is_ok_and(parses)
    }

    /// The path or URL of the file that this one knows by `address`.
    pub fn locate(&self, address: &str) -> PathBuf {
        match self.folder().filter(|_| !files::is_url(address)) {
            Some(folder) => folder.join(address),
            None => address.into(),
        }
    }

    fn url(&self) -> Option<&str> {
        self.path.to_str().filter(|path| self.content.is_some() && files::is_url(path))
    }

    /// Where relative references start.
    fn folder(&self) -> Option<&Path> {
        match self.content {
            None => self.path.parent(),
            Some(_) => self.reach.root.as_deref().filter(|_| self.url().is_none()),
        }
    }
}

impl Neighbours<'_> {
    /// Every address that was asked for.
    pub fn into_references(self) -> Vec<Reference> {
        self.asked.into_inner().unwrap_or_default()
    }

    fn get(&self, address: &str) -> Result<Vec<u8>, Unread> {
        let failed = |error: std::io::Error| Unread::Failed(error.to_string());
        if files::is_url(address) {
            let fetch = self.file.reach.fetch.as_ref().ok_or(Unread::Remote)?;
            return fetch(address).map_err(Unread::Failed);
        }
        let Some(folder) = self.file.folder() else { return Alone.read(address) };
        let root = self.file.reach.root.as_deref().unwrap_or(folder);
        let root = if root.as_os_str().is_empty() { Path::new(".") } else { root };
        let outside = || Unread::Outside(format!("the folder {}", root.display()));
        let path = folder.join(address);
        // Real paths are compared, so a symbolic link cannot lead out either.
        match fs::canonicalize(&path) {
            Ok(real) if !real.starts_with(fs::canonicalize(root).map_err(failed)?) => {
                Err(outside())
            }
            Ok(real) if !real.is_file() => Err(Unread::Failed("it is not an ordinary file".into())),
            Ok(real) => read_within_limit(&real).map_err(failed),
            // Whether a file outside exists is none of the spec's business.
            Err(_) if !location(&path).starts_with(location(root)) => Err(outside()),
            Err(error) => Err(failed(error)),
        }
    }
}

impl Files for Neighbours<'_> {
    fn address(&self) -> &str {
        &self.address
    }

    fn read(&self, address: &str) -> Result<Vec<u8>, Unread> {
        let content = self.get(address);
        let digest = content.as_deref().ok().map(xxh3_64);
        if let Ok(mut asked) = self.asked.lock() {
            asked.push(Reference { address: address.to_owned(), digest });
        }
        content
    }
}
