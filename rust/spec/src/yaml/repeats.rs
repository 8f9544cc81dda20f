//! Finds a block mapping's text again, so that its object can be shared.
//!
//! That text runs from the start of its first line, which fixes its column, to the next line with
//! content. Unlike a JSON object it has no bracket, so the line after it must be seen to end it.

use super::scan::bytes::{self, is_space};
use crate::json::object_cache::Key;

/// A mapping is looked up by its lines up to its end, but by no more than these.
const KEY_LINES: usize = 4;
const KEY_BYTES: usize = 320;

/// The key of the mapping in `column` that `rest` starts with.
#[inline]
pub(super) fn key(rest: &[u8], column: usize) -> Key {
    let start = &rest[..rest.len().min(KEY_BYTES)];
    let mut lines = memchr::memchr_iter(b'\n', start).zip(1..);
    let is_last = |&(end, count): &(usize, usize)| {
        count == KEY_LINES || bytes::skip_spaces(rest, end + 1) - (end + 1) < column
    };
    Key::of_text(&start[..lines.find(is_last).map_or(start.len(), |(end, _)| end)])
}

/// Whether the line that `rest` starts with is sure to end a mapping in `column`.
#[inline]
pub(super) fn ends_mapping(rest: &[u8], column: usize) -> bool {
    let indent = bytes::skip_spaces(rest, 0);
    indent < column && rest.get(indent).is_some_and(|&first| !is_space(first) && first != b'#')
}
