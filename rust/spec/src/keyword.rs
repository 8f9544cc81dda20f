//! What JSON Schema's types and keywords mean.

use std::fmt;
use std::ops::{BitAnd, BitOr, Sub};

use foldhash::HashSet;

use crate::json::{Json, Object, Text};

/// A set of JSON types, in which `number` is `integer` and the fractions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Types(u8);

#[expect(missing_docs, reason = "the constants are JSON Schema's own types")]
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
    pub const ALL: Self = Self(127);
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
}

impl Types {
    /// The types that the value of a `type` keyword names, unless a name is unknown.
    pub fn named(names: &Json) -> Option<Self> {
        if let Json::Array(names) = names {
            return names.iter().try_fold(Self::NONE, |all, name| Some(all | Self::named(name)?));
        }
        Some(match names.as_str()? {
            "null" => Self::NULL,
            "boolean" => Self::BOOLEAN,
            "integer" => Self::INTEGER,
            "number" => Self::NUMBER,
            "string" => Self::STRING,
            "array" => Self::ARRAY,
            "object" => Self::OBJECT,
            _ => return None,
        })
    }

    /// The same, but an unknown name allows everything.
    pub fn allowed_by(names: &Json) -> Self {
        Self::named(names).unwrap_or(Self::ALL)
    }

    /// The types that a schema's own `type` lets through, with names read as they were meant.
    pub fn declared(schema: &Object) -> Self {
        let intended = |name: &Json| Self::named(&intended_type(name)?.into());
        let named =
            schema.get("type").and_then(|name| Self::named(name).or_else(|| intended(name)));
        named.filter(|&types| types != Self::NONE).unwrap_or(Self::ALL)
    }

    /// The one type of `value`.
    pub fn of(value: &Json) -> Self {
        match value {
            Json::Null => Self::NULL,
            Json::Bool(_) => Self::BOOLEAN,
            Json::Number(number) if number.is_integer() => Self::INTEGER,
            Json::Number(_) => Self::FRACTION,
            Json::String(_) => Self::STRING,
            Json::Array(_) => Self::ARRAY,
            Json::Object(_) => Self::OBJECT,
        }
    }

    /// Whether some type is in both sets.
    pub fn meets(self, other: Self) -> bool {
        self & other != Self::NONE
    }

    /// Whether every type of `other` is in this set.
    pub fn covers(self, other: Self) -> bool {
        self & other == other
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
            Self::NUMBER => self.meets(Self::FRACTION),
            Self::INTEGER => *self & Self::NUMBER == Self::INTEGER,
            _ => self.meets(types),
        };
        let names = Self::NAMES.iter().filter(|(_, types)| is_shown(*types)).map(|(name, _)| *name);
        match *self {
            Self::NONE => formatter.write_str("nothing"),
            Self::ALL => formatter.write_str("anything"),
            _ => formatter.write_str(&names.collect::<Vec<_>>().join(" or ")),
        }
    }
}

/// The type that an author means by a name that JSON Schema does not have, if that is evident.
pub(crate) fn intended_type(name: &Json) -> Option<&'static str> {
    // YAML turns an unquoted `null` into the value.
    let name = if *name == Json::Null { "null" } else { name.as_str()? };
    Some(match &*name.to_ascii_lowercase() {
        "null" => "null",
        "string" | "str" | "file" => "string",
        "integer" | "int" | "long" => "integer",
        "number" | "float" | "double" => "number",
        "boolean" | "bool" => "boolean",
        "array" | "list" | "tuple" => "array",
        "object" | "dict" => "object",
        _ => return None,
    })
}

/// The properties that say `required: true` themselves, as draft 3 had it.
pub(crate) fn flagged_required(schema: &Object) -> impl Iterator<Item = &Text> {
    let properties = schema.object("properties").into_iter().flatten();
    properties.filter(|(_, it)| it.get("required") == Some(&Json::Bool(true))).map(|(name, _)| name)
}

/// The types of value that `keyword` can refuse. It is none for annotations and unknown keywords.
pub(crate) fn constrains(keyword: &str) -> Types {
    match keyword {
        "type" | "enum" | "const" | "format" | "$ref" => Types::ALL,
        "allOf" | "anyOf" | "oneOf" | "not" | "if" | "then" | "else" => Types::ALL,
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => Types::NUMBER,
        "multipleOf" => Types::NUMBER,
        "minLength" | "maxLength" | "pattern" => Types::STRING,
        "contentEncoding" | "contentMediaType" | "contentSchema" => Types::STRING,
        "items" | "prefixItems" | "unevaluatedItems" | "minItems" | "maxItems" => Types::ARRAY,
        "uniqueItems" | "contains" | "minContains" | "maxContains" => Types::ARRAY,
        "properties" | "patternProperties" | "additionalProperties" => Types::OBJECT,
        "unevaluatedProperties" | "propertyNames" | "required" => Types::OBJECT,
        "minProperties" | "maxProperties" => Types::OBJECT,
        "dependentRequired" | "dependentSchemas" | "dependencies" => Types::OBJECT,
        _ => Types::NONE,
    }
}

pub(crate) fn is_annotation(keyword: &str) -> bool {
    constrains(keyword) == Types::NONE
}

/// The members of `schema` that can refuse a value.
pub(crate) fn assertions(schema: &Object) -> impl Iterator<Item = &(Text, Json)> {
    schema.iter().filter(|(keyword, _)| !is_annotation(keyword))
}

/// The value of `keyword`, if `schema` asserts nothing else.
pub(crate) fn sole_assertion<'a>(schema: &'a Object, keyword: &str) -> Option<&'a Json> {
    schema.get(keyword).filter(|_| assertions(schema).count() == 1)
}

/// Whether `schema` applies other schemas to the very value that it checks, whatever its type.
pub(crate) fn is_composed(schema: &Object) -> bool {
    schema.keys().any(|key| matches!(&**key, "$ref" | "allOf" | "anyOf" | "oneOf" | "not" | "if"))
}

/// Adds `member` to the `allOf` of `schema`.
pub(crate) fn demand(schema: &mut Object, member: Object) {
    let members = [&[member.into()], schema.items("allOf")].concat();
    schema.insert("allOf", members);
}

/// A test for being among `values` that stays quick for long lists.
pub(crate) fn among<'a>(values: impl IntoIterator<Item = &'a Json>) -> impl Fn(&Json) -> bool {
    let mut values = values.into_iter();
    let first = Vec::from_iter(values.by_ref().take(8));
    let rest = HashSet::from_iter(values);
    move |value| first.contains(&value) || rest.contains(value)
}
