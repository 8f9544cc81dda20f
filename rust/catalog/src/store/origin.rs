//! What a server was made from: enough to tell, without parsing, that it is still current.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::sources::Reference;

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

/// `path` as a catalog remembers it, whatever the working folder.
pub(crate) fn location(path: &Path) -> PathBuf {
    path_clean::clean(std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}
