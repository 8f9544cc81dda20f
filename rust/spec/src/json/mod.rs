//! A JSON tree that keeps key order and the digits of numbers.
//!
//! Strings and objects are copy-on-write, so a clone shares them. That makes
//! resolving references and merging schemas cheap, but it also means that a
//! tree can be far larger written out than in memory: whatever multiplies
//! subtrees needs a budget.

mod diagnose;
mod hash;
mod narrow;
mod number;
mod object;
pub(crate) mod object_cache;
mod observe;
mod parse;
pub mod pointer;
mod prefetch;
mod scan;
mod size;
mod stamp;
mod summary;
mod write;

pub use diagnose::{MAX_DEPTH, SyntaxError};
pub use number::Number;
pub use object::Object;
pub use observe::{MAX_REPEATS, Parsed, Syntax};
pub use parse::parse;
pub use summary::Summary;
pub use write::Writer;

pub(crate) use hash::are_distinct;
pub(crate) use observe::Observations;
pub(crate) use parse::read;
pub(crate) use prefetch::prefetch_children;
pub(crate) use size::Size;
pub(crate) use stamp::Stamp;

/// A string that is stored inline up to 15 bytes and shared beyond that.
pub type Text = ecow::EcoString;

/// Any JSON value. Equality ignores key order and how numbers are written.
#[derive(Clone, Default, PartialEq)]
#[expect(missing_docs, reason = "the variants are JSON's own types")]
pub enum Json {
    #[default]
    Null,
    Bool(bool),
    Number(Number),
    String(Text),
    Array(Vec<Json>),
    Object(Object),
}

impl Json {
    /// The member called `key`, if this is an object that has one.
    #[inline(always)]
    pub fn get(&self, key: &str) -> Option<&Json> {
        self.as_object()?.get(key)
    }

    /// The value, if this is a boolean.
    #[inline]
    pub fn as_bool(&self) -> Option<bool> {
        match self {
            Json::Bool(value) => Some(*value),
            _ => None,
        }
    }

    /// The value, if this is a number.
    pub fn as_number(&self) -> Option<&Number> {
        match self {
            Json::Number(number) => Some(number),
            _ => None,
        }
    }

    /// The text, if this is a string.
    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Json::String(text) => Some(text),
            _ => None,
        }
    }

    /// The items, if this is an array.
    #[inline]
    pub fn as_array(&self) -> Option<&[Json]> {
        match self {
            Json::Array(items) => Some(items),
            _ => None,
        }
    }

    /// The items for editing, if this is an array.
    pub fn as_array_mut(&mut self) -> Option<&mut Vec<Json>> {
        match self {
            Json::Array(items) => Some(items),
            _ => None,
        }
    }

    /// The members, if this is an object.
    #[inline]
    pub fn as_object(&self) -> Option<&Object> {
        match self {
            Json::Object(object) => Some(object),
            _ => None,
        }
    }

    /// The members for editing, if this is an object.
    pub fn as_object_mut(&mut self) -> Option<&mut Object> {
        match self {
            Json::Object(object) => Some(object),
            _ => None,
        }
    }

    /// The JSON Schema name of this value's type.
    pub fn type_name(&self) -> &'static str {
        match self {
            Json::Null => "null",
            Json::Bool(_) => "boolean",
            Json::Number(_) => "number",
            Json::String(_) => "string",
            Json::Array(_) => "array",
            Json::Object(_) => "object",
        }
    }
}

macro_rules! json_from {
    ($($source:ty => $variant:ident),* $(,)?) => {$(
        impl From<$source> for Json {
            #[inline]
            fn from(value: $source) -> Self {
                Json::$variant(value.into())
            }
        }
    )*};
}

json_from! {
    bool => Bool,
    i64 => Number,
    usize => Number,
    Number => Number,
    &str => String,
    String => String,
    Text => String,
    Vec<Json> => Array,
    Object => Object,
}

/// Builds an [`Object`](crate::json::Object) from `key => value` pairs.
#[macro_export]
macro_rules! object {
    ($($key:expr => $value:expr),* $(,)?) => {
        <$crate::json::Object as FromIterator<_>>::from_iter([
            $(($crate::json::Text::from($key), $crate::json::Json::from($value))),*
        ])
    };
}
