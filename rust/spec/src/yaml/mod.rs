//! YAML as another spelling of the JSON tree.

mod parse;
mod scalar;
mod write;

pub(crate) use parse::read;
pub use write::write;

use granit_parser::{Parser, StrInput};

use crate::json::MAX_DEPTH;

/// The events of `text`, without comments.
pub(crate) fn events(text: &str) -> Parser<'_, StrInput<'_>> {
    // One more than our own limit, whose message is clearer.
    let options = granit_parser::options! {
        emit_comments: false,
        flow_nesting_limit: MAX_DEPTH + 1,
        block_nesting_limit: MAX_DEPTH + 1,
    };
    Parser::new_from_str_with_options(text, options)
}
