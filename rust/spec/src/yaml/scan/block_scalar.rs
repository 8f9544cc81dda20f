//! Literal (`|`) and folded (`>`) scalars.

use super::Cursor;
use super::bytes::{self, END, is_blank, is_break};
use crate::yaml::fault::{Result, refuse};

/// What becomes of the breaks at the end.
#[derive(Clone, Copy, PartialEq)]
enum Chomping {
    Strip,
    Clip,
    Keep,
}

struct Header {
    is_folded: bool,
    chomping: Chomping,
    /// How much more than its parent the text is indented, if that is stated.
    increment: Option<usize>,
}

impl Cursor<'_> {
    /// Reads a scalar into the buffer, enters the line after it, and returns where its text starts.
    pub fn block_scalar(&mut self, parent: isize) -> Result<usize> {
        let indicator = self.at;
        let Header { is_folded, chomping, increment } = self.header()?;
        self.buffer.clear();

        let stated = increment.map(|increment| parent.max(0) as usize + increment);
        let (mut empty_lines, widest) = self.skip_empty_lines(stated.unwrap_or(usize::MAX));
        let indent = stated.unwrap_or(widest.max((parent + 1) as usize));
        if self.peek() == END {
            // A last line of spaces counts as an empty line, though it has no break.
            empty_lines = empty_lines.max(usize::from(self.at > self.line));
        } else if self.peek() == b'\t' && self.at == self.line && empty_lines == 0 {
            return refuse(self.at, "a tab is used for indentation; use spaces");
        } else if (parent.max(0) + 1..indent as isize).contains(&self.column()) {
            let reason =
                "this text is indented less than its header or an empty line above it says";
            return refuse(self.at, reason);
        }
        let start = if self.peek() == END { indicator } else { self.at };

        // Whether the line before may be folded into the next, if there is one.
        let mut previous = None;
        while self.at - self.line == indent && self.peek() != END && !self.is_marker(self.line) {
            let folds = is_folded && !is_blank(self.peek());
            match previous.replace(folds) {
                None => self.push_line_feeds(empty_lines),
                Some(true) if folds => self.fold(empty_lines),
                Some(_) => self.push_line_feeds(empty_lines + 1),
            }
            let end = self.line_end(self.at);
            self.buffer.push_str(&self.text[self.at..end]);
            self.at = end;
            (empty_lines, _) = self.skip_empty_lines(indent);
        }
        if previous.is_some() && chomping != Chomping::Strip {
            self.buffer.push('\n');
        }
        if chomping == Chomping::Keep {
            self.push_line_feeds(empty_lines);
        }
        self.enter_line(self.line);
        Ok(start)
    }

    /// Reads up to the end of the line.
    fn header(&mut self) -> Result<Header> {
        let mut header =
            Header { is_folded: self.peek() == b'>', chomping: Chomping::Clip, increment: None };
        loop {
            self.at += 1;
            match (self.peek(), header.chomping, header.increment) {
                (b'-', Chomping::Clip, _) => header.chomping = Chomping::Strip,
                (b'+', Chomping::Clip, _) => header.chomping = Chomping::Keep,
                (digit @ b'1'..=b'9', _, None) => header.increment = Some((digit - b'0').into()),
                _ => break,
            }
        }
        self.skip_blanks();
        match self.peek() {
            b'#' if is_blank(self.byte(self.at - 1)) => self.at = self.line_end(self.at),
            b'\n' | b'\r' | END => {}
            _ => {
                let reason = "the text of `|` or `>` starts on the next line; or else quote it";
                return refuse(self.at, reason);
            }
        }
        Ok(header)
    }

    /// From the end of a line, passes the empty lines and at most `indent` spaces of the next.
    ///
    /// Returns how many were empty, and the most spaces that it passed on one line.
    #[inline(always)]
    fn skip_empty_lines(&mut self, indent: usize) -> (usize, usize) {
        let (mut breaks, mut widest) = (0usize, 0);
        self.line = self.at;
        while is_break(self.peek()) {
            self.line = self.after_break(self.at);
            let spaces = bytes::skip_spaces(self.text.as_bytes(), self.line) - self.line;
            self.at = self.line + spaces.min(indent);
            (breaks, widest) = (breaks + 1, widest.max(spaces.min(indent)));
        }
        (breaks.saturating_sub(1), widest)
    }
}
