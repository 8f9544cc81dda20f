//! The first stage: finding a few dozen candidates among all the tools that pass the filter.

pub(super) mod candidates;
pub(super) mod exact;
pub(super) mod filter;
pub(super) mod servers;
pub(super) mod shortlist;
mod top_k;
