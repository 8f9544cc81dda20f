//! What search works out once for each commit: its servers, their names and their editions.

pub(super) mod descriptions;
mod domain;
mod editions;
mod providers;
pub(super) mod scope;
pub(super) mod server_names;
pub(super) mod server_table;
mod variants;
pub(super) mod view;
