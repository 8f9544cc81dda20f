//! The two scans of a search, apart from any catalog, for `benches/kernels.rs`.

use super::binary::{self, BinaryQuery};
use super::vectors::{QuantizedVector, RowVectors};

/// Vectors as an index holds them.
#[derive(Default)]
pub struct Scan {
    vectors: RowVectors,
    binary_vectors: Vec<u64>,
}

impl Scan {
    /// Adds a row.
    pub fn push(&mut self, vector: &[f32]) {
        self.vectors.push_row(vector);
        self.binary_vectors.extend(binary::quantize(&QuantizedVector::new(vector).bytes));
    }

    /// Fills `out` with each row's cosine to `query`.
    pub fn cosines(&self, query: &[f32], out: &mut [f32]) {
        self.vectors.view().cosines(&QuantizedVector::new(query), 0, out);
    }

    /// Fills `out` with estimates of those cosines, from the binary-quantized vectors.
    pub fn estimates(&self, query: &[f32], out: &mut [f32]) {
        BinaryQuery::new(&QuantizedVector::new(query)).estimate(&self.binary_vectors, 0, out);
    }
}
