//! What validation finds, and the codes that name it.

use serde::Serialize;

/// Whether a problem makes a document invalid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The document breaks the standard.
    Error,
    /// The document is probably not what its author meant, or a part of it could not be checked.
    Warning,
}

macro_rules! faults {
    ($($variant:ident $name:literal $severity:ident)*) => {
        /// The kind of a [`Problem`]. Its kebab-case name is the same in every release.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
        pub enum Fault {
            $(#[doc = $name] #[serde(rename = $name)] $variant,)*
        }

        impl Fault {
            /// The name of every kind.
            pub const NAMES: &[&str] = &[$($name),*];

            fn severity(self) -> Severity {
                match self { $(Fault::$variant => Severity::$severity,)* }
            }
        }
    };
}

// The standard's own examples of valid documents have path parameters, security schemes and linked
// operations that do not exist, so those can only be warnings.
faults! {
    Unreadable              "unreadable"                Error
    Unparsable              "unparsable"                Error
    NotASpec                "not-a-spec"                Error
    OverlayFailed           "overlay-failed"            Error
    UnknownField            "unknown-field"             Error
    MissingField            "missing-field"             Error
    MisplacedField          "misplaced-field"           Error
    ConflictingFields       "conflicting-fields"        Error
    WrongType               "wrong-type"                Error
    InvalidValue            "invalid-value"             Error
    InvalidName             "invalid-name"              Error
    DuplicateItem           "duplicate-item"            Error
    DanglingRef             "dangling-ref"              Error
    RefCycle                "ref-cycle"                 Error
    WrongRefTarget          "wrong-ref-target"          Error
    MisplacedRef            "misplaced-ref"             Error
    DuplicateOperationId    "duplicate-operation-id"    Error
    DuplicateParameter      "duplicate-parameter"       Error
    ConflictingParameters   "conflicting-parameters"    Error
    UndeclaredPathParameter "undeclared-path-parameter" Warning
    UnusedPathParameter     "unused-path-parameter"     Warning
    DuplicatePath           "duplicate-path"            Warning
    DuplicateKey            "duplicate-key"             Warning
    DuplicateTag            "duplicate-tag"             Warning
    UnknownSecurityScheme   "unknown-security-scheme"   Warning
    UnknownScope            "unknown-scope"             Warning
    UnknownOperation        "unknown-operation"         Warning
    UnknownSchema           "unknown-schema"            Warning
    UnknownTag              "unknown-tag"               Warning
    UnknownVariable         "unknown-variable"          Warning
    InvalidDefault          "invalid-default"           Warning
    IgnoredField            "ignored-field"             Warning
    UnquotedVersion         "unquoted-version"          Warning
    UncheckedRef            "unchecked-ref"             Warning
    OverlayUnmatched        "overlay-unmatched"         Warning
    TooManyProblems         "too-many-problems"         Warning
}

/// One fault and where it is.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Problem {
    /// Whether it makes the document invalid.
    pub severity: Severity,
    /// What kind of fault it is.
    pub code: Fault,
    /// The whole finding as a sentence, without its place.
    pub message: String,
    /// A JSON Pointer into `file`.
    pub pointer: String,
    /// What belongs there, in words.
    pub expected: Option<String>,
    /// What is there, in words.
    pub found: Option<String>,
    /// The name or value that was probably meant.
    pub suggestion: Option<String>,
    /// The address of the file that holds it, if that is not the spec's own.
    pub file: Option<String>,
    /// Counted from 1.
    pub line: Option<usize>,
    /// Counted from 1, in characters.
    pub column: Option<usize>,
    /// The source line before the column and from it on, each cut to a length fit for a terminal.
    pub excerpt: Option<(String, String)>,
}

impl Problem {
    /// A problem with a whole file, until it is given a place.
    pub fn new(code: Fault, message: impl Into<String>) -> Self {
        Self {
            severity: code.severity(),
            code,
            message: message.into(),
            pointer: String::new(),
            expected: None,
            found: None,
            suggestion: None,
            file: None,
            line: None,
            column: None,
            excerpt: None,
        }
    }

    /// A problem of which there is nothing to say but what was expected and found.
    pub(super) fn mismatch(code: Fault, expected: &str, found: String) -> Self {
        Self::new(code, format!("expected {expected}, found {found}")).expecting(expected, found)
    }

    pub(super) fn expecting(self, expected: impl Into<String>, found: impl Into<String>) -> Self {
        Self { expected: Some(expected.into()), found: Some(found.into()), ..self }
    }

    pub(super) fn suggesting(mut self, suggestion: Option<impl Into<String>>) -> Self {
        self.suggestion = suggestion.map(Into::into);
        if let Some(suggestion) = &self.suggestion {
            self.message += &format!("; did you mean {suggestion:?}?");
        }
        self
    }

    pub(super) fn warning_if(self, tolerated: bool) -> Self {
        if tolerated { Self { severity: Severity::Warning, ..self } } else { self }
    }
}
