//! Where pointers lead in the text, through aliases and merge keys.

use std::ops::ControlFlow;

use foldhash::{HashMap, HashSet};

use super::fault::Result;
use super::parse::parse;
use super::sink::{Anchor, Block, Key, Node, Sink};
use crate::json::{Text, pointer};

/// The offset of the key or item that each pointer names, or else of its nearest ancestor.
pub(crate) fn offsets<'p>(
    text: &str,
    pointers: impl Iterator<Item = &'p str> + Clone,
) -> Vec<usize> {
    let names: HashSet<Text> =
        pointers.clone().flat_map(pointer::steps).map(|step| Text::from(&*step)).collect();
    let indices = names.iter().filter_map(|name| name.parse().ok()).collect();
    let graph = Graph { names, indices, next: Link::Root, ..Graph::default() };
    // The text has been parsed before, so this cannot fail.
    let graph = parse(text, graph).unwrap_or_default();
    pointers.map(|pointer| graph.offset(pointer)).collect()
}

/// A collection, by the order in which it was opened.
type Id = usize;

/// The collections of a text, where an alias is its anchor's collection.
///
/// It has only what can be reached from the root or an anchor by steps that some pointer takes.
#[derive(Default)]
struct Graph {
    names: HashSet<Text>,
    indices: HashSet<usize>,
    root: (usize, Option<Id>),
    /// For a collection and a step, the offset of the key or item, and what it leads to.
    steps: HashMap<(Id, Text), (usize, Option<Id>)>,
    /// For a mapping, what its merge keys hold. A sequence passes the search on to its items.
    merged: HashMap<Id, Vec<Id>>,
    anchored_collections: HashMap<Anchor, Id>,
    anchored_scalars: HashMap<Anchor, Text>,
    opened: usize,
    /// How the next node is reached.
    next: Link,
}

#[derive(Default)]
enum Link {
    #[default]
    Unwanted,
    Root,
    /// From this mapping, by the key at this offset.
    Member(Id, Text, usize),
    Item(Id, usize),
    Merge(Id),
}

/// A collection that is in the graph.
struct Open {
    id: Id,
    is_merged: bool,
    items: usize,
}

impl Graph {
    /// Enters the node at `at`, if it is wanted.
    #[inline(always)]
    fn link(&mut self, at: usize, id: Option<Id>) {
        if matches!(self.next, Link::Unwanted) {
            return;
        }
        match std::mem::take(&mut self.next) {
            Link::Root if id.is_some() => self.root = (at, id),
            Link::Member(parent, key, at) => _ = self.steps.insert((parent, key), (at, id)),
            Link::Item(parent, index) => {
                self.steps.insert((parent, index.to_string().into()), (at, id));
            }
            Link::Merge(parent) => self.merged.entry(parent).or_default().extend(id),
            Link::Root | Link::Unwanted => {}
        }
    }

    #[inline(always)]
    fn open(&mut self, node: Node) -> Option<Open> {
        if matches!(self.next, Link::Unwanted) && node.anchor.is_none() {
            return None;
        }
        self.opened += 1;
        let (id, is_merged) = (self.opened, matches!(self.next, Link::Merge(_)));
        self.anchored_collections.extend(node.anchor.map(|anchor| (anchor, id)));
        self.link(node.at, Some(id));
        Some(Open { id, is_merged, items: 0 })
    }

    fn expect_item(&mut self, sequence: &mut Open) {
        self.next = match sequence.items {
            _ if sequence.is_merged => Link::Merge(sequence.id),
            index if self.indices.contains(&index) => Link::Item(sequence.id, index),
            _ => Link::Unwanted,
        };
        sequence.items += 1;
    }

    fn expect_member(&mut self, mapping: Id, at: usize, key: Key) {
        let name = match key {
            Key::Text(text) => self.names.get(text),
            Key::Alias(anchor) => self.anchored_scalars.get(&anchor),
            Key::Merge => return self.next = Link::Merge(mapping),
        };
        self.next = name.map_or(Link::Unwanted, |name| Link::Member(mapping, name.clone(), at));
    }

    #[inline(always)]
    fn note_anchor(&mut self, node: Node, text: &str) {
        if let Some(anchor) = node.anchor
            && let Some(name) = self.names.get(text)
        {
            self.anchored_scalars.insert(anchor, name.clone());
        }
    }

    fn offset(&self, pointer: &str) -> usize {
        let (mut offset, mut id) = self.root;
        for step in pointer::steps(pointer) {
            let Some(next) = id.and_then(|id| self.step(id, &step)) else { break };
            (offset, id) = next;
        }
        offset
    }

    fn step(&self, mut id: Id, step: &str) -> Option<(usize, Option<Id>)> {
        let (step, mut unsearched, mut seen) = (Text::from(step), Vec::new(), HashSet::default());
        loop {
            if let Some(found) = self.steps.get(&(id, step.clone())) {
                return Some(*found);
            }
            let merged = self.merged.get(&id).into_iter().flatten();
            unsearched.extend(merged.rev().filter(|&&id| seen.insert(id)));
            id = unsearched.pop()?;
        }
    }
}

impl Sink for Graph {
    type Open = Option<Open>;

    #[inline(always)]
    fn scalar(&mut self, node: Node, text: &str, _: bool) -> Result {
        self.note_anchor(node, text);
        self.link(node.at, None);
        Ok(())
    }

    fn alias(&mut self, node: Node, anchor: Anchor) -> Result {
        self.link(node.at, self.anchored_collections.get(&anchor).copied());
        Ok(())
    }

    fn open_sequence(&mut self, node: Node) -> Self::Open {
        let mut sequence = self.open(node);
        self.end_item(&mut sequence);
        sequence
    }

    #[inline]
    fn end_item(&mut self, sequence: &mut Self::Open) {
        if let Some(sequence) = sequence {
            self.expect_item(sequence);
        }
    }

    #[inline]
    fn close_sequence(&mut self, _: Self::Open) -> Result {
        self.next = Link::Unwanted;
        Ok(())
    }

    #[inline]
    fn open_mapping(&mut self, node: Node) -> Self::Open {
        self.open(node)
    }

    #[inline]
    fn open_block(&mut self, node: Node, _: Block) -> ControlFlow<usize, Self::Open> {
        ControlFlow::Continue(self.open(node))
    }

    #[inline(always)]
    fn key(&mut self, mapping: &mut Self::Open, node: Node, key: Key) -> Result {
        if let Key::Text(text) = key {
            self.note_anchor(node, text);
        }
        if let Some(mapping) = mapping {
            self.expect_member(mapping.id, node.at, key);
        }
        Ok(())
    }

    fn end_member(&mut self, _: &mut Self::Open) -> Result {
        Ok(())
    }

    fn close_mapping(&mut self, _: Self::Open, _: usize) -> Result {
        Ok(())
    }

    fn end_document(&mut self, _: usize) -> Result {
        self.next = Link::Root;
        Ok(())
    }
}
