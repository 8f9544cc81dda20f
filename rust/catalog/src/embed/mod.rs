//! Static embeddings: a text's vector is the sum of one fitted row for each of its word pieces.
//!
//! The rows are fitted to all-MiniLM-L6-v2 by `scripts/token_table`, so these vectors can be
//! compared with that model's at a thousandth of its cost.

pub(crate) mod floats;
pub(crate) mod identity;
mod pieces;
mod table;

pub use table::Table;

/// A model that turns texts into vectors.
pub trait Embedder {
    /// What a catalog records, for people and for loading it again.
    fn name(&self) -> &str;

    /// One finite vector for each text, all of one length.
    fn embed(&self, texts: &[&str]) -> crate::Result<Vec<Vec<f32>>>;

    /// The same for requests, which some models want marked as such.
    fn embed_requests(&self, texts: &[&str]) -> crate::Result<Vec<Vec<f32>>>;
}
