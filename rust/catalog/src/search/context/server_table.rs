//! The live servers of a snapshot, numbered in order of id, with statistics about each.

use std::ops::Range;

use foldhash::HashMap;

use super::domain::domain;
use super::editions::{Edition, EditionCache};
use super::server_names::ServerNames;
use crate::reader::snapshot::Slot;
use crate::{Result, Snapshot};

pub(crate) struct ServerTable {
    pub(crate) servers: Vec<ServerStats>,
    pub(crate) providers: usize,
    pub(crate) names: ServerNames,
    pub(crate) edition_cache: EditionCache,
    /// By segment and slot. A removed server has no number.
    numbers: Vec<Vec<Option<usize>>>,
}

pub(crate) struct ServerStats {
    pub(crate) number: usize,
    pub(crate) slot: Slot,
    pub(crate) rows: Range<u32>,
    /// Servers below one domain share this number.
    pub(crate) provider: usize,
    pub(crate) edition: Edition,
    /// The mean number of words in its tools' parameters and bodies.
    pub(crate) input_words: f32,
}

impl ServerTable {
    pub(crate) fn of(snapshot: &Snapshot) -> Result<Self> {
        let segments = &snapshot.segments;
        let mut numbers: Vec<_> =
            segments.iter().map(|segment| vec![None; segment.records.slots().len()]).collect();
        let (mut servers, mut providers) = (Vec::new(), HashMap::default());
        for (number, server) in snapshot.servers().enumerate() {
            let slot = snapshot.slot_named(&server.id)?;
            let segment = &segments[slot.segment];
            let rows = segment.records.rows(slot.slot);
            let traits = &segment.index.traits()?[rows.start as usize..rows.end as usize];
            let words: usize = traits.iter().map(|tool| usize::from(tool.input_words)).sum();
            let next = providers.len();
            numbers[slot.segment][slot.slot] = Some(number);
            servers.push(ServerStats {
                number,
                slot,
                provider: *providers
                    .entry(domain(&server.id).unwrap_or(&server.id))
                    .or_insert(next),
                edition: Edition::of(server),
                input_words: words as f32 / rows.len().max(1) as f32,
                rows,
            });
        }
        let (names, edition_cache) = (ServerNames::of(snapshot), EditionCache::new(servers.len()));
        Ok(Self { servers, providers: providers.len(), names, edition_cache, numbers })
    }

    /// The servers in the order of their rows, in which memory is read fastest.
    pub(crate) fn as_stored(&self) -> impl Iterator<Item = &ServerStats> {
        self.numbers.iter().flatten().flatten().map(|&number| &self.servers[number])
    }

    pub(crate) fn in_slot(&self, Slot { segment, slot }: Slot) -> Option<&ServerStats> {
        self.numbers[segment][slot].map(|number| &self.servers[number])
    }
}
