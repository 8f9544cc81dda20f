//! What search needs of a segment, derived from its records: postings, vectors, cards and keys.

pub(crate) mod analyzer;
pub(crate) mod edition;
mod fields;
pub(crate) mod graph;
pub(crate) mod keys;
mod lexicon;
pub(crate) mod postings;
pub(crate) mod vectors;

use toolvane_tools::Card;

use self::analyzer::Rows;
use self::keys::Keys;
use self::postings::{Postings, Vocabulary};
use self::vectors::Vectors;
use crate::embed::Table;
use crate::store::sections::{SectionFile, SectionWriter};
use crate::{Error, Result};

/// Raised by any change to what an index or its graph holds for the same records.
const VERSION: u64 = 1;

/// Equal for two indexes only if they were derived in the same way.
fn fingerprint(table: &Table) -> [u64; 2] {
    [VERSION, table.fingerprint()]
}

/// The key under which [`Index::ids`] has the tool with this id.
pub(crate) fn id_key(id: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(id.as_bytes())
}

/// Writes the index of `rows`, which are in the order of their records.
pub(crate) fn write(
    mut file: SectionWriter,
    rows: &Rows,
    vocabulary: &Vocabulary,
    table: &Table,
) -> Result<SectionFile> {
    file.section("fingerprint", &fingerprint(table))?;
    let (inverted, written) = rayon::join(
        || rows.terms.invert(vocabulary),
        || {
            file.section("cards", &rows.cards)?;
            file.section("card-offsets", &offsets(&rows.card_lengths))?;
            keys::write(&mut file, "ids", &rows.ids)?;
            keys::write(&mut file, "editions", &rows.editions)?;
            rows.vectors.write(&mut file)
        },
    );
    written?;
    inverted.write(&mut file)?;
    file.finish()
}

/// Where each of some adjacent runs starts, and last where they all end.
fn offsets(lengths: &[u32]) -> Vec<u64> {
    let ends = lengths.iter().scan(0, |end, &length| {
        *end += u64::from(length);
        Some(*end)
    });
    std::iter::once(0).chain(ends).collect()
}

pub(crate) struct Index {
    pub(crate) file: SectionFile,
}

impl Index {
    pub(crate) fn open(file: SectionFile, table: &Table) -> Result<Self> {
        if file.section::<u64>("fingerprint")? != fingerprint(table) {
            return Err(Error::Outdated(file.path().to_owned()));
        }
        Ok(Self { file })
    }

    pub(crate) fn card(&self, row: u32) -> Result<Card> {
        let (offsets, row) = (self.file.section::<u64>("card-offsets")?, row as usize);
        let text = &self.file.section("cards")?[offsets[row] as usize..offsets[row + 1] as usize];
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

    pub(crate) fn postings(&self) -> Result<Postings<'_>> {
        Postings::open(&self.file)
    }

    pub(crate) fn vectors(&self) -> Result<Vectors<'_>> {
        Vectors::open(&self.file)
    }
}
