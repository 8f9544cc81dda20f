//! Telling which tools are one operation in several editions of an API, and which is current.
//!
//! Sharing an operation is not enough: unrelated services all have `GET /health`. Their servers
//! must also be of one family, with the same name but for its version, or share most of a
//! sizeable API.

use std::cmp::Ordering;
use std::sync::{OnceLock, RwLock};

use foldhash::{HashMap, HashSet};

use super::directory::{Listing, domain};
use super::view::View;
use crate::Server;
use crate::index::edition::{is_version, without_versions};
use crate::index::id_key;
use crate::reader::snapshot::Row;
use crate::text::words;

const LEAST_SHARED_TOOLS: usize = 10;
/// Of the smaller server's tools.
const LEAST_SHARED_PERCENT: usize = 60;
/// Titles that tell nothing, as [`without_versions`] spells them.
const BLANK_TITLES: [&str; 6] = ["", "api", "restapi", "openapi", "fastapi", "apidocumentation"];
const STAGES: [&str; 6] = ["alpha", "beta", "preview", "rc", "legacy", "deprecated"];

/// What a server's id, title and version say of its place among editions.
pub(super) struct Edition {
    id: u64,
    /// With the domain, since equal titles below two domains are a coincidence.
    title: Option<u64>,
    age: Age,
}

/// The greater is the more current.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Age {
    stable: bool,
    version: Vec<u64>,
    /// Where versions are equal, `api` is taken to be ahead of `api-3.8`.
    unnumbered: bool,
    id_version: Vec<u64>,
}

impl Edition {
    pub(super) fn of(Server { id, title, version, .. }: &Server) -> Self {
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
            age: Age {
                stable: ![id, version].iter().any(is_staged),
                version: numbers(version),
                unnumbered: id_version.is_empty(),
                id_version,
            },
        }
    }

    pub(super) fn same_family(&self, other: &Self) -> bool {
        self.title.is_some() && self.title == other.title
            || self.id == other.id && self.age.version != other.age.version
    }

    /// Greater if this is the more current.
    pub(super) fn currency(&self, other: &Self) -> Ordering {
        self.age.cmp(&other.age)
    }
}

/// What has been found out by comparing servers' tools, which is too slow to do in every search.
pub(super) struct Verdicts {
    shared: RwLock<HashMap<(usize, usize), usize>>,
    superseded: Vec<OnceLock<bool>>,
}

impl Verdicts {
    pub(super) fn of(servers: &[Listing]) -> Self {
        let superseded = servers.iter().map(|_| OnceLock::new()).collect();
        Self { shared: RwLock::default(), superseded }
    }
}

impl View<'_> {
    /// Each of `rows` that is not a variant of an earlier one, with those of its variants that
    /// no earlier one has.
    pub(super) fn distinct(
        &self,
        rows: impl Iterator<Item = Row>,
    ) -> impl Iterator<Item = (Row, Vec<Row>)> {
        let mut covered = HashSet::default();
        rows.filter_map(move |row| {
            let mut variants = covered.insert(row).then(|| self.variants(row))?;
            variants.retain(|&variant| covered.insert(variant));
            Some((row, variants))
        })
    }

    /// The same operation as `row` on the other editions of its server.
    pub(super) fn variants(&self, row: Row) -> Vec<Row> {
        let (key, server) =
            (self.columns[row.segment].editions.by_row[row.row as usize], self.server_of(row));
        let mut variants = Vec::new();
        for (segment, columns) in self.columns.iter().enumerate() {
            let rows = columns.editions.rows(key).iter().map(|&row| Row { segment, row });
            variants.extend(rows.filter(|&other| {
                self.directory.in_slot(self.snapshot.slot_of(other)).is_some_and(|other| {
                    other.number != server.number
                        && (server.edition.same_family(&other.edition)
                            || self.overlap(server, other))
                })
            }));
        }
        variants
    }

    /// Whether two servers share most of a sizeable API.
    fn overlap(&self, a: &Listing, b: &Listing) -> bool {
        let smaller = a.rows.len().min(b.rows.len());
        let needed = LEAST_SHARED_TOOLS.max((smaller * LEAST_SHARED_PERCENT).div_ceil(100));
        smaller >= needed && self.shared_tools(a, b) >= needed
    }

    /// Whether `a` and `b` are one API at two times. Some providers give one title to many APIs.
    pub(super) fn same_api(&self, a: &Listing, b: &Listing) -> bool {
        a.edition.same_family(&b.edition)
            && (a.edition.id == b.edition.id
                || self.shared_tools(a, b) * 3 >= a.rows.len().min(b.rows.len()))
    }

    /// Whether the catalog has a more current edition of `server`.
    pub(super) fn is_superseded(&self, server: &Listing) -> bool {
        *self.directory.verdicts.superseded[server.number].get_or_init(|| {
            self.directory.servers.iter().any(|other| {
                other.edition.same_family(&server.edition)
                    && other.edition.currency(&server.edition).is_gt()
                    && self.same_api(server, other)
            })
        })
    }

    fn shared_tools(&self, a: &Listing, b: &Listing) -> usize {
        let known = &self.directory.verdicts.shared;
        let pair = (a.number.min(b.number), a.number.max(b.number));
        if let Some(&shared) = known.read().expect("a lookup does not panic").get(&pair) {
            return shared;
        }
        let mut keys = [a, b].map(|Listing { slot, rows, .. }| {
            &self.columns[slot.segment].editions.by_row[rows.start as usize..rows.end as usize]
        });
        keys.sort_by_key(|keys| keys.len());
        let mut unmatched: HashSet<_> = keys[0].iter().collect();
        let shared = keys[1].iter().filter(|key| unmatched.remove(key)).count();
        known.write().expect("a lookup does not panic").insert(pair, shared);
        shared
    }
}
