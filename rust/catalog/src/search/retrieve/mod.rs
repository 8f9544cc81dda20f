//! The first stage: finding a few dozen candidates among all the tools that pass the filter.

pub(super) mod candidates;
pub(super) mod exact;
pub(super) mod filter;
pub(super) mod nearest;
pub(super) mod probing;
pub(super) mod retriever;
pub(super) mod servers;
mod shortlist;
mod top_k;
