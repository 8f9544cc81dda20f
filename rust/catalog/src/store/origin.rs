//! What a server was made from: enough to tell, without parsing, that it is still current.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// A source file as it was when it was read.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// An absolute path, or what stands for one where the content was given.
    pub(crate) source: String,
    /// The server id that the file was given.
    pub(crate) name: String,
    /// A hash of the content and of the version of the code that read it.
    pub(crate) digest: u64,
    pub(crate) references: Vec<Reference>,
    /// How many servers it gave.
    pub(crate) servers: usize,
}

/// Another file that a source refers to.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Reference {
    path: String,
    digest: Option<u64>,
}

impl Reference {
    /// A file that could not be read has no `content`, and counts as changed once it can be.
    pub(crate) fn new(path: &Path, content: Option<&[u8]>) -> Self {
        Self { path: location(path).to_string_lossy().into_owned(), digest: content.map(xxh3_64) }
    }

    pub(crate) fn is_current(&self) -> bool {
        let path = Path::new(&self.path);
        let content = path.is_file().then(|| std::fs::read(path).ok()).flatten();
        Self::new(path, content.as_deref()) == *self
    }
}

/// `path` as a catalog remembers it, whatever the working folder.
pub(crate) fn location(path: &Path) -> PathBuf {
    path_clean::clean(std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}
