//! What a build did.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::sources::SourceFile;

/// What became of one file.
pub(super) enum Outcome {
    Unchanged,
    Failed(String),
    Loaded { repairs: BTreeSet<&'static str>, skipped: Vec<toolvane_tools::Skipped> },
}

/// The totals of a build, and all that it left out.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    /// Specs that were read and stored.
    pub loaded: usize,
    /// Those of them that needed a repair.
    pub repaired: usize,
    /// Specs that the catalog already had as they are.
    pub unchanged: usize,
    /// Servers whose files have vanished.
    pub removed: usize,
    /// For each kind of repair, how many specs needed it.
    pub repairs: BTreeMap<&'static str, usize>,
    /// Files and operations that were left out.
    pub skipped: Vec<Skipped>,
}

/// A file or an operation that was left out.
#[derive(Debug, Serialize)]
pub struct Skipped {
    /// The file.
    pub source: String,
    /// The operation, unless the whole file was left out.
    pub pointer: Option<String>,
    /// The cause.
    pub reason: String,
}

impl Report {
    pub(super) fn add(&mut self, file: &SourceFile, outcome: Outcome) {
        let skip =
            |pointer, reason| Skipped { source: file.path.display().to_string(), pointer, reason };
        match outcome {
            Outcome::Unchanged => self.unchanged += 1,
            Outcome::Failed(reason) => self.skipped.push(skip(None, reason)),
            Outcome::Loaded { repairs, skipped } => {
                self.loaded += 1;
                self.repaired += usize::from(!repairs.is_empty());
                for code in repairs {
                    *self.repairs.entry(code).or_default() += 1;
                }
                self.skipped
                    .extend(skipped.into_iter().map(|it| skip(Some(it.pointer), it.reason)));
            }
        }
    }
}
