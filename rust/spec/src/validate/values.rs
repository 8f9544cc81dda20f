//! The values in one object that the standard does not allow, for the emender to note.
//!
//! Objects that the walker enters are left to their own turn, so the emender's one walk is enough.

use foldhash::HashSet;

use super::structure::{has_type, is_plain};
use super::{syntax_rules, wording};
use crate::Version;
use crate::grammar::{Kind, Shape};
use crate::json::{Json, Object, are_distinct};
use crate::keyword::Types;
use crate::walk::Path;

/// Takes the place of an invalid value, and what is wrong with it.
type Report<'a> = &'a mut dyn FnMut(&Path, String);

/// Reports what neither 3.1 nor the source's `version` allows. A schema must be in 3.1's terms.
pub(crate) fn fields(kind: Kind, object: &Object, version: Version, at: &Path, report: Report) {
    for (key, value) in object {
        if is_repaired(kind, key, value) {
            continue;
        }
        let at = &Path::Key(at, key);
        let shape = |version| kind.meaning(object, key, version).map(|field| field.shape);
        match shape(Version::V3_1) {
            Some(shape) if kind == Kind::Schema => check(shape, value, version, at, report),
            Some(shape) if fits(shape, value, version) => {}
            emended => match (shape(version).or(emended), kind.entries()) {
                (Some(shape), _) => check(shape, value, version, at, report),
                _ if kind == Kind::SecurityRequirement => {
                    check(Shape::List(&Shape::Text), value, version, at, report);
                }
                (_, Some((syntax, &shape))) if !key.starts_with("x-") => {
                    if !syntax_rules::conforms(key, syntax, version.max(Version::V3_0))
                        && !syntax_rules::conforms(key, syntax, version)
                    {
                        report(at, mismatch(wording::syntax(syntax), &wording::quote(key)));
                    }
                    check(shape, value, version, at, report);
                }
                _ => {}
            },
        }
    }
    if kind == Kind::Schema
        && let Some((default, expected)) = invalid_default(object)
    {
        report(&Path::Key(at, "default"), mismatch(&expected, &wording::value(default)));
    }
}

/// The `default`, if the `type` or `enum` beside it refuses it, and what was expected.
fn invalid_default(object: &Object) -> Option<(&Json, String)> {
    // Generators write `default: null` for "no default".
    let default = object.get("default").filter(|it| **it != Json::Null)?;
    let choices = object.items("enum");
    let expected = match object.get("type") {
        Some(named) if !Types::declared(object).meets(Types::of(default)) => {
            format!("a default of the type {named}")
        }
        _ if !choices.is_empty() && !choices.contains(default) => {
            "a default that is in \"enum\"".into()
        }
        _ => return None,
    };
    Some((default, expected))
}

/// Whether a later step of emending makes this value valid.
fn is_repaired(kind: Kind, key: &str, value: &Json) -> bool {
    match (kind, key) {
        (Kind::Schema, "type") => true,
        (Kind::Link, "parameters") => value.as_object().is_some(),
        (Kind::Schema, "allOf") => value.as_array().is_some_and(<[_]>::is_empty),
        (Kind::Info, "title") => value.as_number().is_some(),
        _ => false,
    }
}

#[inline]
fn fits(shape: Shape, value: &Json, version: Version) -> bool {
    let mut fits = true;
    check(shape, value, version, &Path::Pointer(""), &mut |_, _| fits = false);
    fits
}

/// Reports each part of `value` that does not have its `shape`.
#[inline(always)]
pub(crate) fn check(shape: Shape, value: &Json, version: Version, at: &Path, report: Report) {
    match (shape, value) {
        _ if is_plain(shape, value) => {}
        (Shape::One(kind) | Shape::OrRef(kind), Json::Object(_)) if kind.is_walked() => {}
        _ => check_closely(shape, value, version, at, report),
    }
}

fn check_closely(shape: Shape, value: &Json, version: Version, at: &Path, report: Report) {
    let is_allowed = match (shape, value) {
        (Shape::Either(&first, &second), _) => {
            fits(first, value, version) || fits(second, value, version)
        }
        _ if !has_type(shape, value, Version::V3_1) => false,
        (Shape::One(kind), Json::Object(object)) if !kind.is_walked() => {
            return fields(kind, object, version, at, report);
        }
        (Shape::Choice(names), Json::String(name)) => names.contains(&name.as_str()),
        (Shape::Formatted(syntax), Json::String(text)) => {
            syntax_rules::conforms(text, syntax, version)
        }
        (Shape::Positive, Json::Number(number)) => number.to_f64() > 0.0,
        (Shape::Count, Json::Number(number)) => number.is_integer() && number.to_f64() >= 0.0,
        (Shape::List(&item) | Shape::Set(&item), Json::Array(items)) => {
            let mut seen =
                (matches!(shape, Shape::Set(_)) && !are_distinct(items)).then(HashSet::default);
            for (index, value) in items.iter().enumerate() {
                let at = &Path::Index(at, index);
                check(item, value, version, at, report);
                if seen.as_mut().is_some_and(|seen| !seen.insert(value)) {
                    report(
                        at,
                        mismatch("each item once", &format!("{} again", wording::value(value))),
                    );
                }
            }
            true
        }
        (Shape::Map(&entry), Json::Object(entries)) => {
            for (key, value) in entries {
                check(entry, value, version, &Path::Key(at, key), report);
            }
            true
        }
        (Shape::Filled(_), Json::Array(items)) if items.is_empty() => false,
        (Shape::Single(_), Json::Object(entries)) if entries.len() != 1 => false,
        (Shape::Filled(&inner) | Shape::Single(&inner) | Shape::Keyed(_, &inner), _) => {
            return check(inner, value, version, at, report);
        }
        _ => true,
    };
    if !is_allowed {
        report(at, mismatch(&wording::shape(shape), &wording::value(value)));
    }
}

fn mismatch(expected: &str, found: &str) -> String {
    format!("expected {expected}, found {found}")
}
