//! Arguments that no value can fit.
//!
//! The schemas of all tools form one graph, so each is looked at once. Which of them can be
//! satisfied is a least fixed point: an object that requires itself, without end, cannot.

use std::collections::VecDeque;

use foldhash::HashMap;
use toolvane_spec::json::{Json, Object, Text};
use toolvane_spec::pointer;

use crate::Error;
use crate::normal_form::{self, Alternative, Conjunction, RANGES, Types, identity};
use crate::schema::Bundle;

/// How many schemas of one server are looked at. The rest count as satisfiable.
const MAX_SCHEMAS: usize = 2_000_000;

/// The nearest place in a tool's arguments where nothing fits.
pub(super) struct Contradiction {
    pub pointer: String,
    pub reason: String,
    /// Whether the tool cannot be called without it.
    pub fatal: bool,
}

#[derive(Default)]
struct Node {
    /// For each alternative that is sound in itself, the members that it cannot do without.
    ways: Vec<Vec<(Text, usize)>>,
    /// Why the other alternatives are not. It is `None` for the schema `false`.
    fault: Option<String>,
    members: Vec<(Text, usize)>,
}

struct Builder<'a> {
    named: Bundle<'a>,
    numbers: HashMap<Vec<usize>, usize>,
    schemas: Vec<Conjunction>,
}

/// The contradiction, if any, in each of `roots`, whose references lead into `named`.
pub(super) fn check(roots: &[Object], named: Bundle) -> Result<Vec<Option<Contradiction>>, Error> {
    let mut builder = Builder { named, numbers: HashMap::default(), schemas: Vec::new() };
    let roots: Vec<_> =
        roots.iter().map(|root| builder.number(std::slice::from_ref(root))).collect();
    let mut nodes = Vec::new();
    while let Some(schemas) = builder.schemas.get(nodes.len()).cloned() {
        let node = (nodes.len() < MAX_SCHEMAS).then(|| builder.node(&schemas)).flatten();
        nodes.push(node.unwrap_or(Node { ways: vec![Vec::new()], ..Node::default() }));
    }
    builder.named.close()?;

    let mut parents = vec![Vec::new(); nodes.len()];
    for (at, node) in nodes.iter().enumerate() {
        node.members.iter().for_each(|(step, child)| parents[*child].push((step, at)));
    }
    let satisfiable = fixed_point(&nodes);
    // Searching backwards from the faults gives every node its next step towards the nearest.
    let is_fault = |at: &usize| {
        !satisfiable[*at] && (nodes[*at].fault.is_some() || !nodes[*at].ways.is_empty())
    };
    let mut pending: VecDeque<_> = (0..nodes.len()).filter(is_fault).collect();
    let mut towards = vec![None; nodes.len()];
    while let Some(at) = pending.pop_front() {
        for &(step, parent) in parents[at].iter().filter(|(_, parent)| satisfiable[*parent]) {
            if towards[parent].is_none() {
                towards[parent] = Some((step, at));
                pending.push_back(parent);
            }
        }
    }

    let explain = |root: usize| {
        let (mut at, mut place) = (root, String::new());
        while satisfiable[at] {
            let (step, next) = towards[at]?;
            pointer::push(&mut place, step);
            at = next;
        }
        let mut passed = foldhash::HashSet::default();
        let reason = loop {
            let mut needed = nodes[at].ways.first().into_iter().flatten();
            match needed.find(|(_, child)| !satisfiable[*child]) {
                Some(_) if !passed.insert(at) => {
                    break "it must contain itself, without end".into();
                }
                Some((step, next)) => {
                    pointer::push(&mut place, step);
                    at = *next;
                }
                None => {
                    break nodes[at].fault.clone().unwrap_or("it is required and forbidden".into());
                }
            }
        };
        Some(Contradiction { pointer: place, reason, fatal: !satisfiable[root] })
    };
    Ok(roots.into_iter().map(explain).collect())
}

/// Unit propagation: a way is open once its last member is known to be satisfiable.
fn fixed_point(nodes: &[Node]) -> Vec<bool> {
    let (mut ways, mut needed_by) = (Vec::new(), vec![Vec::new(); nodes.len()]);
    for (at, way) in
        nodes.iter().enumerate().flat_map(|(at, it)| it.ways.iter().map(move |way| (at, way)))
    {
        way.iter().for_each(|(_, child)| needed_by[*child].push(ways.len()));
        ways.push((at, way.len()));
    }
    let mut pending: Vec<_> = ways.iter().filter(|(_, left)| *left == 0).map(|way| way.0).collect();
    let mut satisfiable = vec![false; nodes.len()];
    while let Some(at) = pending.pop() {
        if !std::mem::replace(&mut satisfiable[at], true) {
            for &way in &needed_by[at] {
                ways[way].1 -= 1;
                pending.extend((ways[way].1 == 0).then_some(ways[way].0));
            }
        }
    }
    satisfiable
}

impl Builder<'_> {
    fn number(&mut self, schemas: &[Object]) -> usize {
        let schemas = normal_form::resolved(schemas, &mut self.named);
        *self.numbers.entry(identity(&schemas)).or_insert_with(|| {
            self.schemas.push(schemas);
            self.schemas.len() - 1
        })
    }

    fn node(&mut self, schemas: &[Object]) -> Option<Node> {
        let mut node = Node::default();
        for alternative in normal_form::alternatives(schemas, &mut self.named)? {
            if alternative.is_false() {
                continue;
            }
            let types = intended_types(&alternative);
            if let Some(fault) = fault(&alternative, types) {
                node.fault.get_or_insert(fault);
                continue;
            }
            let mut needed = Vec::new();
            if alternative.is_open(Types::OBJECT) {
                let required = alternative.required();
                for name in alternative.keys("properties") {
                    let member =
                        (Text::from(name), self.number(&alternative.member("properties", name)));
                    if types == Types::OBJECT && required.binary_search(&name).is_ok() {
                        needed.push(member.clone());
                    }
                    node.members.push(member);
                }
            }
            for (keyword, of) in [("items", Types::ARRAY), ("additionalProperties", Types::OBJECT)]
            {
                let below = alternative.below(keyword);
                if alternative.is_open(of) && !below.is_empty() {
                    let member = (Text::from("*"), self.number(&below));
                    if types == Types::ARRAY
                        && alternative.bound("minItems", true).is_some()
                        && alternative.all("prefixItems").next().is_none()
                    {
                        needed.push(member.clone());
                    }
                    node.members.push(member);
                }
            }
            node.ways.push(needed);
        }
        Some(node)
    }
}

/// A schema that lists properties is meant for objects, even if it does not say so.
fn intended_types(alternative: &Alternative) -> Types {
    let lists_properties = alternative.all("properties").next().is_some();
    if alternative.types == Types::ALL && lists_properties {
        Types::OBJECT
    } else {
        alternative.types
    }
}

/// Why no value fits, whatever the members are.
fn fault(alternative: &Alternative, types: Types) -> Option<String> {
    match (&alternative.values, types) {
        (Some(_), Types::NONE) => return Some("none of its listed values is allowed".into()),
        (None, Types::NONE) => return Some("it must be of two types at once".into()),
        (Some(_), _) => return None,
        (None, _) => {}
    }
    for (_, lower, upper) in RANGES.into_iter().filter(|(of, ..)| types - *of == Types::NONE) {
        let whole = !types.meets(Types::FRACTION);
        if let (Some(least), Some(most)) =
            (alternative.bound(lower, whole), alternative.bound(upper, whole))
            && least.crosses(&most)
        {
            return Some(format!("its {lower} is {least} and its {upper} is {most}"));
        }
    }
    let forbids = |part: &Object, name: &str| {
        part.get("additionalProperties") == Some(&Json::Bool(false))
            && !part.contains("patternProperties")
            && !part.object("properties").is_some_and(|listed| listed.contains(name))
    };
    let mut required = alternative.required().into_iter().filter(|_| types == Types::OBJECT);
    let name = required.find(|name| alternative.parts.iter().any(|part| forbids(part, name)))?;
    Some(format!("it requires {name:?} and does not allow it"))
}
