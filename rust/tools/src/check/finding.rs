//! Faults as data, before they are put into words or repaired.

use jsonschema::ValidationError;
use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use serde_json::Value;
use toolvane_spec::json::{Json, Text, parse};
use toolvane_spec::pointer;

use super::wording::{count, quoted, shown};
use crate::schema::{distinct, has_type};

#[derive(Clone, PartialEq)]
pub(super) struct Finding {
    pub pointer: String,
    pub fault: Fault,
}

#[derive(Clone, PartialEq)]
pub(super) enum Fault {
    /// The value is not of the kind that belongs there.
    TypeOrEnum(Choices),
    /// A required member is absent.
    Missing,
    /// Nothing may stand there.
    Forbidden,
    /// The member's name is not listed, and is a near miss of this one.
    Misspelt(Text),
    /// The value breaks a constraint. `found` is given where the value itself would not show how.
    Breaks { code: &'static str, expected: String, found: Option<String> },
    /// The union with this number refuses the value, and has yet to be asked why.
    Union(usize),
    /// The value fits no branch of a union. These are the faults by each of the closest ones.
    NoBranch(Vec<Vec<Finding>>),
}

/// Any value of one of `types`, or one of `values`.
#[derive(Clone, PartialEq)]
pub(super) struct Choices {
    pub types: Vec<Text>,
    pub values: Vec<Json>,
}

impl Choices {
    /// What any of `all` admits.
    pub fn union(all: &[&Choices]) -> Choices {
        let mut types: Vec<Text> = Vec::new();
        for name in all.iter().flat_map(|choices| &choices.types) {
            if !types.contains(name) {
                types.push(name.clone());
            }
        }
        Choices { types, values: distinct(all.iter().flat_map(|choices| &choices.values)) }
    }

    pub fn admit(&self, value: &Json) -> bool {
        self.types.iter().any(|name| has_type(value, name)) || self.values.contains(value)
    }
}

/// Adds the findings for one of the crate's errors about the value at `pointer`.
pub(super) fn translate(error: &ValidationError, pointer: String, findings: &mut Vec<Finding>) {
    let mut members = |names: &mut dyn Iterator<Item = &str>, fault: Fault| {
        let at = |name| pointer.clone() + &pointer::join([name]);
        findings.extend(names.map(|name| Finding { pointer: at(name), fault: fault.clone() }));
    };
    let values = |values| Fault::TypeOrEnum(Choices { types: Vec::new(), values });
    let fault = match error.kind() {
        Kind::Required { property } => {
            return members(&mut property.as_str().into_iter(), Fault::Missing);
        }
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            return members(&mut unexpected.iter().map(String::as_str), Fault::Forbidden);
        }
        Kind::PropertyNames { error } => {
            let name = error.instance().as_str().unwrap_or_default();
            let expected = match constraint(error) {
                Fault::Breaks { code, expected, .. } if code != OTHER => {
                    format!("a name that is {expected}")
                }
                _ => "another name".to_owned(),
            };
            let fault = Fault::Breaks { code: "wrong-name", expected, found: Some(quoted(name)) };
            return members(&mut [name].into_iter(), fault);
        }
        Kind::Not { schema } if schema.as_object().is_some_and(|not| not.is_empty()) => {
            Fault::Forbidden
        }
        Kind::FalseSchema => Fault::Forbidden,
        Kind::Type { kind } => {
            let types = match kind {
                TypeKind::Single(one) => vec![one.as_str().into()],
                TypeKind::Multiple(set) => set.iter().map(|one| one.as_str().into()).collect(),
            };
            Fault::TypeOrEnum(Choices { types, values: Vec::new() })
        }
        Kind::Constant { expected_value } => values(vec![from_serde(expected_value)]),
        Kind::Enum { options } => values(from_serde(options).as_array().unwrap_or_default().into()),
        _ => constraint(error),
    };
    findings.push(Finding { pointer, fault });
}

const OTHER: &str = "constraint";

fn constraint(error: &ValidationError) -> Fault {
    let number = |words: &str, limit: &Value| ("out-of-range", format!("{words} {limit}"), None);
    let size = |whole: &str, bound: &str, limit: &u64, part: &str| {
        let length = match error.instance().as_ref() {
            Value::String(text) => text.chars().count(),
            Value::Array(items) => items.len(),
            other => other.as_object().map_or(0, |object| object.len()),
        };
        let expected = format!("{whole} of {bound} {}", count(*limit, part));
        ("wrong-length", expected, Some(count(length as u64, part)))
    };
    let other = |expected: String| (OTHER, expected, None);
    let (code, expected, found) = match error.kind() {
        Kind::Minimum { limit } => number("at least", limit),
        Kind::Maximum { limit } => number("at most", limit),
        Kind::ExclusiveMinimum { limit } => number("more than", limit),
        Kind::ExclusiveMaximum { limit } => number("less than", limit),
        Kind::MultipleOf { multiple_of } => number("a multiple of", multiple_of),
        Kind::MinLength { limit } => size("a string", "at least", limit, "character"),
        Kind::MaxLength { limit } => size("a string", "at most", limit, "character"),
        Kind::MinItems { limit } => size("an array", "at least", limit, "item"),
        Kind::MaxItems { limit } => size("an array", "at most", limit, "item"),
        Kind::MinProperties { limit } => size("an object", "at least", limit, "member"),
        Kind::MaxProperties { limit } => size("an object", "at most", limit, "member"),
        Kind::Pattern { pattern } => {
            ("wrong-pattern", format!("a string that matches {}", quoted(pattern)), None)
        }
        Kind::BacktrackLimitExceeded { .. } => {
            ("wrong-pattern", "a string that can be matched to its pattern in time".into(), None)
        }
        Kind::UniqueItems => other("an array whose items all differ".into()),
        Kind::Contains => other("an array with an item that fits its `contains`".into()),
        Kind::MinContains { limit } => other(format!("at least {limit} of what `contains` asks")),
        Kind::MaxContains { limit } => other(format!("at most {limit} of what `contains` asks")),
        Kind::AdditionalItems { .. } | Kind::UnevaluatedItems { .. } => {
            other("only the items that the schema describes".into())
        }
        Kind::Not { schema } => {
            other(format!("a value that does not fit {}", shown(&from_serde(schema))))
        }
        kind => other(format!("a value that meets `{}`", kind.keyword())),
    };
    Fault::Breaks { code, expected, found }
}

/// Keeps one finding about the kind of each value: its permitted values say more than its type.
pub(super) fn condense(mut findings: Vec<Finding>) -> Vec<Finding> {
    let rank = |finding: &Finding| match &finding.fault {
        Fault::TypeOrEnum(choices) => u8::from(choices.values.is_empty()),
        _ => 2,
    };
    findings.sort_by(|a, b| (&a.pointer, rank(a)).cmp(&(&b.pointer, rank(b))));
    findings.dedup_by(|later, first| {
        let is_settled = matches!(first.fault, Fault::TypeOrEnum(_));
        later.pointer == first.pointer && (is_settled && later.fault != Fault::Forbidden)
    });
    findings
}

fn from_serde(value: &Value) -> Json {
    parse(value.to_string().as_bytes()).unwrap_or_default()
}
