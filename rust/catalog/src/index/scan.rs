//! The two scans of a search, apart from any catalog, for `benches/kernels.rs`.

use super::signs::{self, Ballot};
use super::vectors::{Probe, RowVectors};

/// Vectors as an index holds them.
#[derive(Default)]
pub struct Scan {
    vectors: RowVectors,
    signs: Vec<u64>,
}

impl Scan {
    /// Adds a row.
    pub fn push(&mut self, vector: &[f32]) {
        self.vectors.push_row(vector);
        self.signs.extend(signs::of(&Probe::new(vector).bytes));
    }

    /// Fills `out` with each row's cosine to `request`.
    pub fn cosines(&self, request: &[f32], out: &mut [f32]) {
        self.vectors.view().cosines(&Probe::new(request), 0, out);
    }

    /// Fills `out` with guesses of those cosines, from signs alone.
    pub fn guesses(&self, request: &[f32], out: &mut [f32]) {
        Ballot::new(&Probe::new(request)).guess(&self.signs, 0, out);
    }
}
