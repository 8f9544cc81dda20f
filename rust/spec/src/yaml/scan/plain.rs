//! Scalars without quotes. `FLOW` is true inside brackets, where commas and brackets end them too.

use super::bytes::{self, is_blank, is_break, is_flow_indicator, is_space};
use super::{Chars, Cursor};

impl<'a> Cursor<'a> {
    #[inline(always)]
    pub fn is_at_plain<const FLOW: bool>(&self) -> bool {
        const INDICATORS: &[u8] = b"-?:,[]{}#&*!|>'\"%@`";
        /// The bytes that start a plain scalar whatever follows. 0xef may start a byte order mark.
        const ALWAYS: [bool; 256] = {
            let (mut table, mut byte) = ([false; 256], b' ' as usize + 1);
            while byte < 256 {
                table[byte] = byte != 0xef;
                byte += 1;
            }
            let mut at = 0;
            while at < INDICATORS.len() {
                table[INDICATORS[at] as usize] = false;
                at += 1;
            }
            table
        };
        ALWAYS[usize::from(self.peek())]
            || match self.peek() {
                b'-' | b':' => !self.ends_indicator::<FLOW>(self.at + 1),
                b'?' => !is_space(self.byte(self.at + 1)),
                0xef => !self.rest().starts_with('\u{feff}'),
                _ => false,
            }
    }

    /// Whether the `:` that ends a key is next.
    #[inline(always)]
    pub fn is_at_colon<const FLOW: bool>(&self) -> bool {
        self.peek() == b':' && self.ends_indicator::<FLOW>(self.at + 1)
    }

    #[inline(always)]
    fn ends_indicator<const FLOW: bool>(&self, at: usize) -> bool {
        is_space(self.byte(at)) || FLOW && is_flow_indicator(self.byte(at))
    }

    /// Reads as much of a plain scalar as is on this line, and stops at what ends that.
    #[inline(always)]
    pub fn plain_line<const FLOW: bool>(&mut self) -> &'a str {
        let (text, start) = (self.text.as_bytes(), self.at);
        let mut end = start;
        loop {
            end = match FLOW {
                true => bytes::find(text, end, *b":#,[]{}"),
                false => bytes::find(text, end, *b":#"),
            };
            match self.byte(end) {
                b':' if !self.ends_indicator::<FLOW>(end + 1) => end += 1,
                b'#' if !is_blank(self.byte(end - 1)) => end += 1,
                b'\t' => end += 1,
                _ => break,
            }
        }
        self.at = end;
        self.trimmed(start, end)
    }

    /// Reads a plain scalar, which goes on over the lines that are indented more than `parent`.
    #[inline(always)]
    pub fn plain<const FLOW: bool>(&mut self, parent: isize) -> Chars<'a> {
        let first = self.plain_line::<FLOW>();
        match self.continuation::<FLOW>(parent) {
            None => Chars::Borrowed(first),
            Some(empty_lines) => self.fold_plain::<FLOW>(first, empty_lines, parent),
        }
    }

    /// Passes any breaks. If the scalar goes on after them, returns how many lines were empty.
    #[inline(always)]
    fn continuation<const FLOW: bool>(&mut self, parent: isize) -> Option<usize> {
        if !is_break(self.peek()) {
            return None;
        }
        let empty_lines = self.skip_breaks();
        let has_ended = self.indent <= parent
            || self.peek() == b'#'
            || self.is_at_colon::<FLOW>()
            || FLOW && is_flow_indicator(self.peek());
        (!has_ended).then_some(empty_lines)
    }

    #[inline(never)]
    fn fold_plain<const FLOW: bool>(
        &mut self,
        first: &str,
        empty_lines: usize,
        parent: isize,
    ) -> Chars<'a> {
        first.clone_into(&mut self.buffer);
        let mut next = Some(empty_lines);
        while let Some(empty_lines) = next {
            self.fold(empty_lines);
            let line = self.plain_line::<FLOW>();
            self.buffer.push_str(line);
            next = self.continuation::<FLOW>(parent);
        }
        Chars::Buffered
    }
}
