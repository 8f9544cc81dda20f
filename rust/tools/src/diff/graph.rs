//! The pairs of schemas that differ, as a graph, and each tool's way through it.
//!
//! A node is an old schema with the new one in its place. It is compared once, however many tools
//! reach it and however often it contains itself. A tool's changes are those that its root reaches.

use foldhash::{HashMap, HashSet};
use toolvane_spec::json::Text;
use toolvane_spec::pointer;

use super::change::{Change, Code};

/// How many breaking and other changes are listed for one tool's arguments, or for its result.
const MAX_BREAKING: usize = 200;
const MAX_OTHERS: usize = 50;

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
    /// For each node, whether it reaches a breaking finding, and whether it reaches another.
    reaches: [Vec<bool>; 2],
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
            let mut parents = parents.clone();
            for (at, node) in nodes.iter().enumerate() {
                node.conditions.iter().for_each(|&(child, _)| parents[child].push(at));
            }
            let differs = reaching(&nodes, &parents, |finding| {
                use Code::*;
                !matches!(finding.code, DescriptionChanged | DefaultChanged | DeprecationChanged)
            });
            for Node { findings, conditions, .. } in &mut nodes {
                findings.extend(conditions.drain(..).filter(|it| differs[it.0]).map(|it| it.1));
            }
        }
        let reaches = [true, false].map(|it| reaching(&nodes, &parents, |f| f.breaking == it));
        Self { nodes, reaches }
    }

    /// The changes of `tool` below `root`, whose own pointer is `prefix`. Breaking ones come first.
    pub fn changes(&self, root: usize, tool: &str, prefix: &str) -> Vec<Change> {
        let mut changes = self.search(root, tool, prefix, true);
        changes.extend(self.search(root, tool, prefix, false));
        changes
    }

    /// Breadth first, so that each finding is given at its shallowest place.
    fn search(&self, root: usize, tool: &str, prefix: &str, breaking: bool) -> Vec<Change> {
        let reaches = &self.reaches[usize::from(!breaking)];
        let limit = if breaking { MAX_BREAKING } else { MAX_OTHERS };
        let (mut changes, mut said) = (Vec::new(), HashSet::default());
        let mut visits = vec![Visit { node: root, parent: 0, step: None, depth: 0 }];
        let mut counts: HashMap<usize, u8> = HashMap::from_iter([(root, 1)]);
        for at in 0.. {
            let Some(&Visit { node, depth, .. }) = visits.get(at) else { break };
            for finding in self.nodes[node].findings.iter().filter(|it| it.breaking == breaking) {
                let mut steps: Vec<_> = ancestry(&visits, at).filter_map(|it| it.step).collect();
                steps.reverse();
                let below = pointer::join(steps.into_iter().chain(finding.step.as_deref()));
                let pointer = [prefix, &below].concat();
                if !said.insert((pointer.clone(), &finding.message)) {
                    continue;
                }
                if changes.len() == limit {
                    let kind = if breaking { "breaking" } else { "other" };
                    let message = format!("there are more {kind} changes than the {limit} listed");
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
