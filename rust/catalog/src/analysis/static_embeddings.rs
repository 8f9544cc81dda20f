//! Static embeddings: a text's vector is the sum of one trained row for each WordPiece token.
//!
//! `training/static_embeddings` distils the rows from all-MiniLM-L6-v2, so these vectors can be
//! compared with that model's at a thousandth of its cost.
//!
//! They are stored as two files. `vocabulary.txt` has one token a line. `table.bin` has,
//! in little-endian order:
//!
//! | Bytes | Content |
//! |---|---|
//! | 64 | `TVTABLE1`, dimensions (u64), fingerprint (u64), zeros |
//! | pieces × dimensions | the rows (i8) |
//! | pieces × 4 | each row's scale (f32) |

use std::fs::{self, File};
use std::io;
use std::path::Path;

use memmap2::Mmap;

use super::floats::normalize;
use super::glossary::Glossary;
use super::wordpiece::Vocabulary;

const MAGIC: [u8; 8] = *b"TVTABLE1";
/// A cache line. The header is one block long and a row a whole number of them.
const BLOCK: usize = 64;

/// A vector for each WordPiece token, memory-mapped, and the glossary that leads Chinese to them.
pub struct StaticEmbeddings {
    pub(crate) glossary: Glossary,
    vocabulary: Vocabulary,
    file: Mmap,
    dimensions: usize,
    fingerprint: u64,
}

impl StaticEmbeddings {
    /// Opens the table in `folder`. Rows are read from disk when first used.
    pub fn open(folder: &Path) -> io::Result<Self> {
        Self::read(folder).map_err(|error| {
            let message =
                format!("cannot read the static embeddings in {}: {error}", folder.display());
            io::Error::new(error.kind(), message)
        })
    }

    fn read(folder: &Path) -> io::Result<Self> {
        let damaged =
            |name| io::Error::new(io::ErrorKind::InvalidData, format!("{name} is damaged"));
        let vocabulary = Vocabulary::parse(&fs::read_to_string(folder.join("vocabulary.txt"))?)
            .ok_or_else(|| damaged("vocabulary.txt"))?;
        // SAFETY: the file is installed with the package, and is replaced but never changed.
        let file = unsafe { Mmap::map(&File::open(folder.join("table.bin"))?)? };
        let (dimensions, fingerprint) =
            header(&file, vocabulary.len()).ok_or_else(|| damaged("table.bin"))?;
        let glossary = Glossary::open(&folder.join("chinese"))?;
        Ok(Self { glossary, vocabulary, file, dimensions, fingerprint })
    }

    /// The length of a vector.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// A hash of the rows and the vocabulary. Vectors made by different tables do not mix.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// Appends the WordPiece tokens of `text` to `out`, without `[CLS]` and `[SEP]`.
    pub fn pieces(&self, text: &str, out: &mut Vec<u16>) {
        self.vocabulary.split(text, out);
    }

    /// `text` with English words for its Chinese ones.
    pub fn gloss(&self, text: &str) -> String {
        self.glossary.gloss(text).text.into_owned()
    }

    /// Whether `word` is common enough in English to be one token.
    pub(crate) fn is_one_piece(&self, word: &str) -> bool {
        let mut pieces = Vec::new();
        self.pieces(word, &mut pieces);
        pieces.len() == 1
    }

    /// Sets `out` to the sum of the rows of `pieces`. Every processor gives the same bits.
    ///
    /// # Panics
    ///
    /// If `out` is not [`Self::dimensions`] long, or a piece did not come from this table.
    pub fn sum(&self, pieces: &[u16], out: &mut [f32]) {
        assert_eq!(out.len(), self.dimensions);
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has AVX2.
            return unsafe { self.sum_avx2(pieces, out) };
        }
        self.sum_portable(pieces, out);
    }

    /// The unit vector of `text`, or zeros if none of its pieces carries meaning.
    pub fn embed(&self, text: &str) -> Vec<f32> {
        normalize(self.sum_of(text))
    }

    /// The sum of the rows of the pieces of `text`. Informative text has a larger norm.
    pub(crate) fn sum_of(&self, text: &str) -> Vec<f32> {
        let (mut pieces, mut vector) = (Vec::new(), vec![0.0; self.dimensions]);
        self.pieces(text, &mut pieces);
        self.sum(&pieces, &mut vector);
        vector
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn sum_avx2(&self, pieces: &[u16], out: &mut [f32]) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

        // Most rows are out of the cache, and the sum would wait for one block at a time.
        for piece in pieces.iter().copied().map(usize::from) {
            let row = &self.file[BLOCK + piece * self.dimensions..][..self.dimensions];
            for block in row.as_chunks::<BLOCK>().0 {
                _mm_prefetch::<_MM_HINT_T0>(block.as_ptr().cast());
            }
        }
        self.sum_portable(pieces, out);
    }

    /// Sums one block of columns at a time, so that the totals stay in registers.
    #[inline(always)]
    fn sum_portable(&self, pieces: &[u16], out: &mut [f32]) {
        let (rows, scales) = self.file[BLOCK..].split_at(self.vocabulary.len() * self.dimensions);
        let (blocks, scales) = (rows.as_chunks::<BLOCK>().0, scales.as_chunks().0);
        let blocks_per_row = self.dimensions / BLOCK;
        for (column, out) in out.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
            let mut totals = [0.0; BLOCK];
            for piece in pieces.iter().copied().map(usize::from) {
                let scale = f32::from_le_bytes(scales[piece]);
                for (total, byte) in totals.iter_mut().zip(&blocks[piece * blocks_per_row + column])
                {
                    *total += scale * f32::from(byte.cast_signed());
                }
            }
            *out = totals;
        }
    }
}

/// The dimensions and fingerprint, if `file` is a whole table of that many rows.
fn header(file: &[u8], rows: usize) -> Option<(usize, u64)> {
    let &[MAGIC, dimensions, fingerprint] = file.as_chunks().0.first_chunk()? else {
        return None;
    };
    let dimensions = usize::try_from(u64::from_le_bytes(dimensions)).ok()?;
    let body = dimensions.checked_add(size_of::<f32>())?.checked_mul(rows)?;
    (dimensions.is_multiple_of(BLOCK) && file.len().checked_sub(BLOCK)? == body)
        .then_some((dimensions, u64::from_le_bytes(fingerprint)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const DIMENSIONS: usize = 2 * BLOCK;
    const SCALES: [f32; 3] = [0.0, 0.5, 2.0];

    fn cell(row: usize, column: usize) -> i8 {
        (row * 101 + column * 7) as i8
    }

    fn table_bytes() -> Vec<u8> {
        let mut bytes = [MAGIC, (DIMENSIONS as u64).to_le_bytes(), 77_u64.to_le_bytes()].concat();
        bytes.resize(BLOCK, 0);
        for row in 0..SCALES.len() {
            bytes.extend((0..DIMENSIONS).map(|column| cell(row, column).cast_unsigned()));
        }
        bytes.extend(SCALES.map(f32::to_le_bytes).concat());
        bytes
    }

    fn open(bytes: &[u8]) -> io::Result<StaticEmbeddings> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("vocabulary.txt"), "[UNK]\npet\n##s\n")?;
        fs::write(folder.path().join("table.bin"), bytes)?;
        fs::create_dir(folder.path().join("chinese"))?;
        for name in ["terms.txt", "derived.txt", "traditional.txt"] {
            fs::write(folder.path().join("chinese").join(name), "")?;
        }
        StaticEmbeddings::open(folder.path())
    }

    #[test]
    fn a_sum_adds_scaled_rows_on_every_processor() {
        let table = open(&table_bytes()).unwrap();
        assert_eq!((table.dimensions(), table.fingerprint()), (DIMENSIONS, 77));
        let expected: Vec<_> = (0..DIMENSIONS)
            .map(|column| f32::from(cell(1, column)) + 2.0 * f32::from(cell(2, column)))
            .collect();
        for sum in [StaticEmbeddings::sum, StaticEmbeddings::sum_portable] {
            let mut out = [f32::NAN; DIMENSIONS];
            sum(&table, &[1, 2, 0, 1], &mut out);
            assert_eq!(out[..], expected);
        }
    }

    #[test]
    fn a_vector_has_unit_length_or_is_zero() {
        let table = open(&table_bytes()).unwrap();
        let square: f32 = table.embed("Pets").iter().map(|value| value * value).sum();
        assert!((square - 1.0).abs() < 1e-5);
        assert_eq!(table.embed("zebra"), [0.0; DIMENSIONS]);
    }

    #[test]
    fn a_damaged_table_is_refused() {
        let whole = table_bytes();
        let overwritten = |at: usize| [&whole[..at], &[0xFF; 8], &whole[at + 8..]].concat();
        for bytes in
            [&[], &whole[..30], &whole[..whole.len() - 1], &overwritten(0), &overwritten(8)]
        {
            let error = open(bytes).err().unwrap();
            assert!(error.to_string().ends_with("table.bin is damaged"), "{error}");
        }
    }
}
