//! The second stage: scoring the candidates with a small trained model, and making hits of them.

mod describer;
pub(super) mod features;
pub(super) mod hits;
pub(super) mod options;
mod pair;
pub(super) mod ranker;
pub(super) mod ranking;
pub(super) mod rerank;
mod server_match;
mod weights;
mod word_matcher;
