//! What a server's id, title and version say about which edition of an API it is.

use std::cmp::Ordering;
use std::sync::{OnceLock, RwLock};

use foldhash::HashMap;

use super::domain::domain;
use crate::Server;
use crate::analysis::words;
use crate::index::edition::{is_version, without_versions};
use crate::index::keys::id_key;

/// Titles that tell nothing, as [`without_versions`] spells them.
const BLANK_TITLES: [&str; 6] = ["", "api", "restapi", "openapi", "fastapi", "apidocumentation"];
const STAGES: [&str; 6] = ["alpha", "beta", "preview", "rc", "legacy", "deprecated"];

/// What a server's id, title and version say of its place among editions.
pub(crate) struct Edition {
    pub(super) id: u64,
    /// With the domain, since equal titles below two domains are a coincidence.
    title: Option<u64>,
    recency: Recency,
}

/// The greater is the more current.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Recency {
    stable: bool,
    version: Vec<u64>,
    /// Where versions are equal, `api` is taken to be ahead of `api-3.8`.
    unnumbered: bool,
    id_version: Vec<u64>,
}

impl Edition {
    pub(crate) fn of(Server { id, title, version, .. }: &Server) -> Self {
        let numbers = |text: &str| -> Vec<u64> {
            text.split(|c: char| !c.is_ascii_digit()).filter_map(|run| run.parse().ok()).collect()
        };
        let is_staged = |text: &&String| {
            let mut runs = text.split(|c: char| !c.is_alphabetic());
            runs.any(|run| STAGES.iter().any(|stage| run.eq_ignore_ascii_case(stage)))
        };
        let id_version: Vec<_> = words(id).filter(|it| is_version(it)).flat_map(numbers).collect();
        let title = without_versions(title);
        Self {
            id: id_key(&without_versions(id)),
            title: (!BLANK_TITLES.contains(&title.as_str()))
                .then(|| id_key(&format!("{} {title}", domain(id).unwrap_or_default()))),
            recency: Recency {
                stable: ![id, version].iter().any(is_staged),
                version: numbers(version),
                unnumbered: id_version.is_empty(),
                id_version,
            },
        }
    }

    /// Editions of one family have one of these in common.
    pub(super) fn names(&self) -> impl Iterator<Item = u64> {
        self.title.into_iter().chain([self.id])
    }

    pub(crate) fn same_family(&self, other: &Self) -> bool {
        self.title.is_some() && self.title == other.title
            || self.id == other.id && self.recency.version != other.recency.version
    }

    /// Greater if this is the more current.
    pub(crate) fn cmp_recency(&self, other: &Self) -> Ordering {
        self.recency.cmp(&other.recency)
    }
}

/// The results of comparing servers' tools, which is too slow to do in every search.
pub(crate) struct EditionCache {
    /// How many tools each pair of servers has in common.
    pub(super) shared: RwLock<HashMap<(usize, usize), usize>>,
    /// By server.
    pub(super) superseded: Vec<OnceLock<bool>>,
}

impl EditionCache {
    pub(crate) fn new(servers: usize) -> Self {
        let superseded = (0..servers).map(|_| OnceLock::new()).collect();
        Self { shared: RwLock::default(), superseded }
    }
}
