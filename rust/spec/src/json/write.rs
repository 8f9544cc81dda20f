//! A tree to JSON text.

use std::fmt;

use json_escape_simd::escape_into;

use super::{Json, Object};

impl Json {
    /// Appends this value to `out` as compact JSON.
    pub fn write(&self, out: &mut Vec<u8>) {
        match self {
            Json::Null => out.extend_from_slice(b"null"),
            Json::Bool(true) => out.extend_from_slice(b"true"),
            Json::Bool(false) => out.extend_from_slice(b"false"),
            Json::Number(number) => out.extend_from_slice(number.as_str().as_bytes()),
            Json::String(text) => escape_into(text, out),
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
                escape_into(key, out);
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
            escape_into(key, out);
            out.push(b':');
            value.write(out);
        }
        out.push(b'}');
    }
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
