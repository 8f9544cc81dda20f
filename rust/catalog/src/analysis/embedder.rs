//! The interface to a neural embedding model, which Python implements.

/// A model that turns texts into vectors.
pub trait Embedder {
    /// What a catalog records, for people and for loading it again.
    fn name(&self) -> &str;

    /// One finite vector for each text, all of one length.
    fn embed(&self, texts: &[&str]) -> crate::Result<Vec<Vec<f32>>>;

    /// The same for queries, which some models want marked as such.
    fn embed_queries(&self, texts: &[&str]) -> crate::Result<Vec<Vec<f32>>>;
}
