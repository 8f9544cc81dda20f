//! The pairs of schemas that differ, as a graph, and each tool's way through it.
//!
//! A node is an old schema with the new one in its place. It is compared once, however many tools
//! reach it and however often it contains itself. A tool's changes are those that its root reaches.

use foldhash::{HashMap, HashSet};
use toolvane_spec::json::Text;
use toolvane_spec::pointer;

use super::change::{Change, Code};
use crate::dialect::OUTPUT;

/// How many breaking and other changes are listed for one tool's arguments, or for its result.
const MAX_BREAKING: usize = 200;
const MAX_OTHERS: usize = 50;
/// Results share schemas full of examples, whose edits would bury all else.
const MAX_RESULT_TEXTS: usize = 3;

/// A shared schema is reported at each of its places down to this depth, and once below it.
const REPEAT_DEPTH: usize = 4;
const MAX_REPEATS: u8 = 32;

/// A difference in a node's value or, with a `step`, in one of its members.
pub(super) struct Finding {
    pub step: Option<Text>,
    pub code: Code,
    pub breaking: bool,
    pub message: String,
}

/// Each kind of finding has a limit of its own, so that one cannot crowd out another.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Breaking,
    Other,
    Text,
}

const KINDS: [Kind; 3] = [Kind::Breaking, Kind::Other, Kind::Text];

impl Finding {
    fn kind(&self) -> Kind {
        match self.code {
            _ if self.breaking => Kind::Breaking,
            Code::DescriptionChanged => Kind::Text,
            _ => Kind::Other,
        }
    }
}

#[derive(Default)]
pub(super) struct Node {
    pub findings: Vec<Finding>,
    /// An edge without a step leads to more about the same value.
    pub edges: Vec<(Option<Text>, usize)>,
    /// Pairs under `not` and the like, where a move in either direction may break a caller. Each
    /// has the finding to report if they accept different values.
    pub conditions: Vec<(usize, Finding)>,
}

pub(super) struct Graph {
    nodes: Vec<Node>,
    /// For each kind of finding, whether each node reaches one.
    reaches: [Vec<bool>; 3],
}

struct Visit<'a> {
    node: usize,
    parent: usize,
    step: Option<&'a str>,
    depth: usize,
}

impl Graph {
    pub fn new(mut nodes: Vec<Node>) -> Self {
        let mut parents = vec![Vec::new(); nodes.len()];
        for (at, node) in nodes.iter().enumerate() {
            node.edges.iter().for_each(|&(_, child)| parents[child].push(at));
        }
        if nodes.iter().any(|node| !node.conditions.is_empty()) {
            let mut above = parents.clone();
            for (at, node) in nodes.iter().enumerate() {
                node.conditions.iter().for_each(|&(child, _)| above[child].push(at));
            }
            let differs = reaching(&nodes, &above, |finding| {
                use Code::*;
                !matches!(finding.code, DescriptionChanged | DefaultChanged | DeprecationChanged)
            });
            for (at, Node { findings, edges, conditions }) in nodes.iter_mut().enumerate() {
                for (child, finding) in conditions.drain(..) {
                    if differs[child] {
                        findings.push(finding);
                    } else {
                        // Its annotations may still differ.
                        edges.push((None, child));
                        parents[child].push(at);
                    }
                }
            }
        }
        let reaches = KINDS.map(|kind| reaching(&nodes, &parents, |it| it.kind() == kind));
        Self { nodes, reaches }
    }

    /// The changes of `tool` below `root`, whose own pointer is `prefix`. Breaking ones come first.
    pub fn changes(&self, root: usize, tool: &str, prefix: &str) -> Vec<Change> {
        KINDS.into_iter().flat_map(|kind| self.search(root, tool, prefix, kind)).collect()
    }

    /// Breadth first, so that each finding is given at its shallowest place.
    fn search(&self, root: usize, tool: &str, prefix: &str, kind: Kind) -> Vec<Change> {
        let reaches = &self.reaches[kind as usize];
        let breaking = kind == Kind::Breaking;
        let (limit, noun) = match kind {
            Kind::Breaking => (MAX_BREAKING, "breaking changes"),
            Kind::Other => (MAX_OTHERS, "other changes"),
            Kind::Text if prefix == OUTPUT => (MAX_RESULT_TEXTS, "rewritten texts"),
            Kind::Text => (MAX_OTHERS, "rewritten texts"),
        };
        let (mut changes, mut said) = (Vec::new(), HashSet::default());
        let mut visits = vec![Visit { node: root, parent: 0, step: None, depth: 0 }];
        let mut counts: HashMap<usize, u8> = HashMap::from_iter([(root, 1)]);
        for at in 0.. {
            let Some(&Visit { node, depth, .. }) = visits.get(at) else { break };
            for finding in self.nodes[node].findings.iter().filter(|it| it.kind() == kind) {
                let mut steps: Vec<_> = ancestry(&visits, at).filter_map(|it| it.step).collect();
                steps.reverse();
                let below = pointer::join(steps.into_iter().chain(finding.step.as_deref()));
                let pointer = [prefix, &below].concat();
                if !said.insert((pointer.clone(), &finding.message)) {
                    continue;
                }
                if changes.len() == limit {
                    let message = format!("there are more {noun} than the {limit} listed");
                    let more = Change::new(tool, Code::MoreChanges, breaking, message);
                    changes.push(Change { pointer: prefix.to_owned(), ..more });
                    return changes;
                }
                let change = Change::new(tool, finding.code, breaking, &finding.message);
                changes.push(Change { pointer, ..change });
            }
            for (step, child) in self.nodes[node].edges.iter().filter(|edge| reaches[edge.1]) {
                let depth = depth + usize::from(step.is_some());
                let count = counts.entry(*child).or_default();
                let repeats = || {
                    depth <= REPEAT_DEPTH
                        && *count < MAX_REPEATS
                        && ancestry(&visits, at).all(|it| it.node != *child)
                };
                if *count == 0 || repeats() {
                    *count += 1;
                    visits.push(Visit { node: *child, parent: at, step: step.as_deref(), depth });
                }
            }
        }
        changes
    }
}

/// The visit `at`, and those that led to it.
fn ancestry<'a, 'b>(visits: &'a [Visit<'b>], at: usize) -> impl Iterator<Item = &'a Visit<'b>> {
    std::iter::successors(Some(at), |&at| (at > 0).then(|| visits[at].parent))
        .map(move |at| &visits[at])
}

/// For each node, whether it has a `wanted` finding or leads to one.
fn reaching(
    nodes: &[Node],
    parents: &[Vec<usize>],
    wanted: impl Fn(&Finding) -> bool,
) -> Vec<bool> {
    let mut marks: Vec<_> = nodes.iter().map(|node| node.findings.iter().any(&wanted)).collect();
    let mut pending: Vec<_> = (0..nodes.len()).filter(|&at| marks[at]).collect();
    while let Some(at) = pending.pop() {
        pending.extend(parents[at].iter().filter(|&&it| !std::mem::replace(&mut marks[it], true)));
    }
    marks
}
