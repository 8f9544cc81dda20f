//! One 64-bit key for each row, searchable in both directions.

use crate::Result;
use crate::store::sections::{SectionFile, SectionWriter};

/// The key under which the `ids` column has the tool with this id.
pub(crate) fn id_key(id: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(id.as_bytes())
}

/// The key under which the `names` column has a tool's name and its `operationId`, which differ
/// only in their punctuation.
pub(crate) fn name_key(name: &str) -> u64 {
    id_key(&name.replace(|c: char| !c.is_alphanumeric(), ""))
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
        let key_of = |row: &u32| self.by_row.get(*row as usize).copied();
        let first = self.rows_in_key_order.partition_point(|row| key_of(row) < Some(key));
        let rest = &self.rows_in_key_order[first..];
        // Few rows share a key, and each step of a second search would miss the cache.
        &rest[..rest.iter().take_while(|row| key_of(row) == Some(key)).count()]
    }
}
