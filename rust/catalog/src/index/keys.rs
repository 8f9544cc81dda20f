//! One 64-bit key for each row, searchable in both directions.

use std::ops::Range;

use crate::Result;
use crate::store::sections::{SectionFile, SectionWriter};

const INTERPOLATIONS: usize = 3;

/// The key under which the `ids` column has the tool with this id.
pub(crate) fn id_key(id: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(id.as_bytes())
}

/// The key under which the `names` column has a tool's name and its `operationId`, which differ
/// only in their punctuation.
pub(crate) fn name_key(name: &str) -> u64 {
    id_key(&name.replace(|c: char| !c.is_alphanumeric(), ""))
}

/// The key under which the `wordings` column has a summary's first sentence, given its wording.
pub(crate) fn wording_key(wording: impl IntoIterator<Item = impl AsRef<[u8]>>) -> u64 {
    let hash = |seed, word: &[u8]| xxhash_rust::xxh3::xxh3_64_with_seed(word, seed);
    wording.into_iter().fold(0, |seed, word| hash(seed, word.as_ref()))
}

pub(super) fn write(file: &mut SectionWriter, name: &str, by_row: &[u64]) -> Result<()> {
    let mut sorted: Vec<_> = by_row.iter().copied().zip(0u32..).collect();
    sorted.sort_unstable();
    let rows: Vec<_> = sorted.into_iter().map(|(_, row)| row).collect();
    file.section(name, by_row)?;
    file.section(&format!("{name}-order"), &rows)
}

#[derive(Clone, Copy)]
pub(crate) struct Keys<'a> {
    pub(crate) by_row: &'a [u64],
    rows_in_key_order: &'a [u32],
}

impl<'a> Keys<'a> {
    pub(super) fn open(file: &'a SectionFile, name: &str) -> Result<Self> {
        let rows_in_key_order = file.section(&format!("{name}-order"))?;
        Ok(Self { by_row: file.section(name)?, rows_in_key_order })
    }

    pub(crate) fn rows(self, key: u64) -> &'a [u32] {
        let order = self.rows_in_key_order;
        let near = self.around(key);
        let first = near.start + order[near].partition_point(|&row| self.key(row) < Some(key));
        let rest = &order[first..];
        // Few rows share a key, and each step of a second search would miss the cache.
        &rest[..rest.iter().take_while(|&&row| self.key(row) == Some(key)).count()]
    }

    fn key(self, row: u32) -> Option<u64> {
        self.by_row.get(row as usize).copied()
    }

    /// Places in the key order, between which `key` belongs. Keys are hashes, so interpolation
    /// gets near in fewer steps than bisection, each of which misses the cache.
    fn around(self, key: u64) -> Range<usize> {
        let order = self.rows_in_key_order;
        let key_at = |at: usize| order.get(at).and_then(|&row| self.key(row));
        let place = |key: u64| ((u128::from(key) * order.len() as u128) >> 64) as usize;
        let mut at = place(key);
        for _ in 0..INTERPOLATIONS {
            let found = key_at(at).map_or(order.len(), place);
            at = (at + place(key)).saturating_sub(found).min(order.len());
        }
        let mut reach = 4;
        loop {
            let near = at.saturating_sub(reach)..order.len().min(at + reach);
            let starts_below = near.start == 0 || key_at(near.start) < Some(key);
            if starts_below && (near.end == order.len() || key_at(near.end) >= Some(key)) {
                return near;
            }
            reach *= 8;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_finds_its_rows_however_the_keys_are_spread() {
        let hashes = (0..3000).map(|n| id_key(&(n % 1700).to_string()));
        let lumps = [0, 7, u64::MAX / 2, u64::MAX].into_iter().flat_map(|key| [key; 500]);
        for by_row in [vec![], hashes.clone().collect(), Vec::from_iter(hashes.chain(lumps))] {
            let mut file = SectionWriter::in_memory();
            write(&mut file, "keys", &by_row).unwrap();
            let file = file.finish().unwrap();
            let keys = Keys::open(&file, "keys").unwrap();
            for key in by_row.iter().step_by(7).flat_map(|&key| [key, key ^ 1]).chain([9]) {
                let expected = (0..).zip(&by_row).filter(|it| *it.1 == key).map(|it| it.0);
                assert_eq!(keys.rows(key), Vec::<u32>::from_iter(expected));
            }
        }
    }
}
