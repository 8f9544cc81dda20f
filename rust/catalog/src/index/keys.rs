//! One 64-bit key for each row, searchable in both directions.
//!
//! Keys are hashes, so a key's high bits lead to a small bucket of the rows in key order. Each step
//! of a binary search of them all would miss the cache.

use crate::Result;
use crate::store::sections::{SectionFile, SectionWriter};

const ROWS_PER_BUCKET: usize = 4;

/// The key of an id, a name or a path.
pub(crate) fn id_key(id: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(id.as_bytes())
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
    let buckets = by_row.len().div_ceil(ROWS_PER_BUCKET).max(1);
    let mut starts = vec![0u32; buckets + 1];
    by_row.iter().for_each(|&key| starts[bucket(key, buckets) + 1] += 1);
    (0..buckets).for_each(|at| starts[at + 1] += starts[at]);
    file.section(name, by_row)?;
    file.section(&format!("{name}-order"), &rows)?;
    file.section(&format!("{name}-buckets"), &starts)
}

fn bucket(key: u64, buckets: usize) -> usize {
    ((u128::from(key) * buckets as u128) >> 64) as usize
}

#[derive(Clone, Copy)]
pub(crate) struct Keys<'a> {
    pub(crate) by_row: &'a [u64],
    rows_in_key_order: &'a [u32],
    /// Where each bucket starts in that order, and last where they all end.
    starts: &'a [u32],
}

impl<'a> Keys<'a> {
    pub(super) fn open(file: &'a SectionFile, name: &str) -> Result<Self> {
        Ok(Self {
            by_row: file.section(name)?,
            rows_in_key_order: file.section(&[name, "-order"].concat())?,
            starts: file.section(&[name, "-buckets"].concat())?,
        })
    }

    pub(crate) fn rows(self, key: u64) -> &'a [u32] {
        let key_of = |row: &u32| self.by_row.get(*row as usize).copied();
        let rows = self.bucket_of(key).unwrap_or_default();
        let rest = &rows[rows.partition_point(|row| key_of(row) < Some(key))..];
        &rest[..rest.partition_point(|row| key_of(row) == Some(key))]
    }

    fn bucket_of(self, key: u64) -> Option<&'a [u32]> {
        let at = bucket(key, self.starts.len().checked_sub(1)?);
        self.rows_in_key_order.get(self.starts[at] as usize..*self.starts.get(at + 1)? as usize)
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
