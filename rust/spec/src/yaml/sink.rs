//! What the parser tells of each node, in the order of the text.

use std::ops::ControlFlow;

use super::fault::Result;

/// The offset of an anchor's `&`, since a name can be given again.
pub(super) type Anchor = usize;

#[derive(Clone, Copy)]
pub(super) struct Node {
    /// The offset of its content, after any anchor and tag.
    pub at: usize,
    pub anchor: Option<Anchor>,
    /// How many collections are around it.
    pub depth: usize,
}

pub(super) enum Key<'t> {
    Text(&'t str),
    /// An unquoted `<<`.
    Merge,
    Alias(Anchor),
}

/// Where a block mapping starts.
#[derive(Clone, Copy)]
pub(super) struct Block {
    /// The offset of its first line.
    pub line: usize,
    /// The column of its keys, from 0.
    pub column: usize,
}

pub(super) trait Sink {
    /// What the sink keeps about a collection, on the parser's stack, until it closes.
    type Open;

    /// A scalar that `is_typed` may stand for a null, a boolean or a number.
    fn scalar(&mut self, node: Node, text: &str, is_typed: bool) -> Result;
    fn alias(&mut self, node: Node, anchor: Anchor) -> Result;

    fn open_sequence(&mut self, node: Node) -> Self::Open;
    /// Follows each item.
    fn end_item(&mut self, sequence: &mut Self::Open);
    fn close_sequence(&mut self, sequence: Self::Open) -> Result;

    fn open_mapping(&mut self, node: Node) -> Self::Open;
    /// Opens a block mapping, or takes it whole and breaks with the offset of the line after it.
    fn open_block(&mut self, node: Node, block: Block) -> ControlFlow<usize, Self::Open>;
    fn key(&mut self, mapping: &mut Self::Open, node: Node, key: Key) -> Result;
    /// Follows each key's value.
    fn end_member(&mut self, mapping: &mut Self::Open) -> Result;
    /// For a block mapping, `end` is the offset of the next line that has content.
    fn close_mapping(&mut self, mapping: Self::Open, end: usize) -> Result;

    /// Follows the root of the document whose content starts at `at`.
    fn end_document(&mut self, at: usize) -> Result;
}
