//! Checks values against the grammar: their types, and which fields an object may and must have.

use foldhash::HashSet;

use super::{Checker, Fault, Problem, syntax_rules, wording};
use crate::Version;
use crate::grammar::{Field, Kind, Shape, Syntax};
use crate::json::{Json, Object, are_distinct, prefetch_children};
use crate::walk::Path;

// A stamp has a variant for each kind, with and without a reference. This is the last kind.
const _: () = assert!((Kind::DeviceFlow as u8) < u8::MAX / 2);

impl Checker<'_> {
    /// Checks `value`, unless it is a shared object that has passed elsewhere.
    #[inline(always)]
    pub(super) fn value(&mut self, shape: Shape, value: &Json, at: &Path) {
        let (variant, object) = match (shape, value) {
            _ if is_plain(shape, value) => return,
            (Shape::One(kind), Json::Object(object)) => (2 * kind as u8, object),
            (Shape::OrRef(kind), Json::Object(object)) => (2 * kind as u8 + 1, object),
            _ => return self.check(shape, value, at),
        };
        let (clean, uses) = (self.clean.variant(variant), self.sources.places_used);
        if !object.has_stamp(clean) {
            self.check(shape, value, at);
            if self.sources.places_used == uses && !self.in_foreign_schema {
                object.stamp(clean);
            }
        }
    }

    fn check(&mut self, shape: Shape, value: &Json, at: &Path) {
        let shape = self.narrow(shape, value);
        if self.misplaced_reference(shape, value, at) {
            return;
        }
        let mismatch =
            |code| Problem::mismatch(code, &wording::shape(shape), wording::value(value));
        if !has_type(shape, value, self.version) {
            return self.report(at, mismatch(Fault::WrongType));
        }
        match (shape, value) {
            (Shape::One(kind), Json::Object(object)) => self.object(kind, object, at),
            (Shape::OrRef(kind), Json::Object(object)) => match self.is_reference(kind, object) {
                true => self.reference_object(kind, object, at),
                false => self.object(kind, object, at),
            },
            (Shape::Address(kind), Json::String(reference)) => {
                if let Path::Key(owner, _) = at {
                    self.reference(Shape::OrRef(kind), reference, owner);
                }
            }
            (Shape::Choice(names), Json::String(name)) if !names.contains(&name.as_str()) => {
                let nearest = self.suggester.nearest(name, names.iter().copied());
                self.report(at, mismatch(Fault::InvalidValue).suggesting(nearest));
            }
            (Shape::Formatted(syntax) | Shape::Release(syntax), Json::String(text)) => {
                self.formatted(Fault::InvalidValue, syntax, text, at);
            }
            (Shape::Release(syntax), Json::Number(number)) => {
                let problem =
                    Problem::mismatch(Fault::UnquotedVersion, "a string", wording::value(value));
                let repaired = syntax_rules::repair(number.as_str(), syntax, self.version);
                self.report(at, problem.suggesting(repaired.or(Some(number.as_str().into()))));
            }
            (Shape::Positive, Json::Number(number)) if number.to_f64() <= 0.0 => {
                self.report(at, mismatch(Fault::InvalidValue));
            }
            (Shape::Count, Json::Number(it)) if !it.is_integer() || it.to_f64() < 0.0 => {
                self.report(at, mismatch(Fault::InvalidValue));
            }
            (Shape::List(item), Json::Array(items)) => {
                prefetch_children(items);
                for (index, value) in items.iter().enumerate() {
                    self.value(*item, value, &Path::Index(at, index));
                }
            }
            (Shape::Set(item), Json::Array(items)) => {
                self.distinct(items, at);
                self.value(Shape::List(item), value, at);
            }
            (Shape::Filled(_), Json::Array(items)) if items.is_empty() => {
                self.report(at, mismatch(Fault::InvalidValue));
            }
            (Shape::Filled(list), _) => self.value(*list, value, at),
            (Shape::Map(entry), Json::Object(entries)) => {
                prefetch_children(entries.as_slice());
                for (key, value) in entries {
                    self.value(*entry, value, &Path::Key(at, key));
                }
            }
            (Shape::Single(map), Json::Object(entries)) => {
                if entries.len() != 1 {
                    let found = format!("{} entries", entries.len());
                    self.report(at, Problem::mismatch(Fault::InvalidValue, "one entry", found));
                }
                self.value(*map, value, at);
            }
            (Shape::Keyed(syntax, map), Json::Object(entries)) => {
                for key in entries.keys() {
                    self.formatted(Fault::InvalidName, syntax, key, &Path::Key(at, key));
                }
                self.value(*map, value, at);
            }
            _ => {}
        }
    }

    /// The alternative of `shape` that `value` is meant to have.
    pub(super) fn narrow(&self, shape: Shape, value: &Json) -> Shape {
        match shape {
            Shape::Either(&first, _) if has_type(first, value, self.version) => first,
            Shape::Either(_, &second) if has_type(second, value, self.version) => second,
            _ => shape,
        }
    }

    /// Whether `object` is a Reference Object, rather than a `kind` that may have a `$ref` field.
    pub(super) fn is_reference(&self, kind: Kind, object: &Object) -> bool {
        object.contains("$ref") && !kind.has("$ref", self.version)
    }

    /// What the field `key` means in `object`, given the version and the fields beside it.
    pub(super) fn field(&self, kind: Kind, object: &Object, key: &str) -> Option<&'static Field> {
        kind.meaning(object, key, self.version)
    }

    fn object(&mut self, kind: Kind, object: &Object, at: &Path) {
        let outer = self.in_foreign_schema;
        if kind == Kind::Schema && self.version >= Version::V3_1 {
            let dialect = object.string("$schema").or(self.names.dialect.as_deref());
            self.in_foreign_schema |= dialect.is_some_and(|dialect| !is_standard(dialect));
        }
        prefetch_children(object.as_slice());
        for (key, value) in object {
            let at = &Path::Key(at, key);
            if let Some(field) = self.field(kind, object, key) {
                self.value(field.shape, value, at);
            } else if kind == Kind::SecurityRequirement {
                self.requirement(key, value, at);
            } else if key.starts_with("x-") {
                continue;
            } else if let Some((syntax, &shape)) = kind.entries() {
                self.formatted(Fault::InvalidName, syntax, key, at);
                self.value(shape, value, at);
            } else if kind.has(key, self.version) {
                self.misplaced(kind, object, key, at);
            } else {
                self.unknown(kind, key, at);
            }
        }
        for name in kind.ever_required(self.version) {
            if !object.contains(name)
                && self.field(kind, object, name).is_some_and(|it| it.required)
            {
                self.report(at, missing(kind, &[name]));
            }
        }
        self.rules(kind, object, at);
        self.in_foreign_schema = outer;
    }

    /// Reports a field whose condition fails, unless the field that decides it is itself at fault.
    fn misplaced(&mut self, kind: Kind, object: &Object, key: &str, at: &Path) {
        let fields =
            kind.meanings(key).iter().filter(|field| field.versions.contains(self.version));
        let conditions: Vec<_> = fields.filter_map(|field| field.condition).collect();
        let Some(&(sibling, _)) = conditions.first() else { return };
        let deciding = self.field(kind, object, sibling);
        let found = match (object.string(sibling), deciding) {
            (Some(given), Some(Field { shape: Shape::Choice(all), .. }))
                if !all.contains(&given) =>
            {
                return;
            }
            (Some(given), _) => format!("{sibling:?} is {}", wording::quote(given)),
            (None, Some(Field { required: true, .. })) => return,
            (None, _) => format!("there is no {sibling:?}"),
        };
        let mut values: Vec<_> =
            conditions.iter().flat_map(|(_, values)| *values).copied().collect();
        values.sort_unstable();
        values.dedup();
        let expected = format!("{sibling:?} is {}", wording::alternatives(&values));
        let message = format!("{key:?} applies only where {expected}, but here {found}");
        self.report(at, Problem::new(Fault::MisplacedField, message).expecting(expected, found));
    }

    fn unknown(&mut self, kind: Kind, key: &str, at: &Path) {
        let others = [Version::V3_0, Version::V3_1, Version::V3_2, Version::V2_0];
        let elsewhere = others.into_iter().find(|&other| kind.has(key, other));
        let names = kind.names().iter().copied().filter(|name| kind.has(name, self.version));
        let is_open = match kind {
            Kind::Schema => self.version >= Version::V3_1,
            _ => kind == Kind::Discriminator && self.version == Version::V3_0,
        };
        let nearest = match elsewhere {
            Some(_) => None,
            // Any key is valid here, so only a clear typo is worth a warning.
            None if is_open => crate::suggest::typo_of(key, names),
            None => self.suggester.nearest(key, names),
        };
        if is_open && nearest.is_none() && elsewhere.is_none() {
            return;
        }
        let (found, noun) = (wording::quote(key), kind.noun());
        let mut message = match is_open {
            true => format!("{found} has no effect in {noun}"),
            false => format!("{found} is not a field of {noun}"),
        };
        if let Some(other) = elsewhere {
            let (this, other) = (wording::version(self.version), wording::version(other));
            message += &format!(" in {this}: it belongs to {other}");
        }
        let code = if is_open { Fault::IgnoredField } else { Fault::UnknownField };
        let expected = format!("a field of {noun}, or an extension that starts with \"x-\"");
        self.report(at, Problem::new(code, message).expecting(expected, found).suggesting(nearest));
    }

    fn formatted(&mut self, code: Fault, syntax: Syntax, text: &str, at: &Path) {
        if !syntax_rules::conforms(text, syntax, self.version) {
            let problem = Problem::mismatch(code, wording::syntax(syntax), wording::quote(text))
                .suggesting(syntax_rules::repair(text, syntax, self.version))
                // The official schema of 3.0 lets these pass.
                .warning_if(syntax == Syntax::Component && self.version == Version::V3_0);
            self.report(at, problem);
        }
    }

    fn distinct(&mut self, items: &[Json], at: &Path) {
        if are_distinct(items) {
            return;
        }
        let mut seen = HashSet::default();
        for (index, item) in items.iter().enumerate() {
            if !seen.insert(item) {
                let found = format!("{} again", wording::value(item));
                let problem = Problem::mismatch(Fault::DuplicateItem, "each item once", found);
                self.report(&Path::Index(at, index), problem);
            }
        }
    }
}

/// Whether `value` has a `shape` that asks for nothing but a type, as most values do.
#[inline(always)]
pub(super) fn is_plain(shape: Shape, value: &Json) -> bool {
    matches!(
        (shape, value),
        (Shape::Any, _) | (Shape::Text, Json::String(_)) | (Shape::Flag, Json::Bool(_))
    )
}

/// Whether `value` is of the JSON type that `shape` calls for.
pub(super) fn has_type(shape: Shape, value: &Json, version: Version) -> bool {
    use Shape::*;
    match (shape, value) {
        (Any, _) | (Flag, Json::Bool(_)) => true,
        (Text | Choice(_) | Formatted(_) | Release(_) | Address(_), Json::String(_)) => true,
        (Number | Positive | Count | Release(_), Json::Number(_)) => true,
        (List(_) | Set(_) | Filled(_), Json::Array(_)) => true,
        (One(Kind::FileSchema), Json::Object(it)) => it.string("type") == Some("file"),
        (One(_) | OrRef(_) | Map(_) | Single(_) | Keyed(..), Json::Object(_)) => true,
        (OrRef(Kind::Schema), Json::Bool(_)) => version >= Version::V3_1,
        _ => false,
    }
}

/// The problem of an object that has none of `names`.
pub(super) fn missing(kind: Kind, names: &[&str]) -> Problem {
    let expected = format!("the field {}", wording::alternatives(names));
    Problem::new(Fault::MissingField, format!("{} must have {expected}", kind.noun()))
        .expecting(expected, "no such field")
}

/// Whether the keywords of `dialect` are those of JSON Schema 2020-12.
fn is_standard(dialect: &str) -> bool {
    dialect.contains("spec.openapis.org/oas/") || dialect.contains("json-schema.org/draft/2020-12/")
}
