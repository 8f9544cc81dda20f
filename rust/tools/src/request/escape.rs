//! Percent-encoding, by what the text is.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// Everything outside RFC 3986's unreserved set.
const VALUE: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const SEGMENTS: &AsciiSet = &VALUE.remove(b'/');
#[rustfmt::skip]
const RESERVED: &AsciiSet = &SEGMENTS
    .remove(b':').remove(b'@').remove(b'!').remove(b'$').remove(b'\'').remove(b'(').remove(b')')
    .remove(b'*').remove(b',').remove(b';');
/// `allowReserved` still may not let `&`, `=`, `+` or `#` change what a query says.
const QUERY: &AsciiSet = &RESERVED.remove(b'?');
const LITERAL: &AsciiSet = &RESERVED.remove(b'&').remove(b'=').remove(b'+');

/// How much of a text is encoded.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Escape {
    /// Nothing, in a header or a part.
    Nothing,
    /// All that is not unreserved.
    Value,
    /// The same, but for `/`.
    Segments,
    /// A query value with `allowReserved`.
    Reserved,
    /// The spec's own text, in which only what a URL cannot hold is encoded.
    Literal,
}

impl Escape {
    pub fn apply(self, text: &str) -> String {
        match self {
            Escape::Nothing => text.to_owned(),
            Escape::Value => utf8_percent_encode(text, VALUE).to_string(),
            Escape::Segments => utf8_percent_encode(text, SEGMENTS).to_string(),
            Escape::Reserved => keeping_escapes(text, QUERY),
            Escape::Literal => keeping_escapes(text, LITERAL),
        }
    }
}

fn keeping_escapes(text: &str, set: &'static AsciiSet) -> String {
    let mut out = String::with_capacity(text.len());
    for (at, piece) in text.split('%').enumerate() {
        if at > 0 {
            let digits = piece.as_bytes().get(..2);
            let is_escape = digits.is_some_and(|two| two.iter().all(u8::is_ascii_hexdigit));
            out += if is_escape { "%" } else { "%25" };
        }
        out.extend(utf8_percent_encode(piece, set));
    }
    out
}

/// Whether `text` can be a method or a header's name (RFC 9110).
pub(super) fn is_token(text: &str) -> bool {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
    !text.is_empty() && text.bytes().all(allowed)
}

/// Whether `text` can stand in a header without ending it.
pub(super) fn fits_header(text: &str) -> bool {
    !text.contains(|c: char| c.is_ascii_control() && c != '\t')
}
