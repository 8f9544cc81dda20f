//! Collections whose structure is their indentation.
//!
//! After a node, the cursor is at the first content of a later line. That line's indentation
//! says which of the open collections go on.

use std::ops::ControlFlow;

use super::{Content, Leaf, Parser, Properties};
use crate::yaml::fault::{Result, compound_key, refuse};
use crate::yaml::scan::{Chars, OUTSIDE, bytes};
use crate::yaml::sink::{Block, Sink};

/// What stands before a node.
#[derive(Clone, Copy, PartialEq)]
enum After {
    /// `key:` or `---`. A block collection must start on a later line.
    Key,
    /// The `-` of an item. A list that is indented as much as its parent is not inside it.
    Dash,
    /// The `?` or `:` of an explicit entry.
    Indicator,
}

/// A node, read as far as it takes to know its kind.
enum Start<'a> {
    Leaf(Leaf<'a>),
    /// The properties on earlier lines, and those on its own.
    Flow(Properties, Properties),
    Sequence(Properties),
    /// Its offset, and its first key unless that is explicit.
    Mapping(Properties, usize, Option<Leaf<'a>>),
}

impl<'a, S: Sink> Parser<'a, S> {
    pub(super) fn root(&mut self) -> Result {
        self.block_node(OUTSIDE, After::Key)
    }

    /// Reads a node of the collection whose entries are in the column `parent`.
    fn block_node(&mut self, parent: isize, after: After) -> Result {
        match self.block_start(parent, after)? {
            Start::Leaf(leaf) => self.value(leaf),
            Start::Sequence(properties) => self.block_sequence(properties),
            Start::Mapping(properties, at, key) => self.block_mapping(properties, at, key),
            Start::Flow(earlier, own) => self.flow_in_block(earlier, own),
        }
    }

    fn flow_in_block(&mut self, earlier: Properties, own: Properties) -> Result {
        let at = self.cursor.at;
        // Two anchors are no fault if this turns out to be a key, so that is found out first.
        let joined = earlier.join(own, at);
        self.flow_collection(*joined.as_ref().unwrap_or(&own))?;
        self.cursor.skip_blanks();
        if self.cursor.is_at(b':') {
            return compound_key(at);
        }
        joined.and_then(|_| self.finish_line())
    }

    #[inline]
    fn block_start(&mut self, parent: isize, after: After) -> Result<Start<'a>> {
        // Properties on earlier lines belong to the node. Those on its line may be its first key's.
        let mut earlier = Properties::default();
        let (start, own, may_open) = loop {
            let blanks = self.cursor.at;
            self.cursor.skip_blanks();
            let here = self.cursor.at;
            let is_first = self.cursor.skip_to_content();
            if is_first && self.cursor.indent <= parent && !self.is_at_indentless(parent, after) {
                return Ok(Start::Leaf(Leaf::empty(here, earlier)));
            }
            let (start, may_open) = (self.cursor.at, is_first || self.may_nest(after, blanks));
            match self.cursor.peek() {
                b'-' if may_open && self.cursor.is_at(b'-') => return Ok(Start::Sequence(earlier)),
                b'?' | b':' if may_open && self.is_at_explicit() => {
                    return Ok(Start::Mapping(earlier, start, None));
                }
                b'&' | b'!' => match self.properties()? {
                    own if self.is_at_line_end() => earlier = earlier.join(own, start)?,
                    own => break (start, own, may_open),
                },
                _ => break (start, Properties::default(), may_open),
            }
        };
        let line = self.cursor.line;
        let leaf = match self.cursor.peek() {
            b'[' | b'{' => return Ok(Start::Flow(earlier, own)),
            b'|' | b'>' => {
                let at = self.cursor.block_scalar(parent)?;
                Leaf { at, properties: own, content: Content::String(Chars::Buffered) }
            }
            _ => self.block_leaf(parent, own)?,
        };
        if may_open && self.is_after_key(line) {
            return Ok(Start::Mapping(earlier, start, Some(leaf)));
        }
        self.finish_line()?;
        Ok(Start::Leaf(Leaf { properties: earlier.join(own, start)?, ..leaf }))
    }

    #[inline(always)]
    fn block_leaf(&mut self, parent: isize, properties: Properties) -> Result<Leaf<'a>> {
        match self.cursor.is_at(b':') {
            true => Ok(Leaf::empty(self.cursor.at, properties)),
            false => self.leaf::<false>(parent, properties),
        }
    }

    fn block_sequence(&mut self, properties: Properties) -> Result {
        let (column, node) = (self.cursor.column(), self.descend(self.cursor.at, properties)?);
        let mut sequence = self.sink.open_sequence(node);
        loop {
            self.cursor.at += 1;
            self.block_node(column, After::Dash)?;
            self.sink.end_item(&mut sequence);
            if !(self.has_entry_in(column)? && self.cursor.is_at(b'-')) {
                self.depth -= 1;
                return self.sink.close_sequence(sequence);
            }
        }
    }

    #[inline]
    fn block_mapping(
        &mut self,
        properties: Properties,
        at: usize,
        mut key: Option<Leaf<'a>>,
    ) -> Result {
        let (node, line) = (self.descend(at, properties)?, self.cursor.line);
        let opened = match key {
            Some(_) => self.sink.open_block(node, Block { line, column: at - line }),
            // Only an explicit entry can have a second mapping start on its line.
            None => ControlFlow::Continue(self.sink.open_mapping(node)),
        };
        let mut mapping = match opened {
            ControlFlow::Continue(mapping) => mapping,
            ControlFlow::Break(next_line) => {
                self.cursor.enter_line(next_line);
                self.depth -= 1;
                return Ok(());
            }
        };
        let column = (at - line) as isize;
        loop {
            match key {
                Some(key) => {
                    self.key(&mut mapping, key)?;
                    self.cursor.at += 1;
                    self.block_value(column)?;
                }
                None => self.explicit_entry(&mut mapping, column)?,
            }
            self.sink.end_member(&mut mapping)?;
            if !self.has_entry_in(column)? {
                self.depth -= 1;
                return self.sink.close_mapping(mapping, self.cursor.line);
            }
            key = self.implicit_key()?;
        }
    }

    /// Reads what follows a key's `:`. Most often that is a plain scalar on the same line.
    #[inline]
    fn block_value(&mut self, column: isize) -> Result {
        self.cursor.skip_blanks();
        if !self.cursor.is_at_plain::<false>() {
            return self.block_node(column, After::Key);
        }
        let (at, content) = (self.cursor.at, Content::Plain(self.cursor.plain::<false>(column)));
        self.finish_line()?;
        self.value(Leaf { at, properties: Properties::default(), content })
    }

    /// Reads up to the `:` of an entry, unless it is explicit.
    #[inline]
    fn implicit_key(&mut self) -> Result<Option<Leaf<'a>>> {
        let (start, line) = (self.cursor.at, self.cursor.line);
        let mut key = Leaf::empty(start, Properties::default());
        if self.cursor.is_at_plain::<false>() {
            key.content = Content::Plain(Chars::Borrowed(self.cursor.plain_line::<false>()));
        } else if self.is_at_explicit() {
            return Ok(None);
        } else {
            key.properties = self.properties()?;
            match self.cursor.peek() {
                b'[' | b'{' => return compound_key(self.cursor.at),
                _ if self.is_at_line_end() => {}
                _ => key = self.block_leaf(isize::MAX, key.properties)?,
            }
        }
        match self.is_after_key(line) {
            true => Ok(Some(key)),
            false => {
                refuse(start, "a key needs `: ` after it, or this line needs more indentation")
            }
        }
    }

    /// Reads `? key` and `: value`, either of which may be missing.
    #[inline(never)]
    fn explicit_entry(&mut self, mapping: &mut S::Open, column: isize) -> Result {
        let at = self.cursor.at;
        let mut key = Leaf::empty(at, Properties::default());
        if self.cursor.peek() == b'?' {
            self.cursor.at += 1;
            let Start::Leaf(leaf) = self.block_start(column, After::Indicator)? else {
                return compound_key(at);
            };
            key = leaf;
        }
        self.key(mapping, key)?;
        if (self.cursor.at == at || self.has_entry_in(column)?) && self.cursor.is_at(b':') {
            self.cursor.at += 1;
            return self.block_node(column, After::Indicator);
        }
        self.value(Leaf::empty(at, Properties::default()))
    }

    /// Passes blanks, and returns whether a `:` makes a key of the leaf that began on `line`.
    #[inline(always)]
    fn is_after_key(&mut self, line: usize) -> bool {
        self.cursor.skip_blanks();
        self.cursor.line == line && self.cursor.is_at(b':')
    }

    /// Whether a collection may start on its parent's line, after the blanks that start at `blanks`.
    ///
    /// They are its indentation, which a tab cannot be. Only `key: value` after `-` is let off.
    #[inline(always)]
    fn may_nest(&self, after: After, blanks: usize) -> bool {
        let has_tab = || self.cursor.text.as_bytes()[blanks..self.cursor.at].contains(&b'\t');
        match after {
            After::Key => false,
            After::Dash => !self.cursor.is_at(b'-') || !has_tab(),
            After::Indicator => !has_tab(),
        }
    }

    fn is_at_explicit(&self) -> bool {
        self.cursor.is_at(b'?') || self.cursor.is_at(b':')
    }

    fn is_at_line_end(&self) -> bool {
        matches!(self.cursor.peek(), b'\n' | b'\r' | b'#' | bytes::END)
    }

    /// A list under a key may be indented just as much as the key.
    #[inline(always)]
    fn is_at_indentless(&self, parent: isize, after: After) -> bool {
        after != After::Dash
            && self.cursor.indent == parent
            && self.cursor.column() == parent
            && self.cursor.is_at(b'-')
    }

    /// Whether the current line is one more entry of the collection in `column`.
    #[inline(always)]
    fn has_entry_in(&self, column: isize) -> Result<bool> {
        match self.cursor.indent < column {
            true => Ok(false),
            false if self.cursor.column() == column => Ok(true),
            false => self.misplaced_line(),
        }
    }

    #[inline(always)]
    fn finish_line(&mut self) -> Result {
        if self.cursor.skip_to_content() { Ok(()) } else { self.text_after_value() }
    }

    #[cold]
    fn text_after_value(&self) -> Result {
        let reason = match self.cursor.peek() {
            b'#' => return self.unexpected(),
            b':' if let Some(at) = self.mistyped_key_above() => {
                return refuse(
                    at,
                    "a key needs `: ` after it, and its line only ASCII spaces before it",
                );
            }
            b':' => "`: ` is inside a value; quote the text, or correct this line's indentation",
            _ => "text follows the end of a value; look for a stray quote or bracket",
        };
        refuse(self.cursor.at, reason)
    }

    /// Where the line above starts, if it was meant as a key and has run into this one as text.
    fn mistyped_key_above(&self) -> Option<usize> {
        let before = self.cursor.text[..self.cursor.line].trim_end_matches([' ', '\r', '\n']);
        let line = before.rsplit(['\r', '\n']).next()?.trim_start_matches(' ');
        let (key, rest) = line.split_once([':', '：'])?;
        let is_glued =
            !rest.starts_with([' ', '\t', '/']) && !line.ends_with(':') && !line.contains(": ");
        let is_key = key.trim_start().chars().all(|it| it.is_alphanumeric() || "_-$".contains(it));
        (is_key && (is_glued || key.starts_with(char::is_whitespace)))
            .then(|| before.len() - line.len())
    }

    /// Refuses a line that is part of no open collection.
    #[cold]
    pub(super) fn misplaced_line<T>(&self) -> Result<T> {
        let reason = match self.cursor.is_indented_with_tab() {
            true => "a tab is used for indentation; use spaces",
            false => "this line's indentation fits no list or mapping above it",
        };
        refuse(self.cursor.at, reason)
    }
}
