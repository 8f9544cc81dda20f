//! An input schema as the `jsonschema` crate compiles it.
//!
//! The crate explains a union by the errors of all its branches, to any depth, which takes
//! exponential time on recursive unions. So each union is compiled to give one error that holds
//! its number, and each branch becomes an entry point that can be asked on its own.

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{Draft, PatternCache, PatternOptions, ValidationOptions, Validator};
use serde_json::{Map, Value, json};
use toolvane_spec::json::{Json, Object};

use super::finding::{self, Fault, Finding};
use crate::Error;
use crate::schema::{Holds, holds, local_target};

/// Names of schemas under `$defs`.
pub(super) type Names = foldhash::HashSet<toolvane_spec::json::Text>;

/// The backtracking limit for one match. Only lookaround and backreferences backtrack.
const BACKTRACK_LIMIT: usize = 100_000;

/// The entry point of the whole schema.
pub(super) const ROOT: usize = 0;

pub(super) struct Compiled {
    /// Takes `{"N": value}`, and checks the value against entry point N.
    validator: Validator,
    pub unions: Vec<Union>,
    /// The named schemas in it. A reference to any other accepts everything.
    pub names: Names,
}

pub(super) struct Union {
    /// Each one's entry point and schema.
    pub branches: Vec<(usize, Json)>,
    pub discriminator: Option<Object>,
}

impl Compiled {
    pub fn new(root: &Json, definitions: &Object, names: Names) -> Result<Self, Error> {
        let (entries, unions) = (vec![Value::Null], Vec::new());
        let mut lowering = Lowering { names: &names, options: options(), entries, unions };
        lowering.entries[ROOT] = lowering.schema(root);
        let named = definitions.iter().filter(|(name, _)| names.contains(name));
        let named: Map<_, _> = named.map(|(name, it)| (name.into(), lowering.schema(it))).collect();
        let Lowering { options, entries, unions, .. } = lowering;
        let entries = entries.into_iter().enumerate().map(|(at, entry)| (at.to_string(), entry));
        let schema = members([("properties", Map::from_iter(entries)), ("$defs", named)]);
        let validator = options.build(&schema).map_err(|error| Error::Schema(error.to_string()))?;
        Ok(Self { validator, unions, names })
    }

    /// What is wrong with `value`, which stands at `pointer`, by the schema at `entry`.
    pub fn findings(&self, entry: usize, value: &Json, pointer: &str) -> Vec<Finding> {
        let key = entry.to_string();
        let instance = members([(key.as_str(), to_serde(value))]);
        let mut findings = Vec::new();
        for error in self.validator.iter_errors(&instance) {
            let below = error.instance_path().as_str().get(1 + key.len()..).unwrap_or_default();
            let pointer = [pointer, below].concat();
            match error.kind() {
                Kind::Not { schema: Value::Object(mark) } if mark.contains_key("title") => {
                    let number = mark["title"].as_str().and_then(|number| number.parse().ok());
                    findings.extend(number.map(|n| Finding { pointer, fault: Fault::Union(n) }));
                }
                _ => finding::translate(&error, pointer, &mut findings),
            }
        }
        finding::condense(findings)
    }
}

/// Whether `pattern` matches `text`, unless it cannot be compiled.
pub(super) fn matches(pattern: &str, text: &str) -> Option<bool> {
    Some(options().build(&json!({"pattern": pattern})).ok()?.is_valid(&text.into()))
}

fn options() -> ValidationOptions<'static> {
    jsonschema::options()
        .with_draft(Draft::Draft202012)
        .offline()
        .with_pattern_options(PatternOptions::fancy_regex().backtrack_limit(BACKTRACK_LIMIT))
        .with_pattern_cache(PatternCache::new())
}

struct Lowering<'a> {
    names: &'a Names,
    options: ValidationOptions<'static>,
    entries: Vec<Value>,
    unions: Vec<Union>,
}

impl Lowering<'_> {
    /// Leaves out annotations, so a `title` in the result is always a union's number.
    fn schema(&mut self, schema: &Json) -> Value {
        let schema = match schema {
            Json::Object(schema) => schema,
            // Unlike `false`, this gives an error for each member, at that member.
            Json::Bool(false) => return json!({"not": {}}),
            _ => return json!({}),
        };
        let patterns = schema.object("patternProperties").into_iter().flat_map(Object::keys);
        let keys_compile = patterns.into_iter().all(|pattern| self.compiles(pattern));
        let (mut lowered, mut demands) = (Map::new(), Vec::new());
        for (keyword, value) in schema {
            let value = match (keyword.as_str(), holds(keyword), value) {
                ("$defs" | "contentSchema", ..) => continue,
                ("pattern", _, Json::String(pattern)) if !self.compiles(pattern) => continue,
                ("patternProperties" | "additionalProperties" | "unevaluatedProperties", ..)
                    if !keys_compile =>
                {
                    continue;
                }
                ("$ref", ..)
                    if local_target(schema).is_some_and(|to| self.names.contains(&*to)) =>
                {
                    to_serde(value)
                }
                ("oneOf" | "anyOf", _, Json::Array(branches)) => {
                    demands.push(self.union(keyword, branches, schema.object("discriminator")));
                    continue;
                }
                ("allOf", _, Json::Array(members)) => {
                    demands.extend(members.iter().map(|member| self.schema(member)));
                    continue;
                }
                (_, Some(Holds::NamedSchemas), Json::Object(named)) => {
                    named.iter().map(|(name, it)| (name.as_str(), self.schema(it))).collect()
                }
                (_, Some(Holds::Schemas), Json::Array(list)) => {
                    list.iter().map(|it| self.schema(it)).collect()
                }
                (_, Some(Holds::Schemas), one) => self.schema(one),
                (_, Some(Holds::Assertion), _) => to_serde(value),
                _ => continue,
            };
            lowered.insert(keyword.into(), value);
        }
        if !demands.is_empty() {
            lowered.insert("allOf".into(), demands.into());
        }
        lowered.into()
    }

    /// An `if` keeps the annotations that `unevaluatedProperties` needs, and gives no errors.
    fn union(&mut self, keyword: &str, branches: &[Json], discriminator: Option<&Object>) -> Value {
        let mut enter = |branch: &Json| {
            let lowered = self.schema(branch);
            self.entries.push(lowered);
            (self.entries.len() - 1, branch.clone())
        };
        let branches: Vec<_> = branches.iter().map(&mut enter).collect();
        let links = branches.iter().map(|(at, _)| json!({"$ref": format!("#/properties/{at}")}));
        let test = members([(keyword, links.collect::<Value>())]);
        let mark = json!({"not": {"title": self.unions.len().to_string()}});
        self.unions.push(Union { branches, discriminator: discriminator.cloned() });
        members([("if", test), ("else", mark)])
    }

    fn compiles(&self, pattern: &str) -> bool {
        self.options.build(&json!({"pattern": pattern})).is_ok()
    }
}

/// An object that takes its values as they are, where `json!` would copy them.
fn members<const N: usize>(members: [(&str, impl Into<Value>); N]) -> Value {
    members.into_iter().collect()
}

/// Numbers keep all their digits.
fn to_serde(value: &Json) -> Value {
    match value {
        Json::Null => Value::Null,
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => number.as_str().parse().map_or(Value::Null, Value::Number),
        Json::String(text) => text.as_str().into(),
        Json::Array(items) => items.iter().map(to_serde).collect(),
        Json::Object(object) => object.iter().map(|(k, it)| (k.as_str(), to_serde(it))).collect(),
    }
}
