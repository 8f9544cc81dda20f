//! How much a schema uses of the things that consumers limit.

use std::ops::{Add, Sub};

use toolvane_spec::json::{Json, Object};

use crate::schema::subschemas;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Usage {
    /// Its size as compact JSON.
    pub bytes: usize,
    pub properties: usize,
    pub optional: usize,
    pub unions: usize,
    pub enum_values: usize,
    /// The length of all names and enum values.
    pub characters: usize,
}

impl Usage {
    pub const UNLIMITED: Usage = Usage::from_counts([usize::MAX; 6]);

    const NOUNS: [&str; 6] = [
        "bytes",
        "properties",
        "optional parameters",
        "union-typed parameters",
        "enum values",
        "characters of names and literals",
    ];

    pub fn of(schema: &Object) -> Usage {
        let mut usage = Usage { bytes: size(schema), ..Usage::default() };
        usage.count(schema);
        usage
    }

    /// The first limit that is passed: what it counts, how many there are and how many may be.
    pub fn excess(self, limits: Usage) -> Option<(&'static str, usize, usize)> {
        let (counts, limits) = (self.counts(), limits.counts());
        let at = (0..counts.len()).find(|&at| counts[at] > limits[at])?;
        Some((Self::NOUNS[at], counts[at], limits[at]))
    }

    fn count(&mut self, schema: &Object) {
        for (keyword, value) in schema {
            match (keyword.as_str(), value) {
                ("properties" | "$defs", Json::Object(named)) => {
                    self.characters += named.keys().map(|name| name.len()).sum::<usize>();
                    if keyword == "properties" {
                        self.properties += named.len();
                        self.optional += named.len().saturating_sub(schema.items("required").len());
                    }
                }
                ("enum", Json::Array(values)) => {
                    self.enum_values += values.len();
                    self.characters += values.iter().map(literal_length).sum::<usize>();
                }
                ("anyOf", _) => self.unions += 1,
                _ => {}
            }
        }
        subschemas(schema, |below| below.as_object().into_iter().for_each(|it| self.count(it)));
    }

    fn counts(self) -> [usize; 6] {
        [self.bytes, self.properties, self.optional, self.unions, self.enum_values, self.characters]
    }

    const fn from_counts(counts: [usize; 6]) -> Usage {
        let [bytes, properties, optional, unions, enum_values, characters] = counts;
        Usage { bytes, properties, optional, unions, enum_values, characters }
    }

    fn zip(self, other: Usage, join: fn(usize, usize) -> usize) -> Usage {
        let (left, right) = (self.counts(), other.counts());
        Usage::from_counts(std::array::from_fn(|at| join(left[at], right[at])))
    }
}

impl Add for Usage {
    type Output = Usage;

    fn add(self, other: Usage) -> Usage {
        self.zip(other, usize::saturating_add)
    }
}

impl Sub for Usage {
    type Output = Usage;

    fn sub(self, other: Usage) -> Usage {
        self.zip(other, usize::saturating_sub)
    }
}

pub(super) fn literal_length(value: &Json) -> usize {
    value.as_str().map_or_else(|| value_size(value), str::len)
}

/// The length of `object` as compact JSON, without writing it.
pub(super) fn size(object: &Object) -> usize {
    let members = object.iter().map(|(key, value)| text_size(key) + value_size(value) + 2);
    1 + members.sum::<usize>().max(1)
}

pub(super) fn value_size(value: &Json) -> usize {
    match value {
        Json::Null | Json::Bool(true) => 4,
        Json::Bool(false) => 5,
        Json::Number(number) => number.as_str().len(),
        Json::String(text) => text_size(text),
        Json::Array(items) => 1 + items.iter().map(|it| value_size(it) + 1).sum::<usize>().max(1),
        Json::Object(object) => size(object),
    }
}

pub(super) fn text_size(text: &str) -> usize {
    let escape = |byte: u8| {
        let short = matches!(byte, b'"' | b'\\' | b'\n' | b'\r' | b'\t' | 8 | 12);
        if short { 1 } else { 5 * u32::from(byte < b' ') }
    };
    // Summing narrow integers lets the compiler use SIMD.
    let escapes =
        text.as_bytes().chunks(1 << 20).map(|it| it.iter().map(|&b| escape(b)).sum::<u32>());
    2 + text.len() + escapes.map(|sum| sum as usize).sum::<usize>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_those_of_the_written_json() {
        for text in ["{}", "[]", r#"{"a\n":[1.50,null,true,false,{},[]],"é":"\"\\\u0001\b\f/"}"#] {
            let value = toolvane_spec::json::parse(text.as_bytes()).unwrap();
            assert_eq!(value_size(&value), value.to_bytes().len(), "{text}");
        }
    }
}
