//! The files of a catalog. `docs/catalog.md` describes their format.

mod disk;
pub(crate) mod lock;
pub(crate) mod manifest;
pub(crate) mod origin;
pub(crate) mod pack;
pub(crate) mod records;
pub(crate) mod redaction;
pub(crate) mod sections;
pub(crate) mod transaction;
