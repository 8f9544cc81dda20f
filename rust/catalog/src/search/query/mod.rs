//! Query understanding: parsing, embedding, linking names to servers, and the query adapter.

pub(super) mod adapter;
pub(super) mod bm25;
pub(super) mod embed;
pub(super) mod intent;
pub(super) mod link;
pub(super) mod parse;
pub(super) mod prepared;
mod steps;
pub(super) mod vectors;
