//! The one file that says which segments make up a catalog.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::sections::{SectionFile, to_json};
use crate::analysis::identity::Identity;
use crate::error::AtPath;
use crate::{Error, Result};

/// The version of the catalog format that is written.
///
/// Format 2 adds the hashes of MCP entries and of the embedder's endpoint, which a reader of
/// format 1 would ignore. A catalog in format 1 reads as one that lacks them.
const FORMAT: u32 = 2;
/// Not `.json`, so that a catalog inside a folder of specs is not taken for one.
pub(super) const FILE: &str = "catalog.manifest";

/// How the vectors nearest to a query are found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum IndexKind {
    /// By a scan, unless the catalog is large and has another embedder: then by HNSW.
    #[default]
    Auto,
    /// By a scan of them all.
    Exact,
    /// By an HNSW graph, which may miss some.
    Hnsw,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub(crate) format: u32,
    pub(crate) index: IndexKind,
    /// A committed file's number is never used again.
    pub(super) next_number: u64,
    pub(crate) segments: Vec<SegmentEntry>,
    /// What made the vectors, unless they are static embeddings.
    pub(crate) embedder: Option<Identity>,
    /// For each server that was listed live, a hash of the MCP entry that started it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) launches: BTreeMap<String, String>,
    /// For each sources file, the servers that it gave, which leave the catalog when they leave it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) lists: BTreeMap<String, BTreeSet<String>>,
    /// What makes the next download conditional, by `NAME=URL`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) downloads: BTreeMap<String, Download>,
    /// The ids of the files that the latest build could not read, and that have no server here.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) unreadable: BTreeSet<String>,
}

/// A URL as it was last downloaded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Download {
    /// An `If-None-Match` or `If-Modified-Since` header.
    pub(crate) validator: String,
    /// A hash of all else that must be as it was, if a 304 is to mean that nothing has changed.
    pub(crate) state: u64,
    /// One of the servers that it gave. The entry is deleted with that server.
    pub(crate) server: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SegmentEntry {
    pub(crate) records: FileId,
    pub(crate) index: FileId,
    pub(crate) graph: Option<FileId>,
    /// From the manifest's embedder.
    pub(crate) vectors: Option<FileId>,
    /// The servers in it that were since removed or replaced.
    pub(crate) removed: BTreeSet<String>,
}

impl SegmentEntry {
    pub(crate) fn new(records: &SectionFile, index: &SectionFile) -> Self {
        let (records, index) = (FileId::of(records), FileId::of(index));
        Self { records, index, graph: None, vectors: None, removed: BTreeSet::new() }
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &FileId> {
        [&self.records, &self.index].into_iter().chain(&self.graph).chain(&self.vectors)
    }
}

/// A segment file. The checksum tells it from one of the same name in another catalog.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FileId {
    pub(crate) name: String,
    checksum: u64,
}

impl FileId {
    pub(crate) fn of(file: &SectionFile) -> Self {
        let name = file.path().file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self { name, checksum: file.checksum() }
    }

    pub(crate) fn open(&self, folder: &Path) -> Result<SectionFile> {
        let file = SectionFile::open(folder.join(&self.name))?;
        match Self::of(&file) == *self {
            true => Ok(file),
            false => Err(file.damaged("it is not the file that the manifest names")),
        }
    }
}

impl Manifest {
    pub(crate) fn empty() -> Self {
        Self {
            format: FORMAT,
            index: IndexKind::Auto,
            next_number: 1,
            segments: Vec::new(),
            embedder: None,
            launches: BTreeMap::new(),
            lists: BTreeMap::new(),
            downloads: BTreeMap::new(),
            unreadable: BTreeSet::new(),
        }
    }

    /// Leaves an older catalog in its format until it holds something that the format lacks.
    pub(super) fn raise_format(&mut self) {
        let has_endpoint = self.embedder.as_ref().is_some_and(|it| it.endpoint.is_some());
        let has_sources =
            !(self.lists.is_empty() && self.downloads.is_empty() && self.unreadable.is_empty());
        if has_endpoint || has_sources || !self.launches.is_empty() {
            self.format = FORMAT;
        }
    }

    /// The manifest of the catalog in `folder`.
    pub(crate) fn read(folder: &Path) -> Result<Self> {
        Self::find(folder)?.ok_or_else(|| Error::NoCatalog(folder.to_owned()))
    }

    /// The manifest in `folder`, if there is one.
    pub(super) fn find(folder: &Path) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }

        let path = folder.join(FILE);
        let text = match fs::read(&path) {
            Err(error) if is_absent(&error) => return Ok(None),
            read => read.at(&path)?,
        };
        let (json, checksum) = text.split_at(memchr::memchr(b'\n', &text).unwrap_or(text.len()));
        let damaged = |error| Error::damaged(&path, error);
        // The version comes first, since a later format may be checked in another way.
        match serde_json::from_slice(json).map_err(damaged)? {
            Versioned { format } if format > FORMAT => Err(Error::NewerFormat { path, format }),
            _ if checksum.trim_ascii() != hex_checksum(json).as_bytes() => {
                Err(Error::damaged(&path, "it fails its checksum"))
            }
            _ => serde_json::from_slice(json).map_err(damaged),
        }
    }

    /// A line of JSON, and a line with its checksum.
    pub(super) fn to_text(&self) -> Vec<u8> {
        let mut text = to_json(self);
        text.extend(format!("\n{}\n", hex_checksum(&text)).bytes());
        text
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &FileId> {
        self.segments.iter().flat_map(SegmentEntry::files)
    }
}

fn hex_checksum(json: &[u8]) -> String {
    format!("{:016x}", xxh3_64(json))
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}
