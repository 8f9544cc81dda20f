//! A cursor over the text, which passes white space and comments and knows its line's indentation.
//!
//! The files beside this one read the three kinds of scalar.

mod block_scalar;
pub(super) mod bytes;
mod plain;
mod quoted;

use bytes::{END, is_blank, is_break, is_space};

/// The indentation of the root's parent, and of what closes everything: `---`, `...` and the end.
pub(super) const OUTSIDE: isize = -1;

/// A scalar's text.
#[derive(Clone, Copy)]
pub(super) enum Chars<'a> {
    /// As it stands in the source.
    Borrowed(&'a str),
    /// Folded or unescaped into the cursor's buffer, until the next scalar is read.
    Buffered,
}

pub(super) struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
    /// Where the current line starts.
    pub line: usize,
    /// How many spaces it starts with, or [`OUTSIDE`].
    pub indent: isize,
    /// Where its first character that is not a blank is.
    first: usize,
    buffer: String,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut cursor = Self { text, at: 0, line: 0, indent: 0, first: 0, buffer: String::new() };
        cursor.enter_line(0);
        cursor
    }

    #[inline(always)]
    pub fn resolve(&self, chars: Chars<'a>) -> &str {
        match chars {
            Chars::Borrowed(text) => text,
            Chars::Buffered => &self.buffer,
        }
    }

    #[inline(always)]
    pub fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(END)
    }

    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.byte(self.at)
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Only blanks and indicators stand before a block collection, so bytes count as columns.
    #[inline(always)]
    pub fn column(&self) -> isize {
        (self.at - self.line) as isize
    }

    #[inline(always)]
    pub fn is_first_on_line(&self) -> bool {
        self.at == self.first
    }

    #[inline(always)]
    pub fn is_indented_with_tab(&self) -> bool {
        self.indent != OUTSIDE && self.first != self.line + self.indent as usize
    }

    /// Whether `indicator` is next, with white space after it.
    #[inline(always)]
    pub fn is_at(&self, indicator: u8) -> bool {
        self.peek() == indicator && is_space(self.byte(self.at + 1))
    }

    /// Passes `---` or `...`, if that is next.
    pub fn take_marker(&mut self, marker: &str) -> bool {
        let is_next = self.indent == OUTSIDE && self.rest().starts_with(marker);
        if is_next {
            (self.at, self.indent) = (self.at + marker.len(), 0);
        }
        is_next
    }

    /// Passes the bytes that `is_taken` accepts, and returns them. It must not split a character.
    pub fn take_while(&mut self, is_taken: impl Fn(u8) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.bytes().take_while(|&byte| is_taken(byte)).count();
        self.at += length;
        &rest[..length]
    }

    #[inline(always)]
    pub fn skip_blanks(&mut self) {
        while is_blank(self.peek()) {
            self.at += 1;
        }
    }

    /// Passes blanks, comments and breaks. Returns whether what follows is the first on its line.
    #[inline(always)]
    pub fn skip_to_content(&mut self) -> bool {
        self.skip_blanks();
        loop {
            match self.peek() {
                b'\n' | b'\r' => _ = self.skip_breaks(),
                b'#' if self.is_first_on_line() || is_blank(self.byte(self.at - 1)) => {
                    self.at = self.line_end(self.at);
                }
                END => {
                    self.enter_line(self.at);
                    return true;
                }
                _ => return self.is_first_on_line(),
            }
        }
    }

    /// Moves to the first character that is not a blank on the line that starts at `line`.
    #[inline(always)]
    pub fn enter_line(&mut self, line: usize) {
        (self.line, self.at) = (line, bytes::skip_spaces(self.text.as_bytes(), line));
        self.indent = self.column();
        self.skip_blanks();
        self.first = self.at;
        if self.peek() == END || self.at == line && self.is_marker(line) {
            self.indent = OUTSIDE;
        }
    }

    /// From a break, passes all empty lines and the next one's indentation. Counts the former.
    #[inline(always)]
    fn skip_breaks(&mut self) -> usize {
        let mut empty_lines = 0;
        loop {
            self.enter_line(self.after_break(self.at));
            if !is_break(self.peek()) {
                return empty_lines;
            }
            empty_lines += 1;
        }
    }

    #[inline(always)]
    fn after_break(&self, at: usize) -> usize {
        if self.byte(at) == b'\r' && self.byte(at + 1) == b'\n' { at + 2 } else { at + 1 }
    }

    fn line_end(&self, at: usize) -> usize {
        let rest = &self.text.as_bytes()[at..];
        at + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())
    }

    fn is_marker(&self, line: usize) -> bool {
        matches!(self.text.as_bytes()[line..].first_chunk::<3>(), Some(b"---" | b"..."))
            && is_space(self.byte(line + 3))
    }

    /// The text from `start` to `end`, without blanks at its end.
    #[inline(always)]
    fn trimmed(&self, start: usize, mut end: usize) -> &'a str {
        while end > start && is_blank(self.byte(end - 1)) {
            end -= 1;
        }
        &self.text[start..end]
    }

    /// A break alone becomes a space, and empty lines after it become line feeds.
    fn fold(&mut self, empty_lines: usize) {
        match empty_lines {
            0 => self.buffer.push(' '),
            _ => self.push_line_feeds(empty_lines),
        }
    }

    fn push_line_feeds(&mut self, count: usize) {
        (0..count).for_each(|_| self.buffer.push('\n'));
    }
}
