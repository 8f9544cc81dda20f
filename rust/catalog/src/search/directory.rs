//! The live servers of a snapshot, numbered in order of id, and what search knows of each.

use std::ops::Range;

use foldhash::HashMap;

use super::editions::{Edition, Verdicts};
use super::glossary::Dictionary;
use super::links::Names;
use crate::reader::snapshot::Slot;
use crate::{Result, Snapshot};

pub(super) struct Directory {
    pub(super) servers: Vec<Listing>,
    pub(super) providers: usize,
    pub(super) names: Names,
    pub(super) verdicts: Verdicts,
    pub(super) dictionary: Dictionary,
    /// By segment and slot. A removed server has no number.
    numbers: Vec<Vec<Option<usize>>>,
}

pub(super) struct Listing {
    pub(super) number: usize,
    pub(super) slot: Slot,
    pub(super) rows: Range<u32>,
    /// Servers below one domain share this number.
    pub(super) provider: usize,
    pub(super) edition: Edition,
    /// The mean of its tools' input words.
    pub(super) input_words: f32,
}

impl Directory {
    pub(super) fn of(snapshot: &Snapshot) -> Result<Self> {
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
            servers.push(Listing {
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
        let (names, verdicts) = (Names::of(snapshot), Verdicts::of(&servers));
        let (providers, dictionary) = (providers.len(), Dictionary::default());
        Ok(Self { servers, providers, names, verdicts, dictionary, numbers })
    }

    /// The servers in the order of their rows, in which memory is read fastest.
    pub(super) fn as_stored(&self) -> impl Iterator<Item = &Listing> {
        self.numbers.iter().flatten().flatten().map(|&number| &self.servers[number])
    }

    pub(super) fn in_slot(&self, Slot { segment, slot }: Slot) -> Option<&Listing> {
        self.numbers[segment][slot].map(|number| &self.servers[number])
    }
}

/// The first step of a server's id that is like a domain name.
pub(super) fn domain(id: &str) -> Option<&str> {
    let is_top_level = |label: &str| label.len() > 1 && label.chars().all(char::is_alphabetic);
    id.split('/').find(|step| step.rsplit_once('.').is_some_and(|(_, last)| is_top_level(last)))
}
