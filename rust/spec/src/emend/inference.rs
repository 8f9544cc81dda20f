//! Static analysis of the values that a schema accepts.
//!
//! References are followed in the source, which is there for every target at any time.
//! Each answer is the same for a schema and its emended form, so a second run proves
//! nothing new. In doubt, or past the step limit, the answer is that anything may be accepted.

use super::context::Context;
use crate::grammar::Kind;
use crate::json::{Json, Object};
use crate::keyword::{self, Types};

/// How many schemas one query may visit.
const MAX_STEPS: usize = 200_000;
/// Steps beyond this many are charged to the document's budget, at `STEP_BYTES` each.
const FREE_STEPS: usize = 1000;
const STEP_BYTES: usize = 32;
/// How deeply references may nest in one query.
const DEPTH: usize = 32;

static NULL: Json = Json::Null;

/// A claim about accepted values, which carries over to intersections and unions of schemas.
trait Bound: Sized {
    fn anything() -> Self;
    fn nothing() -> Self;
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
}

/// A superset of the accepted values: all those of some types, and a few more.
pub(super) struct Values<'a> {
    whole: Types,
    listed: Vec<&'a Json>,
}

impl<'a> Values<'a> {
    fn declared(schema: &'a Object) -> Self {
        let only = |listed: &'a [Json]| Self { whole: Types::NONE, listed: Vec::from_iter(listed) };
        let lists = [
            schema.get("enum").and_then(Json::as_array),
            schema.get("const").map(std::slice::from_ref),
        ];
        let typed = Self { whole: Types::declared(schema), listed: Vec::new() };
        lists.into_iter().flatten().map(only).fold(typed, Self::and)
    }

    pub fn types(&self) -> Types {
        self.listed.iter().fold(self.whole, |types, value| types | Types::of(value))
    }

    /// The values in both.
    pub fn common(&self, other: &Self) -> Self {
        let is_listed = keyword::among(other.listed.iter().copied());
        let ours =
            self.listed.iter().filter(|it| other.whole.meets(Types::of(it)) || is_listed(it));
        let theirs = other.listed.iter().filter(|it| self.whole.meets(Types::of(it)));
        Self { whole: self.whole & other.whole, listed: ours.chain(theirs).copied().collect() }
    }
}

impl Bound for Values<'_> {
    fn anything() -> Self {
        Self { whole: Types::ALL, listed: Vec::new() }
    }

    fn nothing() -> Self {
        Self { whole: Types::NONE, listed: Vec::new() }
    }

    fn and(self, other: Self) -> Self {
        self.common(&other)
    }

    fn or(mut self, other: Self) -> Self {
        self.listed.extend(other.listed);
        Self { whole: self.whole | other.whole, ..self }
    }
}

/// Names that every accepted object has. It is `None` if no object is accepted.
struct Required<'a>(Option<Vec<&'a Json>>);

impl Bound for Required<'_> {
    fn anything() -> Self {
        Self(Some(Vec::new()))
    }

    fn nothing() -> Self {
        Self(None)
    }

    fn and(self, other: Self) -> Self {
        Self(self.0.zip(other.0).map(|(ours, theirs)| [ours, theirs].concat()))
    }

    fn or(self, other: Self) -> Self {
        Self(match (self.0, other.0) {
            (Some(mut ours), Some(theirs)) => {
                let is_theirs = keyword::among(theirs);
                ours.retain(|name| is_theirs(name));
                Some(ours)
            }
            (ours, theirs) => ours.or(theirs),
        })
    }
}

/// Answers queries about schemas, under one shared step limit.
pub(super) struct Inference<'a> {
    context: &'a Context,
    inside: Vec<usize>,
    steps_left: usize,
}

impl<'a> Inference<'a> {
    pub fn new(context: &'a Context) -> Self {
        let steps_left = if context.check_limits().is_ok() { MAX_STEPS } else { 0 };
        Self { context, inside: Vec::new(), steps_left }
    }

    pub fn values(&mut self, schema: &'a Json) -> Values<'a> {
        let null = || Values { whole: Types::NONE, listed: vec![&NULL] };
        self.bound(schema, &|_, schema| Values::declared(schema), &null)
    }

    /// The names that every object accepted by `schema` has.
    pub fn required(&mut self, schema: &'a Json) -> Vec<&'a Json> {
        let own = |_: &mut Self, schema: &'a Object| {
            let takes_objects = Types::declared(schema).meets(Types::OBJECT);
            Required(takes_objects.then(|| schema.items("required").iter().collect()))
        };
        self.bound(schema, &own, &Required::nothing).0.unwrap_or_default()
    }

    /// What the member called `name` can hold in an object that `schema` accepts.
    pub fn member(&mut self, schema: &'a Json, name: &str) -> Values<'a> {
        let own = |this: &mut Self, schema: &'a Object| {
            if !Types::declared(schema).meets(Types::OBJECT) {
                return Values::nothing();
            }
            let named = schema.object("properties").and_then(|properties| properties.get(name));
            let rest = schema
                .get("additionalProperties")
                .filter(|_| !schema.contains("patternProperties"));
            // The member is another value, so meeting the same schemas again is no cycle.
            let outer = std::mem::take(&mut this.inside);
            let values = named.or(rest).map_or_else(Values::anything, |member| this.values(member));
            this.inside = outer;
            values
        };
        self.bound(schema, &own, &Values::nothing)
    }

    /// Combines `own`, the claim that one schema's plain keywords make, over all that apply.
    fn bound<B: Bound>(
        &mut self,
        schema: &'a Json,
        own: &impl Fn(&mut Self, &'a Object) -> B,
        null: &impl Fn() -> B,
    ) -> B {
        let schema = match schema {
            Json::Bool(false) => return B::nothing(),
            Json::Object(schema) if self.spend() => schema,
            _ => return B::anything(),
        };
        let referred = self.follow(schema, |this, target| this.bound(target, own, null));
        let bound = match referred {
            Some(bound) if self.context.predates_2019 => bound.unwrap_or_else(B::anything),
            _ => {
                let mut bound = referred.flatten().into_iter().fold(own(self, schema), B::and);
                for member in schema.items("allOf") {
                    bound = bound.and(self.bound(member, own, null));
                }
                for union in ["anyOf", "oneOf"] {
                    let branches = schema.items(union).iter().map(|it| self.bound(it, own, null));
                    bound = branches.reduce(B::or).into_iter().fold(bound, B::and);
                }
                bound
            }
        };
        if self.context.is_nullable(schema) { bound.or(null()) } else { bound }
    }

    /// Exactly whether `schema` accepts null, unless it meets a cycle or the step limit.
    pub fn accepts_null(&mut self, schema: &'a Json) -> Option<bool> {
        let Json::Object(schema) = schema else { return Some(schema.as_bool().unwrap_or(true)) };
        if self.context.is_nullable(schema) {
            return Some(true);
        }
        self.spend().then_some(())?;
        match self.follow(schema, Self::accepts_null) {
            Some(referred) if self.context.predates_2019 => return referred?,
            Some(referred) if !referred?? => return Some(false),
            _ => {}
        }
        if !Values::declared(schema).types().meets(Types::NULL) {
            return Some(false);
        }
        for (keyword, value) in schema {
            let mut count = |list: &'a [Json]| {
                list.iter().map(|it| self.accepts_null(it).map(usize::from)).sum::<Option<usize>>()
            };
            let passes = match (&**keyword, value) {
                ("allOf", Json::Array(members)) => count(members)? == members.len(),
                ("anyOf", Json::Array(branches)) => count(branches)? > 0,
                ("oneOf", Json::Array(branches)) => count(branches)? == 1,
                ("not", _) => !self.accepts_null(value)?,
                ("if", _) => {
                    let branch = if self.accepts_null(value)? { "then" } else { "else" };
                    schema.get(branch).map_or(Some(true), |branch| self.accepts_null(branch))?
                }
                _ => true,
            };
            if !passes {
                return Some(false);
            }
        }
        Some(true)
    }

    /// Asks about the target of the schema's `$ref`, if it has one. A cycle gives no answer.
    fn follow<T>(
        &mut self,
        schema: &Object,
        ask: impl FnOnce(&mut Self, &'a Json) -> T,
    ) -> Option<Option<T>> {
        let targets = &self.context.targets;
        let number = targets.find(Kind::Schema, schema.string("$ref")?)?;
        if self.inside.len() == DEPTH || self.inside.contains(&number) {
            return Some(None);
        }
        self.inside.push(number);
        let answer = ask(self, &targets.list[number].value);
        self.inside.pop();
        Some(Some(answer))
    }

    pub fn spend(&mut self) -> bool {
        self.steps_left = self.steps_left.saturating_sub(1);
        // Long queries are charged to the document's budget too, or many of them could take
        // minutes.
        if self.steps_left % FREE_STEPS == 1 {
            self.context.charge(|| FREE_STEPS * STEP_BYTES);
        }
        self.steps_left > 0
    }
}
