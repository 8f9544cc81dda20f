//! What can go wrong once a tool exists.

use crate::Problem;

/// Why a schema or a definition could not be made.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The store behind [`Schemas`](crate::Schemas) could not be read.
    #[error("{0}")]
    Storage(String),
    /// The arguments do not fit the tool.
    #[error("the arguments do not fit the tool")]
    Arguments(Vec<Problem>),
    /// The input schema is beyond what can be compiled.
    #[error("the tool's schema cannot be compiled: {0}")]
    Schema(String),
    /// No arguments would give a request.
    #[error("{0}")]
    Unsendable(String),
    /// What was asked for does not exist, such as a dialect or a part of a schema.
    #[error("{0}")]
    Usage(String),
    /// A definition or a set of them cannot be made to fit the limit that this names.
    #[error("{0}")]
    Limit(String),
}
