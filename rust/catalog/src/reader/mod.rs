//! Reading one commit of a catalog: a snapshot, made of immutable segments. Readers take no lock.

pub(crate) mod export;
pub(crate) mod open;
pub(crate) mod segment;
pub(crate) mod snapshot;
mod suggest;
