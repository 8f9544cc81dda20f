//! A shape's constraints and annotations: as keywords where the grammar has them, else as words.

use std::fmt::Write;

use toolvane_spec::json::{Json, Number, Object, Text};

use super::plan::{Detail, Form};
use super::shape::{Kind, Shape, is_plain_annotation};
use super::{pattern, python_pattern};
use crate::dialect::rules::{Enums, Grammar};
use crate::dialect::usage::value_size;
use crate::schema::{has_type, subschemas};

/// A value over this size is shown only at the highest level of detail.
const LARGE_VALUE_BYTES: usize = 120;

/// Beyond this, consumers that hold numbers as floats or 64-bit integers go wrong.
const LARGEST: f64 = 9e15;

#[derive(Default)]
pub(super) struct Constraints {
    /// Keywords that stand beside the type.
    pub constraints: Object,
    /// Keywords that stand outermost.
    pub annotations: Object,
    /// The rest, as `keyword: value` pairs.
    pub words: String,
    /// A keyword whose value refers to other schemas, and so cannot be quoted.
    pub unsaid: Option<Text>,
}

impl Constraints {
    /// `form` is how the value is encoded, and `open` whether its list of values is shown.
    pub fn of(
        shape: &Shape,
        form: Form,
        open: bool,
        grammar: &Grammar,
        detail: Detail,
    ) -> Constraints {
        let mut constraints = Constraints::default();
        let shown = matches!(form, Form::Shown | Form::Free);
        let own = shape.keywords.iter().filter(|(key, _)| !shape.remarks.contains(key));
        for (keyword, value) in own.chain(&shape.remarks) {
            if keyword == "enum" && !open {
                continue;
            }
            let Some(needed) = detail_of(keyword, value, shape) else { continue };
            let is_kept = shown && is_kept(keyword, value, shape, grammar);
            if is_kept && (keyword == "enum" || needed <= detail) {
                let into = if is_plain_annotation(keyword) {
                    &mut constraints.annotations
                } else {
                    &mut constraints.constraints
                };
                into.insert(keyword.clone(), value.clone());
                continue;
            }
            if needed > detail || detail == Detail::Bare || keyword == "title" {
                continue;
            }
            if has_reference(keyword, value) {
                constraints.unsaid = Some(keyword.clone());
            } else {
                let gap = if constraints.words.is_empty() { "" } else { ", " };
                _ = write!(constraints.words, "{gap}{keyword}: {value}");
            }
        }
        if grammar.draft_4 {
            constraints.rewrite_as_draft_4();
        }
        constraints
    }

    fn rewrite_as_draft_4(&mut self) {
        for (flag, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
            if let Some(value) = self.constraints.get_mut(flag) {
                let value = std::mem::replace(value, true.into());
                self.constraints.insert(bound, value);
            }
        }
        if let Some(Json::Array(examples)) = self.annotations.remove("examples") {
            self.annotations.extend(examples.into_iter().take(1).map(|it| ("example".into(), it)));
        }
    }
}

/// The lowest detail at which a keyword is shown. `None` if it is structural or has no effect.
pub(super) fn detail_of(keyword: &str, value: &Json, shape: &Shape) -> Option<Detail> {
    let is = |types: &[&str]| shape.type_name().is_none_or(|name| types.contains(&name));
    let applies = match keyword {
        "type"
        | "properties"
        | "required"
        | "additionalProperties"
        | "unevaluatedProperties"
        | "items"
        | "description"
        | "readOnly"
        | "writeOnly" => false,
        "examples" | "title" => return Some(Detail::Examples),
        "deprecated" | "uniqueItems" if *value == Json::Bool(false) => false,
        "pattern" | "minLength" | "maxLength" => is(&["string"]),
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => {
            is(&["number", "integer"])
        }
        "minItems" | "maxItems" | "uniqueItems" | "prefixItems" | "contains" => is(&["array"]),
        "format" => is(&["string", "number", "integer"]),
        _ => true,
    };
    applies.then(|| if value_size(value) > LARGE_VALUE_BYTES { Detail::Full } else { Detail::Bare })
}

fn is_kept(keyword: &str, value: &Json, shape: &Shape, grammar: &Grammar) -> bool {
    let keywords = &shape.keywords;
    let is_scalar = matches!(shape.kind, Kind::Scalar(_));
    match (keyword, value) {
        ("enum", Json::Array(values)) => {
            let is_listable = |value: &Json| match (grammar.enums, value) {
                (Enums::Tokens, Json::String(text)) => !text.contains(['"', '\n', '\r']),
                (Enums::Strings, Json::String(text)) => !text.is_empty(),
                (rule, _) => rule != Enums::Strings,
            };
            let name = shape.type_name().unwrap_or_default();
            is_scalar
                && !values.is_empty()
                && values.iter().all(|it| has_type(it, name) && is_listable(it))
        }
        _ if !grammar.knows(keyword) => false,
        _ if grammar.bare_unions && matches!(shape.kind, Kind::Union(_)) => false,
        ("pattern", Json::String(pattern)) if refuses_pattern(grammar, pattern) => false,
        // These speak of subschemas, which have been rearranged.
        _ if is_structural(keyword) => false,
        _ if grammar.keywords.is_none() || grammar.draft_4 && is_plain_annotation(keyword) => true,
        ("default", _) => shape.type_name().is_some_and(|name| is_scalar && has_type(value, name)),
        // Beside a list of values a constraint adds nothing, and a decoder refuses a contradiction.
        _ if keywords.contains("enum") => false,
        ("format", Json::String(format)) => grammar.formats.is_none_or(|known| {
            let is_numeric = matches!(&**format, "int32" | "int64" | "float" | "double");
            known.contains(&&**format) && is_numeric != (shape.type_name() == Some("string"))
        }),
        ("pattern", Json::String(pattern)) => {
            let has_format =
                keywords.get("format").is_some_and(|it| is_kept("format", it, shape, grammar));
            grammar.draft_4 || !has_format && pattern::is_portable(pattern)
        }
        ("multipleOf", Json::Number(step)) => step.is_integer() && is_safe_number(step),
        (_, Json::Number(bound)) => is_safe_number(bound) && has_valid_range(keywords),
        _ => true,
    }
}

pub(super) fn refuses_pattern(grammar: &Grammar, pattern: &str) -> bool {
    grammar.python_patterns && !python_pattern::compiles(pattern)
}

fn is_structural(keyword: &str) -> bool {
    crate::schema::holds_schemas(keyword)
        || matches!(keyword, "minContains" | "maxContains" | "dependentRequired")
}

fn is_safe_number(number: &Number) -> bool {
    number.to_f64().abs() < LARGEST
}

fn has_valid_range(keywords: &Object) -> bool {
    let bound = |names: [&str; 2]| names.iter().find_map(|name| keywords.get(name)?.as_number());
    let is_strict = keywords.contains("exclusiveMinimum") || keywords.contains("exclusiveMaximum");
    let ranges = [
        (["exclusiveMinimum", "minimum"], ["exclusiveMaximum", "maximum"]),
        (["minItems", "minLength"], ["maxItems", "maxLength"]),
    ];
    ranges.into_iter().all(|(low, high)| {
        bound(low)
            .zip(bound(high))
            .is_none_or(|(low, high)| low < high || low == high && !is_strict)
    })
}

fn has_reference(keyword: &Text, value: &Json) -> bool {
    fn refers(schema: &Object) -> bool {
        let mut found = schema.contains("$ref");
        subschemas(schema, |below| found = found || below.as_object().is_some_and(refers));
        found
    }
    crate::schema::holds_schemas(keyword)
        && refers(&Object::from_iter([(keyword.clone(), value.clone())]))
}
