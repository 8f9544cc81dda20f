//! The second stage: scoring the candidates with a small trained model, and making hits of them.

pub(super) mod features;
pub(super) mod hits;
pub(super) mod options;
mod pair;
pub(super) mod ranker;
pub(super) mod ranking;
pub(super) mod rerank;
mod weights;
mod word_matcher;
