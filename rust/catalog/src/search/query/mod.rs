//! Query understanding: parsing, embedding, linking names to servers, and the query adapter.

pub(super) mod adapter;
pub(super) mod bm25;
pub(super) mod embed;
pub(super) mod intent;
pub(super) mod link;
mod negation;
pub(super) mod parse;
pub(super) mod prepared;
pub(super) mod spelling;
mod steps;
pub(super) mod vectors;
