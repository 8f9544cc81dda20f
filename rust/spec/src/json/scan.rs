//! The tokens of JSON text. It only says that a text is malformed: `diagnose` says why.

use jiter::Jiter;

use super::{Number, Text};
use crate::swar::{controls_or, each_byte, word_at};

pub(super) struct Malformed;

pub(super) struct Scanner<'a> {
    text: &'a str,
    /// The offset of the next byte.
    pub at: usize,
    /// No string past this offset has had a character beyond ASCII.
    pub ascii_from: usize,
    unescaped: String,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, ascii_from: 0, unescaped: String::new() }
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Skips whitespace, and returns the byte after it.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' | b'\n' | b'\r' | b'\t' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    /// Skips `byte` if it comes next, and says whether it did.
    #[inline(always)]
    pub fn accept(&mut self, byte: u8) -> bool {
        let is_next = self.text.as_bytes().get(self.at) == Some(&byte) || self.peek() == Some(byte);
        if is_next {
            self.at += 1;
        }
        is_next
    }

    #[inline(always)]
    pub fn expect(&mut self, byte: u8) -> Result<(), Malformed> {
        self.accept(byte).then_some(()).ok_or(Malformed)
    }

    #[inline(always)]
    pub fn literal(&mut self, word: &str) -> Result<(), Malformed> {
        self.rest().starts_with(word.as_bytes()).then(|| self.at += word.len()).ok_or(Malformed)
    }

    pub fn number(&mut self) -> Result<Number, Malformed> {
        let length = Jiter::new(self.rest()).next_number_bytes().map_err(|_| Malformed)?.len();
        self.at += length;
        Ok(Number(self.text[self.at - length..self.at].into()))
    }

    /// Reads a string into the empty `slot` where it will stay, since moving a new one stalls the CPU.
    #[inline(always)]
    pub fn string(&mut self, slot: &mut Text) -> Result<(), Malformed> {
        self.expect(b'"')?;
        let (start, plain) = (self.at, self.plain_run());
        if self.text.as_bytes().get(self.at) != Some(&b'"') {
            return self.escaped_string(plain, slot);
        }
        self.at += 1;
        match self.text.get(start..start + Text::INLINE_LIMIT) {
            // Copying a fixed length takes neither a call nor a branch.
            Some(window) if plain.len() <= Text::INLINE_LIMIT => {
                put(slot, Text::inline(window));
                slot.truncate(plain.len());
            }
            _ => fill(slot, plain),
        }
        Ok(())
    }

    /// Reads on from the first escape, after the `start` of the string.
    fn escaped_string(&mut self, start: &str, slot: &mut Text) -> Result<(), Malformed> {
        start.clone_into(&mut self.unescaped);
        while self.literal("\"").is_err() {
            let (character, plain) = (self.escape()?, self.plain_run());
            self.unescaped.push(character);
            self.unescaped.push_str(plain);
        }
        fill(slot, &self.unescaped);
        Ok(())
    }

    fn escape(&mut self) -> Result<char, Malformed> {
        let character = match self.rest() {
            [b'\\', byte @ (b'"' | b'\\' | b'/'), ..] => char::from(*byte),
            [b'\\', b'n', ..] => '\n',
            [b'\\', b'r', ..] => '\r',
            [b'\\', b't', ..] => '\t',
            [b'\\', b'b', ..] => '\u{8}',
            [b'\\', b'f', ..] => '\u{c}',
            _ => {
                let first = char::decode_utf16(std::iter::from_fn(|| self.code_unit())).next();
                self.ascii_from = self.at;
                return first.and_then(Result::ok).ok_or(Malformed);
            }
        };
        self.at += 2;
        Ok(character)
    }

    fn code_unit(&mut self) -> Option<u16> {
        let digits = self.rest().strip_prefix(b"\\u")?.first_chunk::<4>()?;
        let add = |unit: u16, &digit: &u8| Some(unit << 4 | char::from(digit).to_digit(16)? as u16);
        let unit = digits.iter().try_fold(0, add)?;
        self.at += 6;
        Some(unit)
    }

    /// Reads up to the next byte that is special in a string, or to the end.
    #[inline(always)]
    fn plain_run(&mut self) -> &'a str {
        let (start, mut end, mut all_bits) = (self.at, self.at, 0);
        loop {
            // The zeros past the end are special, and so end a run.
            let word = word_at(self.text.as_bytes(), end);
            all_bits |= word;
            if let special @ 1.. = special_bytes(word) {
                end += special.trailing_zeros() as usize / 8;
                break;
            }
            end += 8;
        }
        self.at = end;
        if all_bits & each_byte(0x80) != 0 {
            self.ascii_from = end;
        }
        &self.text[start..end]
    }
}

/// `Text::from` would copy byte by byte, and then again.
#[inline]
fn fill(slot: &mut Text, text: &str) {
    put(slot, Text::with_capacity(text.len()));
    slot.push_str(text);
}

/// An empty slot has nothing to free. Dropping it anyway would send `text` through the stack.
#[inline(always)]
fn put(slot: &mut Text, text: Text) {
    std::mem::forget(std::mem::replace(slot, text));
}

/// Marks the quotes, backslashes and control characters in a word.
#[inline(always)]
pub(super) fn special_bytes(word: u64) -> u64 {
    controls_or(word, [b'"', b'\\'])
}
