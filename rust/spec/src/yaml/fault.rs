//! Why a text is refused. Its line and column are counted only when it is reported.

use crate::json::{MAX_DEPTH, SyntaxError};
use crate::lines::TextPosition;

/// The box keeps a result in registers.
pub(super) type Result<T = ()> = std::result::Result<T, Box<Fault>>;

pub(super) struct Fault {
    at: usize,
    reason: String,
}

#[cold]
pub(super) fn refuse<T>(at: usize, reason: impl Into<String>) -> Result<T> {
    Err(Box::new(Fault { at, reason: reason.into() }))
}

pub(super) fn too_deep<T>(at: usize) -> Result<T> {
    refuse(at, format!("nesting deeper than {MAX_DEPTH} levels"))
}

pub(super) fn compound_key<T>(at: usize) -> Result<T> {
    refuse(at, "a key is a list or a mapping; quote text that starts with `{` or `[`")
}

impl Fault {
    pub fn in_text(self, text: &str) -> SyntaxError {
        let TextPosition { line, column, .. } = TextPosition::START.advance(text, self.at);
        SyntaxError { reason: self.reason, line, column }
    }
}
