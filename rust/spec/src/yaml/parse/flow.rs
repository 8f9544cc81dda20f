//! Collections in brackets. Their lines may have any indentation, as libyaml allows.

use super::{Content, Leaf, Parser, Properties};
use crate::lines::TextPosition;
use crate::yaml::fault::{Result, compound_key, refuse};
use crate::yaml::scan::OUTSIDE;
use crate::yaml::sink::Sink;

/// A node, read as far as it takes to know its kind.
enum Start<'a> {
    Leaf(Leaf<'a>),
    Collection(Properties),
}

// Throughout, `bracket` is the offset of the innermost open bracket.
impl<'a, S: Sink> Parser<'a, S> {
    /// Reads from the opening bracket to after the closing one.
    pub(super) fn flow_collection(&mut self, properties: Properties) -> Result {
        let (bracket, is_mapping) = (self.cursor.at, self.cursor.peek() == b'{');
        let node = self.descend(bracket, properties)?;
        let (mut open, closing) = match is_mapping {
            true => (self.sink.open_mapping(node), b'}'),
            false => (self.sink.open_sequence(node), b']'),
        };
        self.cursor.at += 1;
        while self.next_in_flow(bracket)? != closing {
            if self.cursor.peek() == b',' {
                return refuse(self.cursor.at, "a comma has no entry before it");
            } else if is_mapping {
                let key = self.flow_key(bracket)?;
                self.flow_member(&mut open, key, bracket)?;
            } else {
                self.flow_item(bracket)?;
                self.sink.end_item(&mut open);
            }
            match self.next_in_flow(bracket)? {
                b',' => self.cursor.at += 1,
                next if next == closing => {}
                _ => return self.missing_comma(bracket, closing),
            }
        }
        self.cursor.at += 1;
        self.depth -= 1;
        match is_mapping {
            true => self.sink.close_mapping(open, self.cursor.at),
            false => self.sink.close_sequence(open),
        }
    }

    /// Reads a node, or `key: value`, which stands for a mapping of one member.
    fn flow_item(&mut self, bracket: usize) -> Result {
        let (at, line) = (self.cursor.at, self.cursor.line);
        let key = match self.cursor.is_at(b'?') {
            true => self.flow_key(bracket)?,
            false => match self.flow_start(bracket)? {
                Start::Leaf(leaf) if self.is_at_value(leaf) && self.cursor.line == line => leaf,
                Start::Leaf(leaf) => return self.value(leaf),
                Start::Collection(properties) => {
                    self.flow_collection(properties)?;
                    let is_key = self.next_in_flow(bracket)? == b':';
                    return if is_key { compound_key(at) } else { Ok(()) };
                }
            },
        };
        let node = self.descend(at, Properties::default())?;
        let mut pair = self.sink.open_mapping(node);
        self.flow_member(&mut pair, key, bracket)?;
        self.depth -= 1;
        self.sink.close_mapping(pair, self.cursor.at)
    }

    fn flow_key(&mut self, bracket: usize) -> Result<Leaf<'a>> {
        self.cursor.at += usize::from(self.cursor.is_at(b'?'));
        match self.flow_start(bracket)? {
            Start::Leaf(key) => Ok(key),
            Start::Collection(_) => compound_key(self.cursor.at),
        }
    }

    /// Hands `key` over, and reads its value if it has one.
    fn flow_member(&mut self, mapping: &mut S::Open, key: Leaf<'a>, bracket: usize) -> Result {
        self.key(mapping, key)?;
        let mut value = Start::Leaf(Leaf::empty(self.cursor.at, Properties::default()));
        if self.is_at_value(key) {
            self.cursor.at += 1;
            if matches!(self.cursor.peek(), b'[' | b'{') && !is_quoted(key) {
                return refuse(self.cursor.at, "a space must follow the `:` of an unquoted key");
            }
            value = self.flow_start(bracket)?;
        }
        match value {
            Start::Leaf(leaf) => self.value(leaf)?,
            Start::Collection(properties) => self.flow_collection(properties)?,
        }
        self.sink.end_member(mapping)
    }

    /// Passes the white space after a leaf too.
    fn flow_start(&mut self, bracket: usize) -> Result<Start<'a>> {
        let mut properties = Properties::default();
        self.next_in_flow(bracket)?;
        while self.is_at_property() {
            let at = self.cursor.at;
            properties = properties.join(self.properties()?, at)?;
            self.next_in_flow(bracket)?;
        }
        let leaf = match self.cursor.peek() {
            b'[' | b'{' => return Ok(Start::Collection(properties)),
            b',' | b']' | b'}' => Leaf::empty(self.cursor.at, properties),
            _ if self.cursor.is_at_colon::<true>() => Leaf::empty(self.cursor.at, properties),
            _ => self.leaf::<true>(OUTSIDE, properties)?,
        };
        self.next_in_flow(bracket)?;
        Ok(Start::Leaf(leaf))
    }

    /// As in JSON, a value may touch the `:` of a quoted key.
    fn is_at_value(&self, key: Leaf) -> bool {
        self.cursor.is_at_colon::<true>() || self.cursor.peek() == b':' && is_quoted(key)
    }

    /// Passes white space and comments, and returns the byte after them.
    #[inline]
    fn next_in_flow(&mut self, bracket: usize) -> Result<u8> {
        self.cursor.skip_to_content();
        if self.cursor.indent == OUTSIDE {
            let opening = char::from(self.cursor.byte(bracket));
            return refuse(bracket, format!("a `{opening}` is never closed"));
        }
        Ok(self.cursor.peek())
    }

    #[cold]
    fn missing_comma(&self, bracket: usize, closing: u8) -> Result {
        if self.cursor.peek() == b'#' {
            return self.unexpected();
        }
        let line = TextPosition::START.advance(self.cursor.text, bracket).line;
        let closing = char::from(closing);
        refuse(self.cursor.at, format!("the bracket from line {line} needs `,` or `{closing}`"))
    }
}

fn is_quoted(leaf: Leaf) -> bool {
    matches!(leaf.content, Content::String(_))
}
