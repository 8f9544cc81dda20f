//! How the keywords that constrain a value directly, such as bounds and patterns, have moved.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use toolvane_spec::json::Json;

use super::change::{list, was_now};
use crate::normal_form::{Alternative, RANGES, Types};

/// Which way the set of values that fit has moved.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shift {
    Narrowed,
    Widened,
    /// Some values were lost and others gained, or there is no telling.
    Both,
}

impl Shift {
    pub fn of(lost: bool, gained: bool) -> Option<Self> {
        match (lost, gained) {
            (true, true) => Some(Self::Both),
            (true, false) => Some(Self::Narrowed),
            (false, true) => Some(Self::Widened),
            (false, false) => None,
        }
    }
}

/// Formats of which the second takes every value of the first.
const WIDER_FORMATS: [(&str, &str); 7] = [
    ("int32", "int64"),
    ("int32", "double"),
    ("float", "double"),
    ("uri", "uri-reference"),
    ("uri", "iri"),
    ("email", "idn-email"),
    ("hostname", "idn-hostname"),
];

/// The differences between two alternatives, for values of one of [`Types::OPEN`].
pub(super) fn shifts(old: &Alternative, new: &Alternative, types: Types) -> Vec<(Shift, String)> {
    let mut found = Vec::new();
    let whole = !(old.types & new.types).meets(Types::FRACTION);
    let ranges = RANGES.iter().filter(|(of, ..)| *of == types);
    for keyword in ranges.flat_map(|&(_, lower, upper)| [lower, upper]) {
        let (before, after) = (old.bound(keyword, whole), new.bound(keyword, whole));
        let order = match (&before, &after) {
            (Some(before), Some(after)) => after.tightness(before),
            _ => after.is_some().cmp(&before.is_some()),
        };
        if order != Ordering::Equal {
            let shift = if order.is_gt() { Shift::Narrowed } else { Shift::Widened };
            found.push((shift, was_now(keyword, &list(before), &list(after))));
        }
    }
    let keywords: &[&str] = match types {
        Types::STRING => &["pattern", "format", "contentMediaType", "contentEncoding"],
        Types::NUMBER => &["multipleOf", "format"],
        Types::ARRAY => &["uniqueItems"],
        _ => &[],
    };
    for &keyword in keywords {
        let (before, after) = (demands(old, keyword, whole), demands(new, keyword, whole));
        let adds = |these: &[&Json], those: &[&Json]| {
            these.iter().any(|this| !those.iter().any(|that| implies(keyword, that, this)))
        };
        if let Some(shift) = Shift::of(adds(&after, &before), adds(&before, &after)) {
            found.push((shift, was_now(keyword, &list(before), &list(after))));
        }
    }
    if types == Types::OBJECT {
        let (before, after) = (dependencies(old), dependencies(new));
        let (added, dropped) = (after.difference(&before), before.difference(&after));
        found.extend(added.map(|(a, b)| (Shift::Narrowed, format!("{a:?} now requires {b:?}"))));
        found.extend(
            dropped.map(|(a, b)| (Shift::Widened, format!("{a:?} no longer requires {b:?}"))),
        );
    }
    found
}

/// Whether an alternative that does not list its values takes `value`.
pub(super) fn admits(alternative: &Alternative, value: &Json) -> bool {
    let fits = |keyword: &str, demand: &Json| {
        let plain = |it: &Json| serde_json::from_slice::<serde_json::Value>(&it.to_bytes()).ok();
        let validator = jsonschema::validator_for(&serde_json::json!({keyword: plain(demand)}));
        validator.ok().zip(plain(value)).is_none_or(|(validator, value)| validator.is_valid(&value))
    };
    alternative.values.is_none()
        && alternative.is_in_range(value)
        && ["pattern", "multipleOf", "required"]
            .into_iter()
            .all(|keyword| alternative.all(keyword).all(|demand| fits(keyword, demand)))
}

/// The values of `keyword`, without those that every value meets.
fn demands<'a>(alternative: &'a Alternative, keyword: &'a str, whole: bool) -> Vec<&'a Json> {
    let is_vacuous = |value: &Json| match keyword {
        "uniqueItems" => value.as_bool() != Some(true),
        "multipleOf" => whole && *value == Json::from(1i64),
        "pattern" => matches!(value.as_str(), Some("" | ".*")),
        _ => false,
    };
    alternative.all(keyword).filter(|value| !is_vacuous(value)).collect()
}

/// Whether every value that meets `known` meets `other` too.
fn implies(keyword: &str, known: &Json, other: &Json) -> bool {
    known == other
        || match (known, other) {
            (Json::String(known), Json::String(other)) if keyword == "format" => {
                WIDER_FORMATS.contains(&(known.as_str(), other.as_str()))
            }
            (Json::Number(known), Json::Number(other)) => {
                // Decimal steps such as 0.1 and 0.01 are not exact as floats.
                let ratio = known.to_f64() / other.to_f64();
                ratio >= 1.0 && (ratio - ratio.round()).abs() < ratio * 1e-14
            }
            _ => false,
        }
}

/// Each property with one that it requires.
fn dependencies(alternative: &Alternative) -> BTreeSet<(&str, &str)> {
    let members = alternative.all("dependentRequired").filter_map(Json::as_object).flatten();
    let pairs = members.flat_map(|(name, needed)| {
        let needed = needed.as_array().unwrap_or_default().iter().filter_map(Json::as_str);
        needed.map(move |other| (name.as_str(), other))
    });
    pairs.collect()
}
