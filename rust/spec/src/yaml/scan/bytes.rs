//! Classes of bytes, and searches that take eight at a step.
//!
//! Most keys and indentations end within a word or two, before a call to `memchr` would pay.

use crate::swar::{controls_or, each_byte, word_at};

/// What is read past the end. A text that has this byte is refused first.
pub const END: u8 = 0;

#[inline(always)]
pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

#[inline(always)]
pub fn is_break(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// A blank, a break or the end, since no other control character is let in.
#[inline(always)]
pub fn is_space(byte: u8) -> bool {
    byte <= b' '
}

#[inline(always)]
pub fn is_flow_indicator(byte: u8) -> bool {
    matches!(byte, b',' | b'[' | b']' | b'{' | b'}')
}

/// The first control character that neither YAML nor JSON allows.
///
/// YAML also forbids DEL and the C1 controls, but JSON does not, and real specs have them where
/// text was once decoded wrongly.
pub fn find_control(text: &[u8]) -> Option<usize> {
    const CHUNK: usize = 256;
    let is_control = |byte: u8| (byte < b' ') & (byte != b'\n') & (byte != b'\r') & (byte != b'\t');
    // Without an early exit, the compiler vectorises the test of a chunk.
    let has_control = |chunk: &[u8]| chunk.iter().fold(false, |has, &it| has | is_control(it));
    let start = text.chunks(CHUNK).position(has_control)? * CHUNK;
    Some(start + text[start..].iter().position(|&byte| is_control(byte))?)
}

/// The offset of the first byte from `at` on that is not a space.
#[inline(always)]
pub fn skip_spaces(text: &[u8], at: usize) -> usize {
    search(text, at, |word| word ^ each_byte(b' '))
}

/// The offset of the first tab, break or one of `stops` from `at` on, or else of the end.
#[inline(always)]
pub fn find<const N: usize>(text: &[u8], at: usize, stops: [u8; N]) -> usize {
    search(text, at, |word| controls_or(word, stops))
}

/// The first byte in which `mark` sets a bit. It must mark [`END`].
#[inline(always)]
fn search(text: &[u8], mut at: usize, mark: impl Fn(u64) -> u64) -> usize {
    loop {
        match mark(word_at(text, at)) {
            0 => at += 8,
            marks => return at + marks.trailing_zeros() as usize / 8,
        }
    }
}
