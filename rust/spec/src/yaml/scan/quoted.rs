//! Scalars in single or double quotes.
//!
//! Their later lines may have any indentation, as libyaml allows and real specs need.

use super::bytes::{self, END, is_break};
use super::{Chars, Cursor, OUTSIDE};
use crate::yaml::fault::{Result, refuse};

impl<'a> Cursor<'a> {
    /// Reads from the opening quote to after the closing one.
    #[inline(always)]
    pub fn quoted(&mut self) -> Result<Chars<'a>> {
        let (opening, quote) = (self.at, self.peek());
        let end = bytes::find(self.text.as_bytes(), opening + 1, [quote, b'\\']);
        if self.byte(end) == quote && self.byte(end + 1) != b'\'' {
            self.at = end + 1;
            return Ok(Chars::Borrowed(&self.text[opening + 1..end]));
        }
        self.unquote().map(|()| Chars::Buffered)
    }

    fn unquote(&mut self) -> Result {
        let (opening, quote) = (self.at, self.peek());
        self.buffer.clear();
        self.at += 1;
        // The text from here to the cursor is yet to be copied.
        let mut run = self.at;
        loop {
            self.at = bytes::find(self.text.as_bytes(), self.at, [quote, b'\\']);
            match (quote, self.peek()) {
                (_, END) => self.indent = OUTSIDE,
                (_, b'\t') | (b'\'', b'\\') => {
                    self.at += 1;
                    continue;
                }
                (_, b'\n' | b'\r') => {
                    self.buffer.push_str(self.trimmed(run, self.at));
                    let empty_lines = self.skip_breaks();
                    self.fold(empty_lines);
                }
                (_, stop) => {
                    self.buffer.push_str(&self.text[run..self.at]);
                    self.at += 1;
                    match (stop, self.peek()) {
                        (b'\\', _) => self.unescape()?,
                        (b'\'', b'\'') => {
                            self.buffer.push('\'');
                            self.at += 1;
                        }
                        _ => return Ok(()),
                    }
                }
            }
            if self.indent == OUTSIDE {
                return refuse(opening, "a quote is never closed");
            }
            run = self.at;
        }
    }

    /// Reads what follows a backslash.
    fn unescape(&mut self) -> Result {
        let (backslash, letter) = (self.at - 1, self.peek());
        if is_break(letter) {
            let empty_lines = self.skip_breaks();
            self.push_line_feeds(empty_lines);
            return Ok(());
        }
        self.at += 1;
        let code = match letter {
            b' ' | b'\t' | b'"' | b'/' | b'\\' => letter.into(),
            b'0' => 0,
            b'a' => 0x07,
            b'b' => 0x08,
            b't' => 0x09,
            b'n' => 0x0a,
            b'v' => 0x0b,
            b'f' => 0x0c,
            b'r' => 0x0d,
            b'e' => 0x1b,
            b'N' => 0x85,
            b'_' => 0xa0,
            b'L' => 0x2028,
            b'P' => 0x2029,
            b'x' => self.hex(2)?,
            b'u' => self.utf16()?,
            b'U' => self.hex(8)?,
            _ => {
                let reason = r"an unknown escape; write a backslash as `\\`, or use single quotes";
                return refuse(backslash, reason);
            }
        };
        let Some(character) = char::from_u32(code) else {
            return refuse(backslash, "an escape is half a surrogate pair, or is past Unicode");
        };
        self.buffer.push(character);
        Ok(())
    }

    /// Reads the digits of a `\u`, and of a second if they are a surrogate pair, as in JSON.
    fn utf16(&mut self) -> Result<u32> {
        let high = self.hex(4)?;
        if !(0xd800..0xdc00).contains(&high) || !self.rest().starts_with(r"\u") {
            return Ok(high);
        }
        self.at += 2;
        Ok(match self.hex(4)? {
            low @ 0xdc00..0xe000 => 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00),
            _ => high,
        })
    }

    fn hex(&mut self, digits: usize) -> Result<u32> {
        let add = |code: u32, at| Some(code << 4 | char::from(self.byte(at)).to_digit(16)?);
        let Some(code) = (self.at..self.at + digits).try_fold(0, add) else {
            return refuse(self.at - 2, format!("an escape needs {digits} hexadecimal digits"));
        };
        self.at += digits;
        Ok(code)
    }
}
