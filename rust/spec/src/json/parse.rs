//! JSON text to a tree, through `jiter`'s pull parser.

use jiter::{Jiter, JiterError, Peek};

use super::object_cache::{Key, ObjectCache};
use super::{Json, Number, Object, Observations, Text};
use super::{Parsed, Syntax};

/// The deepest nesting of arrays and objects that is read.
pub const MAX_DEPTH: usize = 256;

/// Why and where a text could not be parsed.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{reason} at line {line}, column {column}")]
pub struct SyntaxError {
    /// What is wrong.
    pub reason: String,
    /// The line, counted from 1.
    pub line: usize,
    /// The column, counted from 1.
    pub column: usize,
}

/// Parses UTF-8 JSON. Of two members with one key, the later value is kept.
pub fn parse(text: &[u8]) -> Result<Json, SyntaxError> {
    read(text).map(|parsed| parsed.value)
}

pub(crate) fn read(text: &[u8]) -> Result<Parsed, SyntaxError> {
    let mut parser = Parser::new(text);
    let value = parser.document().map_err(|fault| {
        let (reason, offset) = match *fault {
            Fault::Syntax(error) => (error.error_type.to_string(), parser.skipped + error.index),
            Fault::TooDeep => (format!("nesting deeper than {MAX_DEPTH} levels"), parser.offset()),
        };
        let position = Jiter::new(text).error_position(offset);
        SyntaxError { reason, line: position.line, column: position.column.max(1) }
    })?;
    Ok(parser.observed.into_parsed(value, Syntax::Json))
}

enum Fault {
    Syntax(JiterError),
    TooDeep,
}

impl From<JiterError> for Box<Fault> {
    #[cold]
    fn from(error: JiterError) -> Self {
        Box::new(Fault::Syntax(error))
    }
}

/// Children wait on the two stacks, so each container is allocated once, at its exact size.
struct Parser<'a> {
    text: &'a [u8],
    /// `jiter` cannot seek, so it starts afresh after each hit in the [`ObjectCache`].
    jiter: Jiter<'a>,
    /// How much of `text` lies before what `jiter` reads.
    skipped: usize,
    keys: Vec<Text>,
    values: Vec<Json>,
    object_cache: ObjectCache<'a>,
    /// The deepest level that the innermost open object has reached.
    deepest: usize,
    observed: Observations,
}

impl<'a> Parser<'a> {
    fn new(text: &'a [u8]) -> Self {
        let (jiter, object_cache) = (Jiter::new(text), ObjectCache::for_text(text));
        let (keys, values, observed) = Default::default();
        Self { text, jiter, skipped: 0, keys, values, object_cache, deepest: 0, observed }
    }

    fn offset(&self) -> usize {
        self.skipped + self.jiter.current_index()
    }

    fn document(&mut self) -> Result<Json, Box<Fault>> {
        let peek = self.jiter.peek()?;
        self.value(peek, 0)?;
        self.jiter.finish()?;
        Ok(self.values.pop().unwrap_or_default())
    }

    /// Puts the next value on the stack. Returning it would copy it through memory at each level.
    #[inline(always)]
    fn value(&mut self, peek: Peek, depth: usize) -> Result<(), Box<Fault>> {
        match peek {
            Peek::String => {
                let text = self.jiter.known_str()?;
                if let Json::String(slot) = self.values.push_mut(room_for(text).into()) {
                    slot.push_str(text);
                }
            }
            Peek::Object | Peek::Array if depth == MAX_DEPTH => return Err(Fault::TooDeep.into()),
            Peek::Object => self.object(depth + 1)?,
            Peek::Array => self.array(depth + 1)?,
            Peek::True | Peek::False => self.values.push(self.jiter.known_bool(peek)?.into()),
            Peek::Null => self.values.push(self.jiter.known_null().map(|()| Json::Null)?),
            _ => {
                let digits = String::from_utf8_lossy(self.jiter.known_number_bytes(peek)?);
                self.values.push(Number(Text::from(&*digits)).into());
            }
        }
        Ok(())
    }

    fn object(&mut self, depth: usize) -> Result<(), Box<Fault>> {
        let (text, start) = (self.text, self.offset());
        let key = Key::of(&text[start..]);
        if let Some(object_cache) = self.object_cache.get(key, &text[start..])
            && depth + object_cache.levels_below <= MAX_DEPTH
        {
            self.values.push(object_cache.object.clone().into());
            self.deepest = self.deepest.max(depth + object_cache.levels_below);
            self.skipped = start + object_cache.text.len();
            self.jiter = Jiter::new(&text[self.skipped..]);
            return Ok(());
        }
        let (mark, outer) = (self.observed.mark(), std::mem::replace(&mut self.deepest, depth));
        let object = self.members(depth)?;
        // A repeated key must be reported at each of its places.
        if self.observed.mark() == mark {
            self.object_cache.insert(
                key,
                &text[start..self.offset()],
                &object,
                self.deepest - depth,
            );
        }
        self.deepest = self.deepest.max(outer);
        self.values.push(object.into());
        Ok(())
    }

    #[inline(always)]
    fn members(&mut self, depth: usize) -> Result<Object, Box<Fault>> {
        let (first_key, first_value) = (self.keys.len(), self.values.len());
        let mut next = self.jiter.known_object()?;
        while let Some(key) = next {
            self.keys.push_mut(room_for(key)).push_str(key);
            let (mark, peek) = (self.observed.mark(), self.jiter.peek()?);
            self.value(peek, depth)?;
            if let (Some(key), Some(value)) = (self.keys.last(), self.values.last()) {
                self.observed.member(mark, key, value);
            }
            next = self.jiter.next_key()?;
        }
        let (keys, values) = (self.keys.drain(first_key..), self.values.drain(first_value..));
        Ok(match Object::are_few_and_distinct(keys.as_slice()) {
            true => Object::of_few_distinct(keys, values),
            false => self.observed.object(keys.zip(values)),
        })
    }

    fn array(&mut self, depth: usize) -> Result<(), Box<Fault>> {
        let start = self.values.len();
        self.deepest = self.deepest.max(depth);
        let mut next = self.jiter.known_array()?;
        while let Some(peek) = next {
            let (mark, index) = (self.observed.mark(), self.values.len() - start);
            self.value(peek, depth)?;
            self.observed.item(mark, index);
            next = self.jiter.array_step()?;
        }
        let items = self.values.drain(start..).collect();
        self.values.push(Json::Array(items));
        Ok(())
    }
}

/// A string is best filled where it will stay: `Text::from` copies byte by byte, and then again.
#[inline(always)]
fn room_for(text: &str) -> Text {
    Text::with_capacity(text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn order_digits_and_escapes_survive() {
        let text = r#"{"z":[1.50,-0,1E400,18446744073709551616],"a":{"é\n\"":null},"t":true}"#;
        assert_eq!(parse(text.as_bytes()).unwrap().to_string(), text);
    }

    /// Enough text that objects seldom compete for a slot.
    fn padded(text: &str) -> String {
        format!("{text}{}", " ".repeat(1 << 20))
    }

    #[test]
    fn only_objects_with_the_same_text_are_shared() {
        let text =
            r#"[{"a":{},"b":"}"},{"a":{},"b":"}"},{"a":{},"b":"}!"},{"a":{},"b":"}","c":1}]"#;
        let value = parse(padded(text).as_bytes()).unwrap();
        assert_eq!(value.to_string(), text);
        let members = |at: usize| value.as_array().unwrap()[at].as_object().unwrap().as_slice();
        assert!(std::ptr::eq(members(0), members(1)));
    }

    #[test]
    fn sharing_hides_no_repeated_key_and_no_depth() {
        let repeats = r#"[{"a":{"b":1,"b":2}},{"a":{"b":1,"b":2}}]"#;
        assert_eq!(read(padded(repeats).as_bytes()).unwrap().repeated, ["/0/a/b", "/1/a/b"]);

        // The second object has three levels, two of which it shares with the first.
        let nested = |levels| {
            let (open, close) = ("[".repeat(levels), "]".repeat(levels));
            padded(&format!(r#"[{{"a":[]}},{{"b":{{"a":[]}}}},{open}{{"b":{{"a":[]}}}}{close}]"#))
        };
        assert!(parse(nested(MAX_DEPTH - 4).as_bytes()).is_ok());
        assert!(parse(nested(MAX_DEPTH - 3).as_bytes()).is_err());
    }

    #[test]
    fn errors_name_the_cause_and_the_place() {
        let deep = "[".repeat(MAX_DEPTH + 1);
        for (text, message) in [
            ("{\n\"a\": 1,\n}", "trailing comma at line 3, column 1"),
            ("{\"a\": \"b", "EOF while parsing a string at line 1, column 8"),
            ("[{\"a\":1},\n{\"a\":1},?]", "expected value at line 2, column 9"),
            ("<html>", "expected value at line 1, column 1"),
            (&deep, "nesting deeper than 256 levels at line 1, column 257"),
        ] {
            assert_eq!(parse(text.as_bytes()).unwrap_err().to_string(), message);
        }
    }
}
