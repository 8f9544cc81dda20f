//! The servers whose tools a search reads.

use std::ops::Range;

use super::server_table::ServerStats;
use crate::Snapshot;

pub(crate) enum Scope<'a> {
    All,
    /// In the order of their rows.
    Only(Vec<&'a ServerStats>),
}

impl<'a> Scope<'a> {
    pub(crate) fn of(mut servers: Vec<&'a ServerStats>) -> Self {
        servers.sort_unstable_by_key(|server| server.slot);
        servers.dedup_by_key(|server| server.slot);
        Self::Only(servers)
    }

    pub(crate) fn has(&self, server: &ServerStats) -> bool {
        match self {
            Self::All => true,
            Self::Only(servers) => servers.binary_search_by_key(&server.slot, |it| it.slot).is_ok(),
        }
    }

    /// Whether it has a server in `segment` other than `server`.
    pub(super) fn has_another(&self, segment: usize, server: &ServerStats) -> bool {
        match self {
            Self::All => true,
            Self::Only(servers) => {
                servers.iter().any(|it| it.slot.segment == segment && it.slot != server.slot)
            }
        }
    }

    /// Its live rows in order, as ranges in segments. Adjacent ranges are joined.
    pub(crate) fn runs(&self, snapshot: &Snapshot) -> Vec<(usize, Range<u32>)> {
        let mut runs = Vec::new();
        match self {
            Self::All => {
                for (number, segment) in snapshot.segments.iter().enumerate() {
                    runs.extend(segment.live_rows.iter().map(|rows| (number, rows.clone())));
                }
            }
            Self::Only(servers) => {
                let adjoin = |a: &&ServerStats, b: &&ServerStats| {
                    a.slot.segment == b.slot.segment && a.rows.end == b.rows.start
                };
                runs.extend(servers.chunk_by(adjoin).map(|run| {
                    (run[0].slot.segment, run[0].rows.start..run[run.len() - 1].rows.end)
                }));
            }
        }
        runs
    }
}
