//! The kinds of object in an API description, and their fields in each version.
//!
//! Nothing else knows where schemas live or what a field may hold. The walker reads all versions
//! at once, since real documents borrow from later ones; the validator reads one.

mod kind;
mod listing;
mod shape;
mod table;

use std::sync::LazyLock;

use crate::Version;
use crate::json::Object;

pub(crate) use kind::Kind;
pub use listing::fields;
pub(crate) use shape::{Field, Shape, Syntax};

/// The fields of a path item that hold operations.
pub const METHODS: [&str; 8] =
    ["get", "put", "post", "delete", "options", "head", "patch", "trace"];

/// How a field holds objects of a kind.
#[derive(Clone, Copy)]
pub(crate) enum Holds {
    One(Kind),
    List(Kind),
    Map(Kind),
    OneOrList(Kind),
}

impl Holds {
    /// What a field holds in the most liberal of its versions.
    const fn in_any(fields: &[Field]) -> Option<Self> {
        match fields {
            [] => None,
            [first, rest @ ..] => Self::wider(Self::of(&first.shape), Self::in_any(rest)),
        }
    }

    const fn of(shape: &Shape) -> Option<Self> {
        match *shape {
            Shape::One(kind) | Shape::OrRef(kind) if kind.is_walked() => Some(Holds::One(kind)),
            Shape::Filled(inner) | Shape::Single(inner) | Shape::Keyed(_, inner) => Self::of(inner),
            Shape::Either(first, second) => Self::wider(Self::of(first), Self::of(second)),
            Shape::List(inner) | Shape::Set(inner) => match Self::of(inner) {
                Some(Holds::One(kind)) => Some(Holds::List(kind)),
                _ => None,
            },
            Shape::Map(inner) => match Self::of(inner) {
                Some(Holds::One(kind)) => Some(Holds::Map(kind)),
                _ => None,
            },
            _ => None,
        }
    }

    const fn wider(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        match (first, second) {
            (Some(Holds::One(kind)), Some(Holds::List(_))) => Some(Holds::OneOrList(kind)),
            (None, _) | (_, Some(Holds::OneOrList(_))) => second,
            _ => first,
        }
    }
}

impl Kind {
    /// How many kinds the walker enters.
    pub const COUNT: usize = Kind::Schema as usize + 1;

    /// The kind of a whole document.
    pub fn root(version: Version) -> Self {
        if version == Version::V2_0 { Kind::Swagger } else { Kind::Document }
    }

    /// Whether `version` has the field `key`, under any condition.
    pub fn has(self, key: &str, version: Version) -> bool {
        self.meanings(key).iter().any(|field| field.versions.contains(version))
    }

    /// The names that `version` requires, under any condition.
    pub fn ever_required(self, version: Version) -> &'static [&'static str] {
        static NAMES: LazyLock<Vec<[Vec<&str>; 4]>> = LazyLock::new(|| {
            let mut all = vec![Default::default(); Kind::ALL.len()];
            for &kind in Kind::ALL {
                let versions = [Version::V2_0, Version::V3_0, Version::V3_1, Version::V3_2];
                all[kind as usize] = versions.map(|version| {
                    let demands =
                        |field: &Field| field.required && field.versions.contains(version);
                    let is_required = |name: &&str| kind.meanings(name).iter().any(demands);
                    kind.names().iter().copied().filter(is_required).collect()
                });
            }
            all
        });
        &NAMES[self as usize][version as usize]
    }

    /// What the walker finds in the field called `key`. Data, such as an example, is not entered.
    #[inline]
    pub fn field(self, key: &str) -> Option<Holds> {
        match self {
            Kind::Paths | Kind::Callback | Kind::Responses if !key.starts_with("x-") => {
                Holds::of(self.entries()?.1)
            }
            _ => self.holds(key),
        }
    }

    /// What `key` means in `object` in one version, given the fields that stand beside it.
    #[inline]
    pub fn meaning(self, object: &Object, key: &str, version: Version) -> Option<&'static Field> {
        self.meanings(key).iter().find(|field| {
            field.versions.contains(version)
                && field.condition.is_none_or(|(sibling, values)| {
                    let given = object.string(sibling).unwrap_or_default();
                    values.iter().any(|value| value.eq_ignore_ascii_case(given))
                })
        })
    }

    /// For a kind whose keys the author chooses, how they are written and what they hold.
    pub fn entries(self) -> Option<(Syntax, &'static Shape)> {
        match self {
            Kind::Paths => Some((Syntax::Path, &Shape::One(Kind::PathItem))),
            Kind::Callback => Some((Syntax::Free, &Shape::One(Kind::PathItem))),
            Kind::Responses => Some((Syntax::Status, &Shape::OrRef(Kind::Response))),
            _ => None,
        }
    }

    /// Whether a `$ref` may stand for a walked object of this kind.
    ///
    /// The standard allows fewer, but documents do refer to operations and media types.
    pub fn is_referable(self) -> bool {
        !matches!(self, Kind::Swagger | Kind::Document | Kind::Components | Kind::Discriminator)
    }

    /// The other kinds hold no schema and no reference, so the walker has nothing to do in them.
    pub const fn is_walked(self) -> bool {
        (self as usize) < Self::COUNT
    }
}
