//! Why a whole document is refused. Lesser faults become notes.

use crate::json::SyntaxError;

/// Why a document could not be converted.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// There is nothing but white space.
    #[error("the file is empty")]
    Empty,
    /// The bytes are not text.
    #[error("not UTF-8 text, nor UTF-16 with a byte order mark: bad bytes at line {line}")]
    Encoding {
        /// The first line with bad bytes, counted from 1.
        line: usize,
    },
    /// The JSON stops before its end.
    #[error("the JSON is truncated: {0}")]
    Truncated(SyntaxError),
    /// The JSON is malformed.
    #[error("invalid JSON: {0}")]
    Syntax(SyntaxError),
    /// The file is something other than an API description.
    #[error("not an API description: {0}")]
    NotASpec(String),
    /// The file is an API description in a form that cannot be read.
    #[error("{0} is not supported: give OpenAPI 3.0 or 3.1 as one JSON file")]
    Unsupported(String),
    /// Resolving references and merging schemas would copy too much.
    #[error("references and allOf expand the document by more than {megabytes} MB")]
    TooLarge {
        /// The limit.
        megabytes: usize,
    },
}
