//! The line and column of a byte offset. A line ends with LF, CRLF or CR.

use memchr::{memchr_iter, memrchr2};

/// Lines and columns count from 1, and columns count characters.
#[derive(Clone, Copy)]
pub(crate) struct TextPosition {
    pub offset: usize,
    pub line: usize,
    pub column: usize,
}

impl TextPosition {
    pub const START: Self = Self { offset: 0, line: 1, column: 1 };

    /// Counts on to a later offset, so that many positions cost one pass, even on one long line.
    pub fn advance(self, text: &str, offset: usize) -> Self {
        let offset = text.floor_char_boundary(offset);
        let passed = &text[self.offset..offset];
        let bytes = passed.as_bytes();
        let is_lone = |&at: &usize| bytes.get(at + 1) != Some(&b'\n');
        let breaks =
            memchr_iter(b'\n', bytes).count() + memchr_iter(b'\r', bytes).filter(is_lone).count();
        let column = match memrchr2(b'\n', b'\r', bytes) {
            Some(last) => passed[last..].chars().count(),
            None => self.column + passed.chars().count(),
        };
        Self { offset, line: self.line + breaks, column }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_break_ends_a_line_and_columns_count_characters() {
        let text = "éa\r\nb\rc\n\néé d e";
        let mut position = TextPosition::START;
        for (letter, expected) in "abcde".chars().zip([(1, 2), (2, 1), (3, 1), (5, 4), (5, 6)]) {
            position = position.advance(text, text.find(letter).unwrap());
            assert_eq!((position.line, position.column), expected);
        }
    }
}
