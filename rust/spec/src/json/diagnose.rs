//! Why a text is not JSON. `jiter` reads it again, which keeps errors off the parser's fast path.

use jiter::{Jiter, JiterError, Peek};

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

enum Fault {
    Syntax(JiterError),
    TooDeep,
}

impl From<JiterError> for Fault {
    fn from(error: JiterError) -> Self {
        Fault::Syntax(error)
    }
}

/// The first fault of `text`, if it has one.
#[cold]
pub(super) fn first_fault(text: &[u8]) -> Option<SyntaxError> {
    let mut jiter = Jiter::new(text);
    let (reason, offset) = match document(&mut jiter).err()? {
        Fault::Syntax(error) => (error.error_type.to_string(), error.index),
        Fault::TooDeep => {
            (format!("nesting deeper than {MAX_DEPTH} levels"), jiter.current_index())
        }
    };
    let position = jiter.error_position(offset);
    Some(SyntaxError { reason, line: position.line, column: position.column.max(1) })
}

fn document(jiter: &mut Jiter) -> Result<(), Fault> {
    let peek = jiter.peek()?;
    value(jiter, peek, 0)?;
    Ok(jiter.finish()?)
}

fn value(jiter: &mut Jiter, peek: Peek, depth: usize) -> Result<(), Fault> {
    match peek {
        Peek::Object | Peek::Array if depth == MAX_DEPTH => return Err(Fault::TooDeep),
        Peek::Object => {
            let mut has_next = jiter.known_object()?.is_some();
            while has_next {
                let peek = jiter.peek()?;
                value(jiter, peek, depth + 1)?;
                has_next = jiter.next_key()?.is_some();
            }
        }
        Peek::Array => {
            let mut next = jiter.known_array()?;
            while let Some(peek) = next {
                value(jiter, peek, depth + 1)?;
                next = jiter.array_step()?;
            }
        }
        Peek::String => _ = jiter.known_str()?,
        Peek::True | Peek::False => _ = jiter.known_bool(peek)?,
        Peek::Null => jiter.known_null()?,
        _ => _ = jiter.known_number_bytes(peek)?,
    }
    Ok(())
}
