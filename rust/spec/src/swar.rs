//! Testing eight bytes at once, as one word (SIMD within a register).

/// The eight bytes from `at` on, the first lowest, with zeros past the end of `text`.
#[inline(always)]
pub(crate) fn word_at(text: &[u8], at: usize) -> u64 {
    let rest = &text[at..];
    u64::from_le_bytes(rest.first_chunk().copied().unwrap_or_else(|| padded(rest)))
}

#[cold]
fn padded(rest: &[u8]) -> [u8; 8] {
    std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0))
}

#[inline(always)]
pub(crate) fn each_byte(byte: u8) -> u64 {
    u64::from_ne_bytes([byte; 8])
}

/// Marks the bytes that are control characters or one of `stops`.
///
/// A borrow can mark a byte wrongly, but only above one that is rightly marked.
#[inline(always)]
pub(crate) fn controls_or<const N: usize>(word: u64, stops: [u8; N]) -> u64 {
    let below = |word: u64, limit| word.wrapping_sub(each_byte(limit)) & !word;
    let equal = |stop| below(word ^ each_byte(stop), 1);
    stops.into_iter().fold(below(word, b' '), |marks, stop| marks | equal(stop)) & each_byte(0x80)
}
