//! Whether a `default` is a value that its own schema accepts.
//!
//! Only a certain fault is reported. A keyword that is not checked here accepts everything.

use foldhash::HashMap;
use regex::Regex;

use super::sources::Sources;
use super::{Checker, Fault, Problem, wording};
use crate::json::{Json, Number, Object, Text};
use crate::keyword::Types;
use crate::walk::Path;
use crate::{Version, pointer};

/// How many schemas one default is held against, and how deeply they may nest.
const MAX_STEPS: usize = 1024;
const MAX_DEPTH: usize = 32;

/// Each pattern that was needed, unless it cannot be compiled.
pub(super) type Patterns = HashMap<Text, Option<Regex>>;

impl Checker<'_> {
    pub(super) fn default(&mut self, object: &Object, at: &Path) {
        let Some(default) = object.get("default") else { return };
        let mut check = DefaultCheck {
            version: self.version,
            sources: &mut self.sources,
            patterns: &mut self.patterns,
            steps_left: MAX_STEPS,
        };
        let Err(fault) = check.object(object, default, Scope { file: self.file, at, depth: 0 })
        else {
            return;
        };
        let expected = match fault.pointer.as_str() {
            "" => format!("a default {}", fault.expected),
            below => format!("a default with a value at {below} {}", fault.expected),
        };
        let names = object.items("enum").iter().filter_map(Json::as_str);
        let nearest = default.as_str().and_then(|name| self.suggester.nearest(name, names));
        let found = wording::value(&fault.found);
        let problem = Problem::mismatch(Fault::InvalidDefault, &expected, found);
        self.report(&Path::Key(at, "default"), problem.suggesting(nearest));
    }
}

/// The first part of a default that is refused.
struct Refusal {
    pointer: String,
    /// Completes "a default ...".
    expected: String,
    found: Json,
}

impl Refusal {
    fn below(self, step: &str) -> Self {
        Self { pointer: pointer::join([step]) + &self.pointer, ..self }
    }
}

type Verdict = Result<(), Refusal>;

fn demand(holds: bool, value: &Json, expected: impl FnOnce() -> String) -> Verdict {
    let refusal = || Refusal { pointer: String::new(), expected: expected(), found: value.clone() };
    if holds { Ok(()) } else { Err(refusal()) }
}

/// Where a schema's references are resolved from.
#[derive(Clone, Copy)]
struct Scope<'a> {
    file: usize,
    at: &'a Path<'a>,
    depth: usize,
}

struct DefaultCheck<'c, 'a> {
    version: Version,
    sources: &'c mut Sources<'a>,
    patterns: &'c mut Patterns,
    steps_left: usize,
}

impl DefaultCheck<'_, '_> {
    fn schema(&mut self, schema: &Json, value: &Json, scope: Scope) -> Verdict {
        match schema {
            Json::Object(schema) if self.steps_left > 0 && scope.depth < MAX_DEPTH => {
                self.steps_left -= 1;
                self.object(schema, value, Scope { depth: scope.depth + 1, ..scope })
            }
            _ => demand(*schema != Json::Bool(false), value, || "that the schema allows".into()),
        }
    }

    fn object(&mut self, schema: &Object, value: &Json, scope: Scope) -> Verdict {
        if *value == Json::Null && (schema.flag("nullable") || schema.flag("x-nullable")) {
            return Ok(());
        }
        if let Some(Json::String(reference)) = schema.get("$ref") {
            if let Ok(target) = self.sources.resolve(scope.file, scope.at, reference) {
                let scope = Scope { file: target.file, at: &target.path(), ..scope };
                self.schema(&target.value, value, scope)?;
            }
            if self.version < Version::V3_1 {
                return Ok(());
            }
        }
        if let Some(named) = schema.get("type") {
            let fits = Types::declared(schema).meets(Types::of(value));
            demand(fits, value, || format!("of the type {named}"))?;
        }
        let choices = schema.items("enum");
        demand(choices.is_empty() || choices.contains(value), value, || {
            "that is in \"enum\"".into()
        })?;
        demand(schema.get("const").is_none_or(|it| it == value), value, || {
            "that equals \"const\"".into()
        })?;
        bounds(schema, value)?;
        match value {
            Json::String(text) => self.pattern(schema, text, value)?,
            Json::Array(items) => self.items(schema, items, scope)?,
            Json::Object(members) => self.members(schema, members, value, scope)?,
            _ => {}
        }
        schema.items("allOf").iter().try_for_each(|member| self.schema(member, value, scope))?;
        for union in ["oneOf", "anyOf"] {
            let branches = schema.items(union);
            let fits = branches.is_empty()
                || branches.iter().any(|branch| self.schema(branch, value, scope).is_ok());
            demand(fits, value, || format!("that fits a branch of {union:?}"))?;
        }
        Ok(())
    }

    fn pattern(&mut self, schema: &Object, text: &str, value: &Json) -> Verdict {
        let Some(Json::String(pattern)) = schema.get("pattern") else { return Ok(()) };
        let compile = || Regex::new(&jsonschema_regex::to_rust_regex(pattern).ok()?).ok();
        let regex = self.patterns.entry(pattern.clone()).or_insert_with(compile);
        demand(regex.as_ref().is_none_or(|regex| regex.is_match(text)), value, || {
            format!("that matches the pattern {}", wording::quote(pattern))
        })
    }

    fn items(&mut self, schema: &Object, items: &[Json], scope: Scope) -> Verdict {
        items.iter().enumerate().try_for_each(|(index, item)| {
            let listed =
                schema.items("prefixItems").get(index).or(schema.items("items").get(index));
            let Some(own) = listed.or(schema.get("items")) else { return Ok(()) };
            self.schema(own, item, scope).map_err(|fault| fault.below(&index.to_string()))
        })
    }

    fn members(&mut self, schema: &Object, given: &Object, value: &Json, scope: Scope) -> Verdict {
        for name in schema.items("required").iter().filter_map(Json::as_str) {
            demand(given.contains(name), value, || format!("that has {}", wording::quote(name)))?;
        }
        let others = schema.get("additionalProperties");
        let others = others.filter(|_| !schema.contains("patternProperties"));
        given.iter().try_for_each(|(name, member)| {
            let listed = schema.object("properties").and_then(|all| all.get(name));
            let Some(own) = listed.or(others) else { return Ok(()) };
            self.schema(own, member, scope).map_err(|fault| fault.below(name))
        })
    }
}

/// The limits on a number, or on the length of anything else.
fn bounds(schema: &Object, value: &Json) -> Verdict {
    let (size, least, most) = match value {
        Json::Number(number) => (number.clone(), "minimum", "maximum"),
        Json::String(text) => (Number::from(text.chars().count()), "minLength", "maxLength"),
        Json::Array(items) => (Number::from(items.len()), "minItems", "maxItems"),
        Json::Object(members) => (Number::from(members.len()), "minProperties", "maxProperties"),
        _ => return Ok(()),
    };
    let is_number = value.as_number().is_some();
    let sides = [
        (least, "exclusiveMinimum", std::cmp::Ordering::Greater),
        (most, "exclusiveMaximum", std::cmp::Ordering::Less),
    ];
    for (inclusive, exclusive, inside) in sides {
        let may_equal = !(is_number && schema.flag(exclusive));
        let limits = [(inclusive, may_equal)].into_iter();
        for (keyword, may_equal) in limits.chain(is_number.then_some((exclusive, false))) {
            let Some(Json::Number(limit)) = schema.get(keyword) else { continue };
            let order = size.cmp(limit);
            demand(order == inside || may_equal && order.is_eq(), value, || {
                format!("within the {keyword:?} of {}", limit.as_str())
            })?;
        }
    }
    Ok(())
}
