//! Text analysis, shared by indexing and search: words, terms, WordPiece tokens and embeddings.

mod embedder;
pub(crate) mod floats;
pub(crate) mod glossary;
pub(crate) mod identity;
mod static_embeddings;
mod terms;
pub(crate) mod verbs;
mod word_order;
mod wording;
mod wordpiece;
mod words;

pub use embedder::Embedder;
pub use static_embeddings::StaticEmbeddings;
pub(crate) use terms::{fold, term};
pub(crate) use wording::{first_sentence, wording};
pub(crate) use words::{compounds, prose, words};
