//! All the schemas that may apply to one value, through any reference, branch or condition.
//!
//! This errs towards too many. It finds the names that are listed for an object, and the named
//! schemas that a value reaches, which are the only ones that need to be compiled.

use foldhash::HashMap;
use toolvane_spec::json::{Json, Object, Text};
use toolvane_spec::pointer;
use toolvane_spec::suggest;

use super::compile::Names;
use super::finding::{Choices, Fault, Finding};
use super::{Checker, compile};
use crate::Error;
use crate::schema::{LEFT_OUT, local_target, target, union};

/// How many schemas may apply one another on the way to a value. Each is a level of recursion.
const MAX_LEVELS: usize = 4096;
/// How many pairs of names one check compares, in search of misspellings.
const MAX_COMPARISONS: usize = 200_000;

#[derive(Clone, Default)]
pub(super) struct Shape {
    schemas: Vec<Object>,
    /// How far the furthest of them is from those that it was made of.
    levels: usize,
}

/// Finds shapes, and remembers what that took.
pub(super) struct Shapes<'a> {
    pub checker: &'a Checker,
    /// The schemas under `$defs` that some shape holds.
    pub reached: Names,
    /// Subtypes and what they refer to, as they are stored.
    loaded: HashMap<Text, Option<Json>>,
    failure: Option<Error>,
    comparisons_left: usize,
}

impl Shape {
    /// Whether `name` is a property or is required, or was a property until it was left out.
    pub fn lists(&self, name: &str) -> bool {
        self.is_left_out(name)
            || self.schemas.iter().any(|schema| {
                schema.object("properties").is_some_and(|named| named.contains(name))
                    || schema.items("required").iter().any(|it| it.as_str() == Some(name))
            })
    }

    pub fn is_left_out(&self, name: &str) -> bool {
        self.schemas
            .iter()
            .any(|schema| schema.object(LEFT_OUT).is_some_and(|out| out.contains(name)))
    }

    /// The names that may be given, some of them more than once.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.schemas.iter().flat_map(|schema| {
            let properties = schema.object("properties").into_iter().flat_map(Object::keys);
            properties
                .map(Text::as_str)
                .chain(schema.items("required").iter().filter_map(Json::as_str))
        })
    }

    /// The names that the outermost schema requires, which hold for all its branches.
    pub fn required(&self) -> Vec<&str> {
        let outermost = self.schemas.iter().find(|schema| !schema.contains("$ref"));
        outermost.into_iter().flat_map(|it| it.items("required")).filter_map(Json::as_str).collect()
    }

    /// The types and values that the schemas state.
    pub fn choices(&self) -> Choices {
        let stated = |schema: &Object| {
            let values =
                Vec::from_iter(schema.items("enum").iter().chain(schema.get("const")).cloned());
            let types = schema.string("type").filter(|_| values.is_empty()).map(Text::from);
            Choices { types: types.into_iter().collect(), values }
        };
        let all = Vec::from_iter(self.schemas.iter().map(stated));
        Choices::union(&Vec::from_iter(&all))
    }

    fn has_pattern_for(&self, name: &str) -> bool {
        let mut patterns =
            self.schemas.iter().filter_map(|it| it.object("patternProperties")).flatten();
        patterns.any(|(pattern, _)| compile::matches(pattern, name) != Some(false))
    }

    fn under<'a>(&'a self, keywords: &'a [&str]) -> impl Iterator<Item = &'a Json> {
        self.schemas
            .iter()
            .flat_map(|schema| keywords.iter().filter_map(|keyword| schema.get(keyword)))
    }
}

impl<'a> Shapes<'a> {
    pub fn new(checker: &'a Checker) -> Self {
        let (reached, loaded, failure, comparisons_left) = Default::default();
        Self { checker, reached, loaded, failure, comparisons_left }
    }

    /// Walks `arguments` beside their schema, and returns the members whose names are near misses.
    pub fn find_typos(&mut self, arguments: &Json) -> Result<Vec<Finding>, Error> {
        self.comparisons_left = MAX_COMPARISONS;
        let (shape, mut findings) = (self.of([&self.checker.root]), Vec::new());
        self.visit(&shape, arguments, 0, &mut String::new(), &mut findings);
        self.failure.take().map_or(Ok(findings), Err)
    }

    /// The shape of the place that `at` names in `arguments`, which may lack its last step.
    pub fn at(&mut self, at: &str, arguments: &Json) -> Shape {
        let checker = self.checker;
        let (mut shape, mut value) = (self.of([&checker.root]), Some(arguments));
        for step in pointer::steps(at) {
            (shape, value) = match (value, step.parse()) {
                (Some(Json::Array(items)), Ok(at)) => (self.item(&shape, at), items.get(at)),
                _ => (self.member(&shape, &step), value.and_then(|value| value.get(&step))),
            };
        }
        shape
    }

    pub fn of<'s>(&mut self, schemas: impl IntoIterator<Item = &'s Json>) -> Shape {
        let mut pending: Vec<Object> =
            schemas.into_iter().filter_map(Json::as_object).cloned().collect();
        let mut followed = Names::default();
        let (mut next, mut levels, mut level_end) = (0, 0, 0);
        while let Some(schema) = pending.get(next).cloned() {
            if next == level_end {
                (levels, level_end) = (levels + 1, pending.len());
            }
            next += 1;
            for (keyword, value) in &schema {
                let mut add = |schema: &Json| pending.extend(schema.as_object().cloned());
                match (keyword.as_str(), value) {
                    ("$ref", Json::String(link)) if followed.insert(link.clone()) => {
                        self.follow(&schema).iter().for_each(add);
                    }
                    ("allOf" | "anyOf" | "oneOf", Json::Array(list)) => list.iter().for_each(add),
                    ("dependentSchemas", Json::Object(named)) => named.values().for_each(add),
                    ("if" | "then" | "else" | "not", _) => add(value),
                    _ => {}
                }
            }
        }
        Shape { schemas: pending, levels }
    }

    pub fn member(&mut self, shape: &Shape, name: &str) -> Shape {
        self.of(shape.schemas.iter().flat_map(|schema| {
            let listed = schema.object("properties").and_then(|named| named.get(name));
            let others = ["additionalProperties", "unevaluatedProperties"]
                .map(|keyword| schema.get(keyword).filter(|_| listed.is_none()));
            let patterned = schema.object("patternProperties").into_iter().flat_map(Object::values);
            listed.into_iter().chain(others.into_iter().flatten()).chain(patterned)
        }))
    }

    fn item(&mut self, shape: &Shape, at: usize) -> Shape {
        let placed = shape.schemas.iter().filter_map(|schema| schema.items("prefixItems").get(at));
        self.of(placed.chain(shape.under(&["items", "contains", "unevaluatedItems"])))
    }

    fn visit(
        &mut self,
        shape: &Shape,
        value: &Json,
        above: usize,
        at: &mut String,
        out: &mut Vec<Finding>,
    ) {
        let (length, levels) = (at.len(), above + shape.levels);
        match value {
            _ if levels > MAX_LEVELS => {
                self.failure.get_or_insert(Error::Limit(format!(
                    "the arguments cannot be checked: more than {MAX_LEVELS} schemas apply one another"
                )));
            }
            _ if shape.schemas.is_empty() => {}
            Json::Array(items) => {
                let placed = shape.schemas.iter().map(|it| it.items("prefixItems").len()).max();
                let mut below = Shape::default();
                for (position, item) in items.iter().enumerate() {
                    if Some(position) <= placed {
                        below = self.item(shape, position);
                    }
                    pointer::push(at, &position.to_string());
                    self.visit(&below, item, levels, at, out);
                    at.truncate(length);
                }
            }
            Json::Object(members) => {
                self.of(shape.under(&["propertyNames"]));
                let mut family = None;
                for (name, member) in members {
                    pointer::push(at, name);
                    let shape = match shape.lists(name) {
                        true => shape,
                        false => &*family.get_or_insert_with(|| self.with_subtypes(shape)),
                    };
                    if !shape.lists(name)
                        && let Some(meant) = self.near_miss(name, shape)
                        && !shape.has_pattern_for(name)
                    {
                        out.push(Finding {
                            pointer: at.clone(),
                            fault: Fault::Misspelt(meant.into()),
                        });
                    }
                    let below = self.member(shape, name);
                    self.visit(&below, member, levels, at, out);
                    at.truncate(length);
                }
            }
            _ => {}
        }
    }

    fn near_miss<'s>(&mut self, name: &str, shape: &'s Shape) -> Option<&'s str> {
        let left = self.comparisons_left;
        suggest::typo_of(name, shape.names().take(left).inspect(|_| self.comparisons_left -= 1))
    }

    fn with_subtypes(&mut self, shape: &Shape) -> Shape {
        let discriminators = shape.under(&["discriminator"]).filter_map(Json::as_object);
        let names = discriminators.flat_map(union::subtypes);
        let subtypes: Vec<_> = names.filter_map(|(_, name)| self.load(name)).collect();
        Shape { schemas: [shape.schemas.clone(), self.of(&subtypes).schemas].concat(), ..*shape }
    }

    fn follow(&mut self, reference: &Object) -> Option<Json> {
        let Some(name) = local_target(reference) else { return self.load(target(reference)?) };
        self.reached.insert((*name).into());
        self.checker.definitions.get(&name).cloned()
    }

    fn load(&mut self, name: &str) -> Option<Json> {
        let load = || {
            self.checker.schemas.get(name).unwrap_or_else(|error| {
                self.failure.get_or_insert(error);
                None
            })
        };
        self.loaded.entry(name.into()).or_insert_with(load).clone()
    }
}
