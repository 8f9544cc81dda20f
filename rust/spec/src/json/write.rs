//! A tree to JSON text.

use std::ops::Range;
use std::{fmt, io, ptr};

use json_escape_simd::escape_into;

use super::scan::special_bytes;
use super::{Json, Object, Text, prefetch_children};

/// How much text is gathered before it is passed on. It stays in the processor's cache.
const CHUNK_BYTES: usize = 256 << 10;
/// The members of objects this far down are written whole: a path's methods, or single schemas.
const CHUNK_DEPTH: usize = 3;
const WRITTEN_SLOTS: usize = 512;

impl Json {
    /// Appends this value to `out` as compact JSON.
    pub fn write(&self, out: &mut Vec<u8>) {
        Writer::appending(out, |writer| writer.value(self));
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
        Writer::appending(out, |writer| writer.object(self));
    }

    /// Sends this object to `sink` as compact JSON and a newline, without holding all of its text.
    pub fn write_line_to(&self, sink: &mut dyn io::Write) -> io::Result<()> {
        let mut writer = Writer::with_capacity(2 * CHUNK_BYTES);
        writer.chunks(self, CHUNK_DEPTH, sink)?;
        writer.text.push(b'\n');
        sink.write_all(&writer.text)
    }
}

/// Writes compact JSON. A shared object that it has written lately is copied from its own text.
pub struct Writer<'a> {
    text: Vec<u8>,
    /// A direct-mapped cache by address, which may be empty.
    written: Vec<Option<Written<'a>>>,
}

/// An object's first member, whose borrow keeps its address from being reused, and its text.
type Written<'a> = (&'a (Text, Json), Range<usize>);

impl<'a> Writer<'a> {
    /// A writer with room for so many bytes.
    pub fn with_capacity(bytes: usize) -> Self {
        Self { text: Vec::with_capacity(bytes), written: vec![None; WRITTEN_SLOTS] }
    }

    /// For one value, which is often too small to repay a cache.
    fn appending(out: &mut Vec<u8>, write: impl FnOnce(&mut Self)) {
        let mut writer = Self { text: std::mem::take(out), written: Vec::new() };
        write(&mut writer);
        *out = writer.text;
    }

    /// All that was written since the last [`Self::clear`].
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// Starts a new text.
    pub fn clear(&mut self) {
        self.text.clear();
        self.written.fill(None);
    }

    /// Appends bytes as they are.
    #[inline]
    pub fn raw(&mut self, bytes: &[u8]) {
        self.text.extend_from_slice(bytes);
    }

    /// Appends a value.
    #[inline(always)]
    pub fn value(&mut self, value: &'a Json) {
        match value {
            Json::String(text) => write_string(text, &mut self.text),
            Json::Object(object) => self.object(object),
            Json::Array(items) => self.array(items),
            Json::Null => self.raw(b"null"),
            Json::Bool(true) => self.raw(b"true"),
            Json::Bool(false) => self.raw(b"false"),
            Json::Number(number) => self.raw(number.as_str().as_bytes()),
        }
    }

    /// Appends an object.
    pub fn object(&mut self, object: &'a Object) {
        let Some(first) = object.as_slice().first() else { return self.raw(b"{}") };
        let slot = (ptr::from_ref(first).addr().wrapping_mul(0x9E37_79B9) >> 20) % WRITTEN_SLOTS;
        if let Some(Some((known, span))) = self.written.get(slot)
            && ptr::eq(*known, first)
        {
            return self.text.extend_from_within(span.clone());
        }
        prefetch_children(object.as_slice());
        let (start, mut separator) = (self.text.len(), b'{');
        for (key, value) in object {
            self.key(std::mem::replace(&mut separator, b','), key);
            self.value(value);
        }
        self.text.push(b'}');
        if let Some(slot) = self.written.get_mut(slot).filter(|_| object.is_shared()) {
            *slot = Some((first, start..self.text.len()));
        }
    }

    #[inline(always)]
    fn key(&mut self, separator: u8, key: &str) {
        self.text.push(separator);
        write_string(key, &mut self.text);
        self.text.push(b':');
    }

    fn array(&mut self, items: &'a [Json]) {
        prefetch_children(items);
        self.text.push(b'[');
        for (at, item) in items.iter().enumerate() {
            if at > 0 {
                self.text.push(b',');
            }
            self.value(item);
        }
        self.text.push(b']');
    }

    fn chunks(
        &mut self,
        object: &'a Object,
        depth: usize,
        sink: &mut dyn io::Write,
    ) -> io::Result<()> {
        if depth == 0 || object.is_empty() {
            self.object(object);
            return Ok(());
        }
        let mut separator = b'{';
        for (key, value) in object {
            self.key(std::mem::replace(&mut separator, b','), key);
            match value {
                Json::Object(object) => self.chunks(object, depth - 1, sink)?,
                _ => self.value(value),
            }
            if self.text.len() >= CHUNK_BYTES {
                sink.write_all(&self.text)?;
                self.clear();
            }
        }
        self.text.push(b'}');
        Ok(())
    }
}

impl io::Write for Writer<'_> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.raw(bytes);
        Ok(bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.write(bytes).map(drop)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Most strings are keywords, too short to repay a call of the vector code.
#[inline(always)]
fn write_string(text: &str, out: &mut Vec<u8>) {
    let is_written = match text.len() {
        2..4 => write_plain::<2>(text.as_bytes(), out),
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

#[inline(always)]
fn needs_escape<const N: usize>(bytes: &[u8; N]) -> bool {
    let mut word = [b' '; 8];
    word[..N].copy_from_slice(bytes);
    special_bytes(u64::from_ne_bytes(word)) != 0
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
        let shared = crate::object! { "s" => true };
        let value = |n| crate::object! { "n" => "v".repeat(n), "shared" => shared.clone() };
        let member = |n| (format!("k{n}").into(), value(n).into());
        let object = crate::object! { "many" => (0..2000).map(member).collect::<Object>() };
        let mut sent = Vec::new();
        object.write_line_to(&mut sent).unwrap();
        assert!(sent.len() > 2 * CHUNK_BYTES);
        assert!(sent == format!("{object:?}\n").into_bytes());
    }
}
