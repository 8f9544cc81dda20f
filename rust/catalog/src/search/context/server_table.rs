//! The live servers of a snapshot, numbered in order of id, with statistics about each.

use std::ops::Range;

use foldhash::HashMap;

use super::domain::domain;
use super::editions::{Edition, EditionCache};
use super::providers::Providers;
use super::server_names::ServerNames;
use crate::index::binary;
use crate::reader::snapshot::{Row, Slot};
use crate::{Result, Snapshot};

/// The number of a removed server.
const REMOVED: u32 = u32::MAX;

pub(crate) struct ServerTable {
    pub(crate) servers: Vec<ServerStats>,
    pub(crate) providers: Providers,
    pub(crate) names: ServerNames,
    pub(crate) edition_cache: EditionCache,
    /// The servers' centroids after [`binary`] quantization, one after another.
    pub(crate) binary_centroids: Vec<u64>,
    /// By segment and slot.
    numbers: Vec<Vec<u32>>,
    /// By segment and row.
    row_numbers: Vec<Vec<u32>>,
    /// Each of [`Edition::names`] with the number of a server that has it, sorted.
    edition_names: Vec<(u64, usize)>,
}

pub(crate) struct ServerStats {
    pub(crate) number: usize,
    pub(crate) slot: Slot,
    pub(crate) rows: Range<u32>,
    pub(crate) edition: Edition,
    /// The mean number of words in its tools' parameters and bodies.
    pub(crate) input_words: f32,
}

impl ServerTable {
    pub(crate) fn of(snapshot: &Snapshot) -> Result<Self> {
        let segments = &snapshot.segments;
        let mut numbers: Vec<_> =
            segments.iter().map(|segment| vec![REMOVED; segment.records.slots().len()]).collect();
        let (mut row_numbers, mut spaces) = (Vec::new(), Vec::new());
        for segment in segments {
            let (records, rows, space) =
                (&segment.records, segment.index.traits()?.len(), segment.space()?);
            if rows != records.row_count() || space.centroids.len() != records.slots().len() {
                return Err(records.file.damaged("its index is of other tools"));
            }
            row_numbers.push(vec![REMOVED; rows]);
            spaces.push(space);
        }
        let (mut binary_centroids, mut edition_names) = (Vec::new(), Vec::new());
        let (mut servers, mut provided, mut domains) = (Vec::new(), Vec::new(), HashMap::default());
        for (number, server) in snapshot.servers().enumerate() {
            let slot = snapshot.slot_named(&server.id)?;
            let segment = &segments[slot.segment];
            let rows = segment.records.rows(slot.slot);
            let traits = &segment.index.traits()?[rows.start as usize..rows.end as usize];
            let words: usize = traits.iter().map(|tool| usize::from(tool.input_words)).sum();
            // The servers below one domain have one provider.
            let next = domains.len() as u32;
            let provider = domains.entry(domain(&server.id).unwrap_or(&server.id)).or_insert(next);
            provided.push((slot, rows.clone(), *provider));
            numbers[slot.segment][slot.slot] = number as u32;
            row_numbers[slot.segment][rows.start as usize..rows.end as usize].fill(number as u32);
            let centroid = spaces[slot.segment].centroids.row(slot.slot as u32);
            binary_centroids.extend(binary::quantize(centroid));
            let edition = Edition::of(server);
            edition_names.extend(edition.names().map(|name| (name, number)));
            servers.push(ServerStats {
                number,
                slot,
                edition,
                input_words: words as f32 / rows.len().max(1) as f32,
                rows,
            });
        }
        edition_names.sort_unstable();
        let (names, edition_cache) = (ServerNames::of(snapshot), EditionCache::new(servers.len()));
        Ok(Self {
            servers,
            providers: Providers::new(segments.len(), provided),
            names,
            edition_cache,
            binary_centroids,
            numbers,
            row_numbers,
            edition_names,
        })
    }

    /// The slot and the number of each live server of a segment.
    pub(crate) fn numbers_in(&self, segment: usize) -> impl Iterator<Item = (usize, usize)> {
        let numbers = self.numbers[segment].iter().enumerate();
        numbers.filter(|it| *it.1 != REMOVED).map(|(slot, &number)| (slot, number as usize))
    }

    pub(crate) fn in_slot(&self, Slot { segment, slot }: Slot) -> Option<&ServerStats> {
        self.servers.get(self.numbers[segment][slot] as usize)
    }

    /// The server of a row, unless it was removed.
    pub(crate) fn of_row(&self, Row { segment, row }: Row) -> Option<&ServerStats> {
        self.servers.get(*self.row_numbers[segment].get(row as usize)? as usize)
    }

    /// The servers that may be of the family of `server`, some of them twice.
    pub(super) fn namesakes(&self, server: &ServerStats) -> impl Iterator<Item = &ServerStats> {
        server.edition.names().flat_map(move |name| {
            let rest = &self.edition_names[self.edition_names.partition_point(|it| it.0 < name)..];
            rest.iter().take_while(move |it| it.0 == name).map(|it| &self.servers[it.1])
        })
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;
    use std::sync::Arc;

    use toolvane_ingest::Progress;
    use toolvane_tools::Api;

    use super::*;
    use crate::analysis::StaticEmbeddings;

    #[test]
    fn an_index_of_other_tools_is_damage() {
        let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../python/toolvane/data");
        let table = Arc::new(StaticEmbeddings::open(&data).unwrap());
        let [mut two, one] = [r#"{"get": {}, "put": {}}"#, r#"{"get": {}}"#].map(|item| {
            let spec = format!(r#"{{"openapi": "3.1.0", "paths": {{"/a": {item}}}}}"#);
            let document = toolvane_spec::convert(spec.as_bytes(), Default::default()).unwrap();
            let servers = [("a".to_owned(), Api::from_document(document.root))];
            Snapshot::in_memory(&servers, &table, &Progress::default()).unwrap()
        });
        assert!(ServerTable::of(&two).is_ok());
        two.segments[0].index = Arc::clone(&one.segments[0].index);
        assert!(ServerTable::of(&two).is_err_and(|it| it.to_string().contains("of other tools")));
    }
}
