//! What can go wrong once a tool exists.

use crate::Dialect;

/// Why a schema or a definition could not be made.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The store behind [`Schemas`](crate::Schemas) could not be read.
    #[error("{0}")]
    Storage(String),
    /// No dialect has this name.
    #[error("unknown dialect {0:?}; the dialects are {known}", known = Dialect::known())]
    UnknownDialect(String),
}
