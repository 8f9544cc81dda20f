//! The types with which the grammar table describes a field.

use super::Kind;
use crate::Version;

/// A set of versions of the standard: a bit for each, with the oldest lowest.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Versions(pub(super) u8);

impl Versions {
    pub fn contains(self, version: Version) -> bool {
        self.0 & 1 << version as u8 != 0
    }

    /// An optional field of these versions.
    pub(super) const fn may(self, shape: Shape) -> Field {
        Field { versions: self, shape, required: false, condition: None }
    }

    /// A required field of these versions.
    pub(super) const fn must(self, shape: Shape) -> Field {
        Field { required: true, ..self.may(shape) }
    }
}

/// What one name means in some versions. Where several apply, the first counts.
#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub versions: Versions,
    pub shape: Shape,
    pub required: bool,
    /// A sibling field, and the values of it for which this one applies.
    pub condition: Option<Condition>,
}

pub(super) type Condition = (&'static str, &'static [&'static str]);

impl Field {
    pub(super) const fn when(self, condition: Condition) -> Self {
        Self { condition: Some(condition), ..self }
    }
}

/// What a value must look like.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Any,
    Text,
    Flag,
    Number,
    /// A number above zero.
    Positive,
    /// An integer from zero up.
    Count,
    Choice(&'static [&'static str]),
    Formatted(Syntax),
    /// A string that names a version, and that authors forget to quote.
    Release(Syntax),
    /// The text of a reference to another object of this kind.
    Address(Kind),
    One(Kind),
    /// An object of this kind, or a Reference Object that stands for one.
    OrRef(Kind),
    List(&'static Shape),
    /// A list without repeats.
    Set(&'static Shape),
    Map(&'static Shape),
    /// A list that is not empty.
    Filled(&'static Shape),
    /// A map with exactly one entry.
    Single(&'static Shape),
    /// A map whose keys have a syntax.
    Keyed(Syntax, &'static Shape),
    /// The first that has the value's JSON type.
    Either(&'static Shape, &'static Shape),
}

impl Shape {
    /// The kind of object that has this shape, if it is that of one object.
    pub fn kind(self) -> Option<Kind> {
        match self {
            Shape::One(kind) | Shape::OrRef(kind) => Some(kind),
            _ => None,
        }
    }
}

/// A syntax rule for a string.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Syntax {
    Free,
    Version,
    Host,
    Path,
    Status,
    Component,
    /// An HTTP token, as the name of a header is.
    Token,
    /// An HTTP method that has no field of its own.
    OtherMethod,
    PathParameter,
    Anchor,
    /// A URI without a fragment.
    Base,
}
