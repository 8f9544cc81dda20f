//! Sets of JSON types.

use std::fmt;
use std::ops::{BitAnd, BitOr, Sub};

use toolvane_spec::json::Json;

/// A set of types. Integers and other numbers are apart, so `integer` is a subset of `number`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Types(u8);

impl Types {
    pub const NONE: Self = Self(0);
    pub const NULL: Self = Self(1);
    pub const BOOLEAN: Self = Self(2);
    pub const INTEGER: Self = Self(4);
    pub const FRACTION: Self = Self(8);
    pub const NUMBER: Self = Self(4 | 8);
    pub const STRING: Self = Self(16);
    pub const ARRAY: Self = Self(32);
    pub const OBJECT: Self = Self(64);
    pub const ANY: Self = Self(127);
    /// The types that have endless values, and keywords of their own to constrain them.
    pub const OPEN: [Self; 4] = [Self::STRING, Self::NUMBER, Self::ARRAY, Self::OBJECT];

    const NAMES: [(&str, Self); 7] = [
        ("string", Self::STRING),
        ("number", Self::NUMBER),
        ("integer", Self::INTEGER),
        ("boolean", Self::BOOLEAN),
        ("array", Self::ARRAY),
        ("object", Self::OBJECT),
        ("null", Self::NULL),
    ];

    /// What the value of a `type` keyword allows.
    pub fn declared(keyword: &Json) -> Self {
        match keyword {
            Json::String(name) => Self::named(name),
            Json::Array(names) => names.iter().map(Self::declared).collect(),
            _ => Self::ANY,
        }
    }

    pub fn of(value: &Json) -> Self {
        match value {
            Json::Number(number) if number.is_integer() => Self::INTEGER,
            Json::Number(_) => Self::FRACTION,
            other => Self::named(other.type_name()),
        }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self & other != Self::NONE
    }

    fn named(name: &str) -> Self {
        Self::NAMES.iter().find(|(it, _)| *it == name).map_or(Self::ANY, |(_, types)| *types)
    }
}

impl BitAnd for Types {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Types {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Sub for Types {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl FromIterator<Types> for Types {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::NONE, BitOr::bitor)
    }
}

impl fmt::Display for Types {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_shown = |types: Self| match types {
            Self::NUMBER => self.overlaps(Self::FRACTION),
            Self::INTEGER => *self & Self::NUMBER == Self::INTEGER,
            _ => self.overlaps(types),
        };
        let names = Self::NAMES.iter().filter(|(_, types)| is_shown(*types)).map(|(name, _)| *name);
        match *self {
            Self::NONE => formatter.write_str("nothing"),
            Self::ANY => formatter.write_str("anything"),
            _ => formatter.write_str(&names.collect::<Vec<_>>().join(" or ")),
        }
    }
}
