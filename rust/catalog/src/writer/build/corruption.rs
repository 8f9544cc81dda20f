//! Detecting a source that still loads but is corrupt, so that its last good version is kept.

use toolvane_ingest::{Reference, SourceFile};
use toolvane_spec::json;

use crate::store::origin::Origin;
use crate::store::redaction::redact_address;

/// Whether `content` is JSON Lines that stop in the middle of a line.
pub(super) fn is_truncated(content: &[u8]) -> bool {
    let content = content.trim_ascii();
    let (Some(first), Some(last)) =
        (memchr::memchr(b'\n', content), memchr::memrchr(b'\n', content))
    else {
        return false;
    };
    let (first, last) = (&content[..first], &content[last + 1..]);
    last.starts_with(b"{") && json::parse(first).is_ok() && json::parse(last).is_err()
}

/// The address of a file that `stored` was made from, which is still needed and is now unusable.
pub(super) fn broken_part(
    file: &SourceFile,
    stored: &Origin,
    references: &[Reference],
) -> Option<String> {
    let read_before = stored.references.iter().filter(|it| it.was_read());
    let before: foldhash::HashMap<_, _> =
        read_before.map(|it| (redact_address(it.address()), it)).collect();
    let changed = references
        .iter()
        .filter(|it| before.get(&redact_address(it.address())).is_some_and(|old| old != it));
    changed.map(Reference::address).find(|address| !file.is_usable(address)).map(redact_address)
}
