//! What is wrong with a tool's arguments.

/// One fault in the arguments, in words that let a model correct it.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    /// A stable name for the kind of fault, such as `wrong-type`.
    pub code: &'static str,
    /// A JSON Pointer to the value that is wrong, or to where a missing one belongs.
    pub pointer: String,
    /// The whole finding, without its place.
    pub message: String,
    /// What belongs there.
    pub expected: Option<String>,
    /// What was given.
    pub found: Option<String>,
    /// The name or value that was probably meant.
    pub suggestion: Option<String>,
}

impl Problem {
    /// A problem with only a message.
    pub fn new(code: &'static str, pointer: impl Into<String>, message: impl Into<String>) -> Self {
        let (pointer, message) = (pointer.into(), message.into());
        Self { code, pointer, message, expected: None, found: None, suggestion: None }
    }

    /// A problem that reads "expected this, got that".
    pub fn mismatch(code: &'static str, pointer: &str, expected: String, found: String) -> Self {
        let message = format!("expected {expected}, got {found}");
        Self { expected: Some(expected), found: Some(found), ..Self::new(code, pointer, message) }
    }
}
