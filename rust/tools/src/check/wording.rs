//! Values and lists as short phrases. A value is always written as JSON, so it stays on its line.

use toolvane_spec::json::Json;

use crate::prose::shorten;

const VALUE_CHARS: usize = 120;
const LISTED: usize = 20;

pub(super) fn shown(value: &Json) -> String {
    value.as_str().map_or_else(|| shorten(&value.to_string(), VALUE_CHARS).into_owned(), quoted)
}

pub(super) fn quoted(text: &str) -> String {
    Json::from(&*shorten(text, VALUE_CHARS)).to_string()
}

/// `1 item`, `2 items`.
pub(super) fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `a, b or c`, cut short if there are many.
pub(super) fn list(items: impl ExactSizeIterator<Item = String>, conjunction: &str) -> String {
    let more = items.len().saturating_sub(LISTED);
    let mut items: Vec<_> = items.take(LISTED).collect();
    let last = if more > 0 { format!("{more} more") } else { items.pop().unwrap_or_default() };
    if items.is_empty() { last } else { format!("{} {conjunction} {last}", items.join(", ")) }
}
