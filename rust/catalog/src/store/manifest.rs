//! The one file that says which segments make up a catalog.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::error::AtPath;
use crate::{Error, Result};

/// The version of the catalog format that is written.
pub const FORMAT: u32 = 1;
/// Not `.json`, so that a catalog inside a folder of specs is not taken for one.
pub(crate) const FILE: &str = "catalog.manifest";

/// How the vectors nearest to a request are found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum IndexKind {
    /// By a scan until the catalog is large, then by a graph.
    #[default]
    Auto,
    /// By a scan of them all.
    Exact,
    /// By a graph, which is faster but may miss some.
    Hnsw,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub(crate) format: u32,
    pub(crate) index: IndexKind,
    /// Numbers are never used twice, so a file name always means the same content.
    pub(crate) next_number: u64,
    pub(crate) segments: Vec<SegmentEntry>,
}

/// A segment as the numbers of its files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SegmentEntry {
    pub(crate) records: u64,
    pub(crate) index: u64,
    pub(crate) graph: Option<u64>,
    /// The servers in it that were since removed or replaced.
    pub(crate) removed: BTreeSet<String>,
}

#[derive(Clone, Copy)]
pub(crate) enum FileKind {
    Records,
    Index,
    Graph,
}

impl FileKind {
    pub(crate) const ALL: [Self; 3] = [Self::Records, Self::Index, Self::Graph];

    pub(crate) fn path(self, folder: &Path, number: u64) -> PathBuf {
        let extension = match self {
            Self::Records => "records",
            Self::Index => "index",
            Self::Graph => "graph",
        };
        folder.join(format!("{number:06}.{extension}"))
    }
}

impl Manifest {
    pub(crate) fn empty() -> Self {
        Self { format: FORMAT, index: IndexKind::Auto, next_number: 1, segments: Vec::new() }
    }

    /// The manifest in `folder`, if there is one.
    pub(crate) fn read(folder: &Path) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }

        let path = folder.join(FILE);
        let text = match fs::read(&path) {
            Err(error) if is_absent(&error) => return Ok(None),
            read => read.at(&path)?,
        };
        let damaged = |error| Error::damaged(&path, error);
        match serde_json::from_slice(&text).map_err(damaged)? {
            Versioned { format } if format > FORMAT => Err(Error::NewerFormat { path, format }),
            _ => serde_json::from_slice(&text).map_err(damaged),
        }
    }

    /// The segment files that this manifest names.
    pub(crate) fn files(&self, folder: &Path) -> impl Iterator<Item = PathBuf> {
        self.segments.iter().flat_map(move |segment| {
            let numbers = [Some(segment.records), Some(segment.index), segment.graph];
            let files = FileKind::ALL.into_iter().zip(numbers);
            files.filter_map(move |(kind, number)| Some(kind.path(folder, number?)))
        })
    }
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}
