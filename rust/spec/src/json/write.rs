//! A tree to JSON text.

use std::{fmt, io};

use json_escape_simd::escape_into;

use super::{Json, Object};

/// How much text is gathered before it is passed on. It stays in the processor's cache.
const CHUNK_BYTES: usize = 256 << 10;
/// The members of objects this far down are written whole: a path's methods, or single schemas.
const CHUNK_DEPTH: usize = 3;

impl Json {
    /// Appends this value to `out` as compact JSON.
    pub fn write(&self, out: &mut Vec<u8>) {
        match self {
            Json::Null => out.extend_from_slice(b"null"),
            Json::Bool(true) => out.extend_from_slice(b"true"),
            Json::Bool(false) => out.extend_from_slice(b"false"),
            Json::Number(number) => out.extend_from_slice(number.as_str().as_bytes()),
            Json::String(text) => write_string(text, out),
            Json::Object(object) => object.write(out),
            Json::Array(items) => {
                out.push(b'[');
                for (at, item) in items.iter().enumerate() {
                    if at > 0 {
                        out.push(b',');
                    }
                    item.write(out);
                }
                out.push(b']');
            }
        }
    }

    /// Appends this value to `out` with a line for each member and item, `level` steps in.
    pub fn write_indented(&self, level: usize, out: &mut Vec<u8>) {
        let (brackets, entries): (_, Vec<_>) = match self {
            Json::Object(it) if !it.is_empty() => {
                (b"{}", it.iter().map(|(key, it)| (Some(key), it)).collect())
            }
            Json::Array(it) if !it.is_empty() => {
                (b"[]", it.iter().map(|item| (None, item)).collect())
            }
            _ => return self.write(out),
        };
        let new_line = |level: usize, out: &mut Vec<u8>| {
            out.push(b'\n');
            out.resize(out.len() + 2 * level, b' ');
        };
        for (at, (key, value)) in entries.into_iter().enumerate() {
            out.push(if at == 0 { brackets[0] } else { b',' });
            new_line(level + 1, out);
            if let Some(key) = key {
                write_string(key, out);
                out.extend_from_slice(b": ");
            }
            value.write_indented(level + 1, out);
        }
        new_line(level, out);
        out.push(brackets[1]);
    }

    /// This value as compact JSON.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        self.write(&mut out);
        out
    }
}

impl Object {
    /// Appends this object to `out` as compact JSON.
    pub fn write(&self, out: &mut Vec<u8>) {
        out.push(b'{');
        for (at, (key, value)) in self.iter().enumerate() {
            if at > 0 {
                out.push(b',');
            }
            write_string(key, out);
            out.push(b':');
            value.write(out);
        }
        out.push(b'}');
    }

    /// Sends this object to `sink` as compact JSON and a newline, without holding all of its text.
    pub fn write_line_to(&self, sink: &mut dyn io::Write) -> io::Result<()> {
        let mut piece = Vec::with_capacity(2 * CHUNK_BYTES);
        self.write_chunks(CHUNK_DEPTH, &mut piece, sink)?;
        piece.push(b'\n');
        sink.write_all(&piece)
    }

    fn write_chunks(
        &self,
        depth: usize,
        piece: &mut Vec<u8>,
        sink: &mut dyn io::Write,
    ) -> io::Result<()> {
        piece.push(b'{');
        for (at, (key, value)) in self.iter().enumerate() {
            if at > 0 {
                piece.push(b',');
            }
            write_string(key, piece);
            piece.push(b':');
            match value {
                Json::Object(object) if depth > 1 => object.write_chunks(depth - 1, piece, sink)?,
                _ => value.write(piece),
            }
            if piece.len() >= CHUNK_BYTES {
                sink.write_all(piece)?;
                piece.clear();
            }
        }
        piece.push(b'}');
        Ok(())
    }
}

/// Most strings are keywords, too short to repay a call of the vector code.
#[inline(always)]
fn write_string(text: &str, out: &mut Vec<u8>) {
    let is_written = match text.len() {
        4..8 => write_plain::<4>(text.as_bytes(), out),
        8..=16 => write_plain::<8>(text.as_bytes(), out),
        _ => false,
    };
    if !is_written {
        escape_into(text, out);
    }
}

/// Writes from `N` to `2 × N` bytes as two overlapping words, unless one needs an escape.
#[inline(always)]
fn write_plain<const N: usize>(text: &[u8], out: &mut Vec<u8>) -> bool {
    let (Some(head), Some(tail)) = (text.first_chunk::<N>(), text.last_chunk::<N>()) else {
        return false;
    };
    if needs_escape(head) | needs_escape(tail) {
        return false;
    }
    let start = out.len();
    out.extend_from_slice(&[b'"'; 18]);
    out.truncate(start + text.len() + 2);
    let inner = &mut out[start + 1..][..text.len()];
    inner[..N].copy_from_slice(head);
    inner[text.len() - N..].copy_from_slice(tail);
    true
}

/// Looks for a quote, a backslash or a control character in all bytes of a word at once.
#[inline(always)]
fn needs_escape<const N: usize>(bytes: &[u8; N]) -> bool {
    let mut word = [b' '; 8];
    word[..N].copy_from_slice(bytes);
    let (word, each) = (u64::from_ne_bytes(word), |byte| u64::from_ne_bytes([byte; 8]));
    let below = |word: u64, limit| word.wrapping_sub(each(limit)) & !word & each(0x80);
    (below(word, b' ') | below(word ^ each(b'"'), 1) | below(word ^ each(b'\\'), 1)) != 0
}

impl fmt::Display for Json {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&String::from_utf8_lossy(&self.to_bytes()))
    }
}

impl fmt::Debug for Json {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl fmt::Debug for Object {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Json::from(self.clone()).fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_strings_are_escaped_like_long_ones() {
        for length in 0..20 {
            for (at, odd) in (0..=length).flat_map(|at| ('\0'..='é').map(move |odd| (at, odd))) {
                let mut text = "k".repeat(length);
                text.insert(at, odd);
                let (mut ours, mut general) = (vec![b'['], vec![b'[']);
                write_string(&text, &mut ours);
                escape_into(&text, &mut general);
                assert_eq!(ours, general, "{text:?}");
            }
        }
    }

    #[test]
    fn pieces_add_up_to_the_whole_text() {
        let member = |n| (format!("k{n}").into(), crate::object! { "n" => "v".repeat(n) }.into());
        let object = crate::object! { "many" => (0..2000).map(member).collect::<Object>() };
        let mut sent = Vec::new();
        object.write_line_to(&mut sent).unwrap();
        assert!(sent.len() > 2 * CHUNK_BYTES);
        assert!(sent == format!("{object:?}\n").into_bytes());
    }
}
