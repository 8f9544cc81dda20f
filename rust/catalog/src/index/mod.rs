//! One segment's index, derived from its records: postings, int8 and binary vectors, an HNSW graph,
//! tool cards and lookup keys. Nothing here knows about snapshots or other segments.

pub(crate) mod analyzer;
pub(crate) mod binary;
mod clusters;
pub(crate) mod edition;
mod fields;
pub(crate) mod graph;
pub(crate) mod keys;
pub(crate) mod knowledge;
mod offsets;
pub(crate) mod passage;
pub(crate) mod postings;
#[cfg(feature = "benches")]
pub(crate) mod scan;
pub(crate) mod space;
mod token_cache;
pub(crate) mod traits;
pub(crate) mod vectors;

use toolvane_tools::Card;

use self::analyzer::Rows;
use self::keys::Keys;
use self::offsets::offsets;
use self::postings::{Postings, RowTerms, Vocabulary};
use self::space::{Space, SpaceRows};
use self::traits::Traits;
use crate::analysis::StaticEmbeddings;
use crate::store::sections::{SectionFile, SectionWriter};
use crate::{Error, Result};

/// Raised by any change to what an index or its graph holds for the same records, and by a new
/// major version of usearch, which refuses the graphs of another.
const VERSION: u64 = 8;

/// Equal for two indexes only if they were derived in the same way.
fn fingerprint(table: &StaticEmbeddings) -> [u64; 2] {
    [VERSION, table.fingerprint() ^ table.glossary.fingerprint()]
}

/// Writes the index of `batches`, which are in the order of their records.
pub(crate) fn write(
    mut file: SectionWriter,
    batches: &[Rows],
    vocabulary: &Vocabulary,
    table: &StaticEmbeddings,
) -> Result<SectionFile> {
    file.section("fingerprint", &fingerprint(table))?;
    let terms = Vec::from_iter(batches.iter().map(|rows| &rows.terms));
    let (inverted, written) = rayon::join(
        || RowTerms::invert(&terms, vocabulary),
        || {
            file.joined_section("cards", batches.iter().map(|rows| &rows.cards[..]))?;
            file.section("card-offsets", &offsets(&column(batches, |rows| &rows.card_lengths)))?;
            keys::write(&mut file, "ids", &column(batches, |rows| &rows.ids))?;
            keys::write(&mut file, "editions", &column(batches, |rows| &rows.editions))?;
            keys::write(&mut file, "names", &column(batches, |rows| &rows.names))?;
            keys::write(&mut file, "operation-ids", &column(batches, |rows| &rows.operation_ids))?;
            keys::write(&mut file, "paths", &column(batches, |rows| &rows.paths))?;
            keys::write(&mut file, "wordings", &column(batches, |rows| &rows.wordings))?;
            file.section("traits", &column(batches, |rows| &rows.traits))?;
            file.section("signs", &column(batches, |rows| &rows.binary_vectors))?;
            SpaceRows::write(batches.iter().map(|rows| &rows.vectors), &mut file)
        },
    );
    written?;
    inverted.write(&mut file)?;
    file.finish()
}

fn column<T: Copy>(batches: &[Rows], of: impl Fn(&Rows) -> &Vec<T>) -> Vec<T> {
    Vec::from_iter(batches.iter().map(|rows| &of(rows)[..])).concat()
}

pub(crate) struct Index {
    pub(crate) file: SectionFile,
}

impl Index {
    pub(crate) fn open(file: SectionFile, table: &StaticEmbeddings) -> Result<Self> {
        file.prefer_huge_pages();
        if file.section::<u64>("fingerprint")? != fingerprint(table) {
            return Err(Error::Outdated(file.path().to_owned()));
        }
        Ok(Self { file })
    }

    pub(crate) fn card(&self, row: u32) -> Result<Card> {
        let (offsets, row) = (self.file.section::<u64>("card-offsets")?, row as usize);
        let cards = self.file.section("cards")?;
        let text = || cards.get(*offsets.get(row)? as usize..*offsets.get(row + 1)? as usize);
        let text = text().ok_or_else(|| self.file.damaged("a card is missing"))?;
        serde_json::from_slice(text).map_err(|error| self.file.damaged(error))
    }

    /// Rows by the hash of their tool's id.
    pub(crate) fn ids(&self) -> Result<Keys<'_>> {
        Keys::open(&self.file, "ids")
    }

    /// Rows by what an operation keeps from one edition of its API to the next.
    pub(crate) fn editions(&self) -> Result<Keys<'_>> {
        Keys::open(&self.file, "editions")
    }

    /// Rows by the [`keys::id_key`] of their name.
    pub(crate) fn names(&self) -> Result<Keys<'_>> {
        Keys::open(&self.file, "names")
    }

    /// Rows by the [`keys::id_key`] of their `operationId`, where that is not their name.
    pub(crate) fn operation_ids(&self) -> Result<Keys<'_>> {
        Keys::open(&self.file, "operation-ids")
    }

    /// Rows by the [`keys::id_key`] of their path.
    pub(crate) fn paths(&self) -> Result<Keys<'_>> {
        Keys::open(&self.file, "paths")
    }

    /// Rows by [`keys::wording_key`].
    pub(crate) fn wordings(&self) -> Result<Keys<'_>> {
        Keys::open(&self.file, "wordings")
    }

    pub(crate) fn traits(&self) -> Result<&[Traits]> {
        self.file.section("traits")
    }

    /// The tools' vectors after [`binary`] quantization.
    pub(crate) fn binary_vectors(&self) -> Result<&[u64]> {
        self.file.section("signs")
    }

    pub(crate) fn postings(&self) -> Result<Postings<'_>> {
        Postings::open(&self.file)
    }

    pub(crate) fn space(&self) -> Result<Space<'_>> {
        Space::open(&self.file)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_and_rows_past_the_end_lead_nowhere() {
        let mut file = SectionWriter::in_memory();
        file.section("cards", b"{}").unwrap();
        file.section("card-offsets", &[0u64, 2, 9]).unwrap();
        file.section("ids", &[5u64]).unwrap();
        file.section("ids-order", &[0u32, 7]).unwrap();
        file.section("ids-buckets", &[0u32, 2, 9]).unwrap();
        let index = Index { file: file.finish().unwrap() };
        assert_eq!([0, 1, 2].map(|row| index.card(row).is_ok()), [true, false, false]);
        assert!([6, u64::MAX].iter().all(|&key| index.ids().unwrap().rows(key).is_empty()));
    }
}
