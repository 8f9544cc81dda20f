//! Comparing schemas by the values that they take, which builds the [`Graph`].
//!
//! Arguments break a caller when they narrow, and results when they widen. In both, a property
//! that is gone breaks it too, even where the object would still allow one of that name.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use toolvane_spec::json::{Json, Object};

use super::change::{Code, list, was_now};
use super::constraints::{Shift, admits, shifts};
use super::graph::{Finding, Graph, Node};
use super::unchanged::Unchanged;
use super::{branches, wording};
use crate::Error;
use crate::normal_form::{self, Alternative, Conjunction, Types, identity};
use crate::schema::{Bundle, as_object};

/// How many pairs of schemas are compared for one server's arguments, or for its results.
const MAX_PAIRS: usize = 2_000_000;

/// What the schemas describe.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Arguments,
    Result,
}

enum Pair {
    /// A tool's whole schemas, whose texts no parent compares.
    Roots(Conjunction, Conjunction),
    Schemas(Conjunction, Conjunction),
    /// One alternative of each, for values of one type.
    Alternatives(Alternative, Alternative, Types),
}

type Key = (Vec<usize>, Vec<usize>, [Types; 3]);

pub(super) struct Comparison<'a> {
    role: Role,
    named: [Bundle<'a>; 2],
    unchanged: &'a Unchanged<'a>,
    /// Each pair's number, with its schemas, whose addresses the key holds.
    numbers: HashMap<Key, (usize, [Conjunction; 2])>,
    pending: VecDeque<Pair>,
    /// The node that is being made.
    node: Node,
}

impl<'a> Comparison<'a> {
    /// `named` has the old and the new schemas that references lead to.
    pub fn new(role: Role, named: [Bundle<'a>; 2], unchanged: &'a Unchanged<'a>) -> Self {
        let (numbers, pending, node) = Default::default();
        Self { role, named, unchanged, numbers, pending, node }
    }

    /// The node of a tool's two schemas.
    pub fn root(&mut self, old: Object, new: Object) -> usize {
        self.number(Pair::Roots(vec![old], vec![new]))
    }

    pub fn finish(mut self) -> Result<Graph, Error> {
        let mut nodes = Vec::new();
        while let Some(pair) = self.pending.pop_front() {
            match pair {
                _ if nodes.len() >= MAX_PAIRS => self.give_up(),
                Pair::Roots(old, new) => self.descend(None, &old, &new),
                Pair::Schemas(old, new) => self.compare_schemas(&old, &new),
                Pair::Alternatives(old, new, types) => self.compare_alternatives(&old, &new, types),
            }
            nodes.push(std::mem::take(&mut self.node));
        }
        self.named.into_iter().try_for_each(Bundle::close)?;
        Ok(Graph::new(nodes))
    }

    fn number(&mut self, pair: Pair) -> usize {
        let (old, new, types) = match &pair {
            Pair::Roots(old, new) => (old, new, [Types::ALL; 3]),
            Pair::Schemas(old, new) => (old, new, Default::default()),
            Pair::Alternatives(old, new, of) => {
                (&old.parts, &new.parts, [old.types, new.types, *of])
            }
        };
        let next = self.numbers.len();
        let entry = self.numbers.entry((identity(old), identity(new), types));
        let number = entry.or_insert_with(|| (next, [old.clone(), new.clone()])).0;
        if number == next {
            self.pending.push_back(pair);
        }
        number
    }

    fn schemas(&mut self, old: &[Object], new: &[Object]) -> usize {
        let [before, after] = &mut self.named;
        let pair =
            Pair::Schemas(normal_form::resolved(old, before), normal_form::resolved(new, after));
        self.number(pair)
    }

    fn is_same(&self, old: &[Object], new: &[Object]) -> bool {
        old == new && old.iter().all(|schema| self.unchanged.covers(&schema.clone().into()))
    }

    fn descend(&mut self, step: Option<&str>, old: &[Object], new: &[Object]) {
        if self.is_same(old, new) {
            return;
        }
        self.compare_annotations(step, old, new);
        let child = self.schemas(old, new);
        self.node.edges.push((step.map(Into::into), child));
    }

    fn report(&mut self, step: Option<&str>, code: Code, breaking: bool, message: String) {
        self.node.findings.push(Finding { step: step.map(Into::into), code, breaking, message });
    }

    fn breaks(&self) -> Shift {
        if self.role == Role::Arguments { Shift::Narrowed } else { Shift::Widened }
    }

    fn finding(&self, shift: Shift, message: String) -> Finding {
        let breaking = shift == Shift::Both || shift == self.breaks();
        let code = match (self.role, breaking) {
            (Role::Arguments, true) => Code::ArgumentNarrowed,
            (Role::Arguments, false) => Code::ArgumentWidened,
            (Role::Result, true) => Code::ResultWidened,
            (Role::Result, false) => Code::ResultNarrowed,
        };
        Finding { step: None, code, breaking, message }
    }

    fn shifted(&mut self, shift: Shift, message: String) {
        self.node.findings.push(self.finding(shift, message));
    }

    fn give_up(&mut self) {
        let message = "the schemas are too intricate to compare, and may differ".to_owned();
        self.report(None, Code::NotCompared, true, message);
    }

    /// What a model reads about a value, beside what the value may be.
    fn compare_annotations(&mut self, step: Option<&str>, old: &[Object], new: &[Object]) {
        for message in wording::of_value(old, new, &mut self.named) {
            self.report(step, Code::DescriptionChanged, false, message);
        }
        if self.role == Role::Result {
            return;
        }
        let [before, after] = &mut self.named;
        let [defaults, deprecations] = ["default", "deprecated"].map(|keyword| {
            let old = normal_form::annotation(old, keyword, before);
            [old, normal_form::annotation(new, keyword, after)]
        });
        let [old, new] = defaults;
        if old != new {
            let message = was_now("the default", &list(old), &list(new));
            self.report(step, Code::DefaultChanged, false, message);
        }
        let [old, new] = deprecations.map(|it| it == Some(true.into()));
        if old != new {
            let message = format!("it is {} deprecated", if new { "now" } else { "no longer" });
            self.report(step, Code::DeprecationChanged, false, message);
        }
    }

    fn compare_schemas(&mut self, old: &[Object], new: &[Object]) {
        let [before, after] = &mut self.named;
        let forms = (normal_form::alternatives(old, before), normal_form::alternatives(new, after));
        let (Some(old), Some(new)) = forms else {
            if !self.is_same(old, new) {
                self.give_up();
            }
            return;
        };
        let [before, after] =
            [&old, &new].map(|it| it.iter().map(|it| it.types).collect::<Types>());
        if let Some(shift) = Shift::of(before - after != Types::NONE, after - before != Types::NONE)
        {
            self.shifted(shift, was_now("the type", &before.to_string(), &after.to_string()));
        }
        let common = before & after;
        let (lost, gained) = (missing(&old, &new, common), missing(&new, &old, common));
        if !lost.is_empty() {
            self.shifted(Shift::Narrowed, format!("it can no longer be {}", list(lost)));
        }
        if !gained.is_empty() {
            self.shifted(Shift::Widened, format!("it can now be {}", list(gained)));
        }
        for types in Types::OPEN.into_iter().filter(|types| types.meets(common)) {
            let [before, after] =
                [&old, &new].map(|it| Vec::from_iter(it.iter().filter(|it| it.is_open(types))));
            let listed = |all: &[Alternative]| list(all.iter().flat_map(Alternative::listed));
            match (before.is_empty(), after.is_empty()) {
                (true, true) => {}
                (false, true) => {
                    self.shifted(Shift::Narrowed, format!("it is now limited to {}", listed(&new)));
                }
                (true, false) => {
                    let message = format!("it is no longer limited to {}", listed(&old));
                    self.shifted(Shift::Widened, message);
                }
                (false, false) => self.compare_branches(&before, &after, types),
            }
        }
    }

    fn compare_branches(&mut self, old: &[&Alternative], new: &[&Alternative], types: Types) {
        let pairing = branches::pair(old, new, types, self.breaks());
        for (old, new) in pairing.pairs {
            let child = self.number(Pair::Alternatives(old.clone(), new.clone(), types));
            self.node.edges.push((None, child));
        }
        let label = |branch: &&Alternative| match (&branch.name, branch.keys("properties")) {
            (Some(name), _) => name.to_string(),
            (None, keys) if keys.is_empty() => format!("one kind of {types}"),
            (None, keys) => format!("{{{}}}", list(keys)),
        };
        if !pairing.lost.is_empty() {
            let lost = list(pairing.lost.iter().map(label));
            self.shifted(Shift::Narrowed, format!("it can no longer be {lost}"));
        }
        if !pairing.gained.is_empty() {
            let gained = list(pairing.gained.iter().map(label));
            self.shifted(Shift::Widened, format!("it can now be {gained}"));
        }
    }

    fn compare_alternatives(&mut self, old: &Alternative, new: &Alternative, types: Types) {
        for (shift, message) in shifts(old, new, types) {
            self.shifted(shift, message);
        }
        let applicators: &[&str] = match types {
            Types::OBJECT => {
                self.compare_properties(old, new);
                &["additionalProperties", "unevaluatedProperties", "propertyNames"]
            }
            Types::ARRAY => {
                self.compare_items(old, new);
                &["unevaluatedItems", "contains"]
            }
            Types::STRING => &["contentSchema"],
            _ => &[],
        };
        for &keyword in applicators.iter().chain(&["then", "else"]) {
            let (before, after) = (old.below(keyword), new.below(keyword));
            match keyword {
                "additionalProperties" => self.compare_rest(&before, &after),
                "contentSchema" => self.descend(None, &before, &after),
                _ => self.compare_applicator(keyword, &before, &after),
            }
        }
        for keyword in ["not", "if"] {
            self.compare_applicator(keyword, &old.below(keyword), &new.below(keyword));
        }
    }

    fn compare_properties(&mut self, old: &Alternative, new: &Alternative) {
        let (required_before, required_after) = (old.required(), new.required());
        let was_closed = is_closed(&old.below("additionalProperties"));
        let mut seen = HashSet::default();
        let names = [old.keys("properties"), new.keys("properties")].concat();
        let names = names.iter().chain(&required_before).chain(&required_after);
        for &name in names.filter(|name| seen.insert(**name)) {
            let (before, after) = (old.member("properties", name), new.member("properties", name));
            let [was, is] =
                [&required_before, &required_after].map(|it| it.binary_search(&name).is_ok());
            let (existed, exists) = (was || !before.is_empty(), is || !after.is_empty());
            let found = match (self.role, existed, exists) {
                (Role::Arguments, _, false) if !before.is_empty() => {
                    Some((Code::ArgumentRemoved, true, "was removed"))
                }
                (Role::Arguments, false, _) if is => {
                    Some((Code::ArgumentRequired, true, "is new, and required"))
                }
                (Role::Arguments, false, _) => Some((Code::ArgumentAdded, false, "was added")),
                (Role::Result, _, false) => Some((Code::ResultFieldRemoved, true, "was removed")),
                (Role::Result, false, _) if was_closed => {
                    Some((Code::ResultWidened, true, "was added, where no other was allowed"))
                }
                (Role::Result, false, _) => Some((Code::ResultFieldAdded, false, "was added")),
                _ if was == is => None,
                (Role::Arguments, ..) if is => {
                    Some((Code::ArgumentRequired, true, "is now required"))
                }
                (Role::Arguments, ..) => Some((Code::ArgumentOptional, false, "is now optional")),
                (Role::Result, ..) if is => {
                    Some((Code::ResultNarrowed, false, "is now always there"))
                }
                (Role::Result, ..) => Some((Code::ResultFieldOptional, true, "may now be missing")),
            };
            if let Some((code, breaking, what)) = found {
                let noun = if self.role == Role::Arguments { "argument" } else { "field" };
                self.report(Some(name), code, breaking, format!("the {noun} {name:?} {what}"));
            }
            if existed && exists {
                self.descend(Some(name), &before, &after);
            }
        }
        for keyword in ["patternProperties", "dependentSchemas"] {
            let mut keys = [old.keys(keyword), new.keys(keyword)].concat();
            keys.sort_unstable();
            keys.dedup();
            for key in keys {
                let (before, after) = (old.member(keyword, key), new.member(keyword, key));
                if keyword == "patternProperties" && !before.is_empty() && !after.is_empty() {
                    self.descend(Some("*"), &before, &after);
                } else if keyword == "patternProperties" {
                    // Whether that allows more or less depends on the other properties' schema.
                    let what = if after.is_empty() { "removed" } else { "added" };
                    self.shifted(
                        Shift::Both,
                        format!("the properties that match {key:?} were {what}"),
                    );
                } else {
                    self.compare_applicator(&format!("{keyword} for {key:?}"), &before, &after);
                }
            }
        }
    }

    /// The schemas of the properties that are not listed.
    fn compare_rest(&mut self, old: &[Object], new: &[Object]) {
        match (is_closed(old), is_closed(new)) {
            (true, true) => {}
            (false, true) => {
                self.shifted(Shift::Narrowed, "it can have no other properties now".into())
            }
            (true, false) => {
                self.shifted(Shift::Widened, "it can now have other properties".into())
            }
            (false, false) => self.descend(Some("*"), old, new),
        }
    }

    fn compare_items(&mut self, old: &Alternative, new: &Alternative) {
        let tuples = |it: &'_ Alternative| -> Vec<Vec<Json>> {
            it.all("prefixItems").filter_map(Json::as_array).map(<[Json]>::to_vec).collect()
        };
        let sides = [old, new].map(|side| (tuples(side), side.below("items")));
        let length = sides.iter().flat_map(|(tuples, _)| tuples).map(Vec::len).max();
        for at in 0..length.unwrap_or(0) {
            let [before, after] = sides.each_ref().map(|(tuples, rest)| {
                let own = tuples.iter().filter_map(|tuple| Some(as_object(Some(tuple.get(at)?))));
                Some(Vec::from_iter(own)).filter(|own| !own.is_empty()).unwrap_or(rest.clone())
            });
            self.descend(Some(&at.to_string()), &before, &after);
        }
        self.descend(Some("*"), &sides[0].1, &sides[1].1);
    }

    /// A keyword whose schema is a further test of the value, and describes no part of it.
    fn compare_applicator(&mut self, keyword: &str, old: &[Object], new: &[Object]) {
        let is_unset = |schemas: &[Object]| match keyword {
            "not" | "if" | "contains" => schemas.is_empty(),
            _ => schemas.iter().all(Object::is_empty),
        };
        match (is_unset(old), is_unset(new)) {
            (true, true) => {}
            (true, false) => self.shifted(Shift::Narrowed, format!("`{keyword}` was added")),
            (false, true) => self.shifted(Shift::Widened, format!("`{keyword}` was removed")),
            (false, false) if self.is_same(old, new) => {}
            (false, false) => {
                let finding = self.finding(Shift::Both, format!("`{keyword}` was changed"));
                for message in wording::of_value(old, new, &mut self.named) {
                    self.report(None, Code::DescriptionChanged, false, message);
                }
                let child = self.schemas(old, new);
                self.node.conditions.push((child, finding));
            }
        }
    }
}

/// Whether the schemas of an object's other properties allow none.
fn is_closed(rest: &[Object]) -> bool {
    rest.contains(&as_object(Some(&false.into())))
}

/// The values of `types` that `these` list and `those` do not take.
fn missing(these: &[Alternative], those: &[Alternative], types: Types) -> Vec<Json> {
    let mut known: HashSet<Json> = those.iter().flat_map(Alternative::listed).collect();
    let open: Vec<_> = those.iter().filter(|it| it.values.is_none()).collect();
    let listed = these.iter().flat_map(Alternative::listed);
    let others = listed.filter(|it| types.meets(Types::of(it)) && known.insert(it.clone()));
    others.filter(|value| !open.iter().any(|it| admits(it, value))).collect()
}
