//! Telling which tools are one operation in several editions of an API.
//!
//! Sharing an operation is not enough: unrelated services all have `GET /health`. Their servers
//! must also have the same title but for its version, or share most of a sizeable API.

use foldhash::{HashMap, HashSet};

use crate::index::Index;
use crate::index::edition::without_versions;
use crate::snapshot::{Row, Slot};
use crate::{Result, Snapshot};

const LEAST_SHARED_TOOLS: usize = 10;
/// Of the smaller server's tools.
const LEAST_SHARED_PERCENT: usize = 60;

pub(super) struct Editions<'a> {
    snapshot: &'a Snapshot,
    verdicts: HashMap<(Slot, Slot), bool>,
}

impl<'a> Editions<'a> {
    pub(super) fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, verdicts: HashMap::default() }
    }

    /// The same operation as `row` on the other editions of its server.
    pub(super) fn variants(&mut self, row: Row) -> Result<Vec<Row>> {
        let snapshot = self.snapshot;
        let key = snapshot.segments[row.segment].index.editions()?.by_row[row.row as usize];
        let mut variants = Vec::new();
        for other in snapshot.rows_with(Index::editions, key)? {
            let pair = (snapshot.slot_of(row), snapshot.slot_of(other));
            let verdict = match self.verdicts.get(&pair) {
                Some(&verdict) => verdict,
                None => self.are_editions(pair.0, pair.1)?,
            };
            self.verdicts.insert(pair, verdict);
            if verdict {
                variants.push(other);
            }
        }
        Ok(variants)
    }

    fn are_editions(&self, a: Slot, b: Slot) -> Result<bool> {
        if a == b {
            return Ok(false);
        }
        let [first, second] = [a, b].map(|at| without_versions(&self.snapshot.server_in(at).title));
        if first == second && !first.is_empty() {
            return Ok(true);
        }
        let mut keys = [self.keys(a)?, self.keys(b)?];
        keys.sort_by_key(|keys| keys.len());
        let mut unmatched: HashSet<_> = keys[0].iter().collect();
        let shared = keys[1].iter().filter(|key| unmatched.remove(key)).count();
        Ok(shared >= LEAST_SHARED_TOOLS && shared * 100 >= keys[0].len() * LEAST_SHARED_PERCENT)
    }

    fn keys(&self, Slot { segment, slot }: Slot) -> Result<&'a [u64]> {
        let segment = &self.snapshot.segments[segment];
        let rows = segment.records.rows(slot);
        Ok(&segment.index.editions()?.by_row[rows.start as usize..rows.end as usize])
    }
}
