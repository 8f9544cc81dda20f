//! Why a whole document is refused. Lesser faults become notes.

use crate::json::{MAX_DEPTH, SyntaxError};

/// Why a document could not be converted.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// There is nothing but white space and comments.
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
    /// The YAML is malformed, is past a limit, or says what JSON cannot.
    #[error("invalid YAML: {0}")]
    Yaml(SyntaxError),
    /// The text holds the markers that version control leaves.
    #[error("there is an unresolved merge conflict at line {line}")]
    MergeConflict {
        /// The line of the first marker, counted from 1.
        line: usize,
    },
    /// The file is something other than an API description.
    #[error("not an API description: {0}")]
    NotASpec(String),
    /// The file is sound but declares no version, as is right for a part of a multi-file spec.
    #[error("not an API description: {0}")]
    Unversioned(String),
    /// The file is an API description in a form that cannot be read.
    #[error(
        "{0} is not supported: give OpenAPI 3.0 to 3.2, Swagger 2.0, a Postman collection 2.0 or 2.1, or a Google Discovery document"
    )]
    Unsupported(String),
    /// Resolving references and merging schemas would copy too much.
    #[error("references and allOf expand the document by more than {megabytes} MB")]
    TooLarge {
        /// The limit.
        megabytes: usize,
    },
    /// The result could not be read again.
    #[error("once converted, the document would nest deeper than {MAX_DEPTH} levels")]
    TooDeep,
    /// An overlay is invalid, or does not fit the document.
    #[error("{0}")]
    Overlay(String),
    /// The spec is spread over too many files.
    #[error("the document refers to more than {0} files")]
    TooManyFiles(usize),
}

impl Error {
    /// The line of the fault and, if it is known, the column. Both count from 1.
    pub fn position(&self) -> Option<(usize, Option<usize>)> {
        match self {
            Error::Encoding { line } | Error::MergeConflict { line } => Some((*line, None)),
            Error::Truncated(at) | Error::Syntax(at) | Error::Yaml(at) => {
                Some((at.line, Some(at.column)))
            }
            _ => None,
        }
    }
}
