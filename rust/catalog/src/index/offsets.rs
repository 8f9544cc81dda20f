//! Prefix sums, which locate variable-length entries in a flat array.

/// Where each of some adjacent runs starts, and last where they all end.
pub(super) fn offsets(lengths: &[u32]) -> Vec<u64> {
    let ends = lengths.iter().scan(0, |end, &length| {
        *end += u64::from(length);
        Some(*end)
    });
    std::iter::once(0).chain(ends).collect()
}
