//! YAML 1.2's grammar, by recursive descent. No byte is read twice but for a short look ahead.
//!
//! Whether a scalar is a key shows only after it, so it is read as a [`Leaf`] first and handed to
//! the sink afterwards. A collection is never a key here, so it needs no such delay.

mod block;
mod documents;
mod flow;
mod properties;

use foldhash::HashMap;

use super::fault::{Result, refuse, too_deep};
use super::scan::{Chars, Cursor, bytes};
use super::sink::{Anchor, Key, Node, Sink};
use crate::json::MAX_DEPTH;

/// Tells `sink` of every node in `text`.
pub(super) fn parse<S: Sink>(text: &str, sink: S) -> Result<S> {
    if let Some(at) = bytes::find_control(text.as_bytes()) {
        let control = char::from(text.as_bytes()[at]).escape_unicode();
        return refuse(at, format!("the control character {control} must be escaped"));
    }
    let (anchors, tag_prefixes) = Default::default();
    let mut parser = Parser { cursor: Cursor::new(text), sink, depth: 0, anchors, tag_prefixes };
    parser.documents()?;
    Ok(parser.sink)
}

struct Parser<'a, S> {
    cursor: Cursor<'a>,
    sink: S,
    /// How many collections are open, which bounds the recursion.
    depth: usize,
    anchors: HashMap<&'a str, Anchor>,
    /// What the document's `%TAG` directives make each handle stand for.
    tag_prefixes: HashMap<&'a str, &'a str>,
}

/// What may stand before a node's content.
#[derive(Clone, Copy, Default, PartialEq)]
struct Properties {
    anchor: Option<Anchor>,
    tag: Option<Tag>,
}

#[derive(Clone, Copy, PartialEq)]
enum Tag {
    /// `!!null`, `!!bool`, `!!int` or `!!float`.
    Typed,
    /// One such as `!include`, at this offset.
    Local(usize),
    Other,
}

/// A node that is not a collection.
#[derive(Clone, Copy)]
struct Leaf<'a> {
    at: usize,
    properties: Properties,
    content: Content<'a>,
}

#[derive(Clone, Copy)]
enum Content<'a> {
    Empty,
    Plain(Chars<'a>),
    /// A quoted or block scalar.
    String(Chars<'a>),
    Alias(Anchor),
}

impl Leaf<'_> {
    fn empty(at: usize, properties: Properties) -> Self {
        Self { at, properties, content: Content::Empty }
    }

    /// What an empty node is read as: null, unless a tag says otherwise.
    fn empty_text(&self) -> &'static str {
        if self.properties.tag.is_some() { "" } else { "~" }
    }
}

impl<'a, S: Sink> Parser<'a, S> {
    /// Reads a plain or quoted scalar, or an alias.
    #[inline(always)]
    fn leaf<const FLOW: bool>(
        &mut self,
        parent: isize,
        properties: Properties,
    ) -> Result<Leaf<'a>> {
        let at = self.cursor.at;
        let content = match self.cursor.peek() {
            _ if self.cursor.is_at_plain::<FLOW>() => {
                Content::Plain(self.cursor.plain::<FLOW>(parent))
            }
            b'\'' | b'"' => Content::String(self.cursor.quoted()?),
            b'*' => Content::Alias(self.alias()?),
            _ => return self.unexpected(),
        };
        Ok(Leaf { at, properties, content })
    }

    #[inline(always)]
    fn value(&mut self, leaf: Leaf<'a>) -> Result {
        let node = self.node(leaf.at, leaf.properties);
        let (text, is_plain) = match leaf.content {
            Content::Plain(chars) => (self.cursor.resolve(chars), true),
            Content::String(chars) => (self.cursor.resolve(chars), false),
            Content::Empty => (leaf.empty_text(), true),
            Content::Alias(anchor) => {
                leaf.properties.forbid_on_alias(leaf.at)?;
                return self.sink.alias(node, anchor);
            }
        };
        let is_typed = match leaf.properties.tag {
            None => is_plain,
            Some(Tag::Local(at)) => return self.local_tag(at),
            Some(tag) => tag == Tag::Typed,
        };
        self.sink.scalar(node, text, is_typed)
    }

    #[inline(always)]
    fn key(&mut self, mapping: &mut S::Open, leaf: Leaf<'a>) -> Result {
        let node = self.node(leaf.at, leaf.properties);
        let key = match leaf.content {
            Content::Plain(Chars::Borrowed("<<")) => Key::Merge,
            Content::Plain(chars) | Content::String(chars) => Key::Text(self.cursor.resolve(chars)),
            Content::Empty => Key::Text(leaf.empty_text()),
            Content::Alias(anchor) => {
                leaf.properties.forbid_on_alias(leaf.at)?;
                Key::Alias(anchor)
            }
        };
        self.sink.key(mapping, node, key)
    }

    #[inline(always)]
    fn node(&self, at: usize, properties: Properties) -> Node {
        Node { at, anchor: properties.anchor, depth: self.depth }
    }

    /// Goes one level down, into the collection that it returns.
    #[inline(always)]
    fn descend(&mut self, at: usize, properties: Properties) -> Result<Node> {
        if self.depth == MAX_DEPTH {
            return too_deep(at);
        }
        let node = self.node(at, properties);
        self.depth += 1;
        Ok(node)
    }

    /// Refuses the character at the cursor, which cannot start a node there.
    #[cold]
    fn unexpected<T>(&self) -> Result<T> {
        let reason = match self.cursor.rest().chars().next().unwrap_or_default() {
            '\u{feff}' => "a byte order mark is inside the document".into(),
            '#' => "a comment needs a space before its `#`".into(),
            '-' => "a list item cannot start here; indent it on a new line, or quote it".into(),
            first => format!("`{first}` cannot start a key or value here; quote the text"),
        };
        refuse(self.cursor.at, reason)
    }
}
