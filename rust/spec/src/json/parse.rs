//! JSON text to a tree, through `jiter`'s pull parser.

use jiter::{Jiter, JiterError, Peek};

use super::{Json, Number, Observations, Text};
use crate::read::{Parsed, Syntax};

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
    let (members, items, observed) = Default::default();
    let mut parser = Parser { jiter: Jiter::new(text), members, items, observed };
    let value = parser.document().map_err(|fault| {
        let (reason, offset) = match *fault {
            Fault::Syntax(error) => (error.error_type.to_string(), error.index),
            Fault::TooDeep => {
                (format!("nesting deeper than {MAX_DEPTH} levels"), parser.jiter.current_index())
            }
        };
        let position = parser.jiter.error_position(offset);
        SyntaxError { reason, line: position.line, column: position.column.max(1) }
    })?;
    Ok(parser.observed.about(value, Syntax::Json))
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
    jiter: Jiter<'a>,
    members: Vec<(Text, Json)>,
    items: Vec<Json>,
    observed: Observations,
}

impl Parser<'_> {
    fn document(&mut self) -> Result<Json, Box<Fault>> {
        let peek = self.jiter.peek()?;
        let value = self.value(peek, 0)?;
        self.jiter.finish()?;
        Ok(value)
    }

    fn value(&mut self, peek: Peek, depth: usize) -> Result<Json, Box<Fault>> {
        Ok(match peek {
            Peek::String => self.jiter.known_str()?.into(),
            Peek::Object | Peek::Array if depth == MAX_DEPTH => return Err(Fault::TooDeep.into()),
            Peek::Object => self.object(depth + 1)?,
            Peek::Array => self.array(depth + 1)?,
            Peek::True | Peek::False => self.jiter.known_bool(peek)?.into(),
            Peek::Null => self.jiter.known_null().map(|()| Json::Null)?,
            _ => {
                let digits = self.jiter.known_number_bytes(peek)?;
                Number(String::from_utf8_lossy(digits).into()).into()
            }
        })
    }

    fn object(&mut self, depth: usize) -> Result<Json, Box<Fault>> {
        let start = self.members.len();
        let mut next = self.jiter.known_object()?.map(Text::from);
        while let Some(key) = next {
            let (mark, peek) = (self.observed.mark(), self.jiter.peek()?);
            let value = self.value(peek, depth)?;
            self.observed.member(mark, &key, &value);
            self.members.push((key, value));
            next = self.jiter.next_key()?.map(Text::from);
        }
        Ok(self.observed.object(self.members.drain(start..)).into())
    }

    fn array(&mut self, depth: usize) -> Result<Json, Box<Fault>> {
        let start = self.items.len();
        let mut next = self.jiter.known_array()?;
        while let Some(peek) = next {
            let mark = self.observed.mark();
            let item = self.value(peek, depth)?;
            self.observed.item(mark, self.items.len() - start);
            self.items.push(item);
            next = self.jiter.array_step()?;
        }
        Ok(Json::Array(self.items.drain(start..).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn order_digits_and_escapes_survive() {
        let text = r#"{"z":[1.50,-0,1E400,18446744073709551616],"a":{"é\n\"":null},"t":true}"#;
        assert_eq!(parse(text.as_bytes()).unwrap().to_string(), text);
    }

    #[test]
    fn errors_name_the_cause_and_the_place() {
        let deep = "[".repeat(MAX_DEPTH + 1);
        for (text, message) in [
            ("{\n\"a\": 1,\n}", "trailing comma at line 3, column 1"),
            ("{\"a\": \"b", "EOF while parsing a string at line 1, column 8"),
            ("<html>", "expected value at line 1, column 1"),
            (&deep, "nesting deeper than 256 levels at line 1, column 257"),
        ] {
            assert_eq!(parse(text.as_bytes()).unwrap_err().to_string(), message);
        }
    }
}
