//! Anchors, the aliases that name them, and tags.

use percent_encoding::percent_decode_str;

use super::{Parser, Properties, Tag};
use crate::yaml::fault::{Result, refuse};
use crate::yaml::scan::bytes::{is_flow_indicator, is_space};
use crate::yaml::sink::Anchor;

const CORE_PREFIX: &str = "tag:yaml.org,2002:";

impl Properties {
    /// Adds those that were written later for the same node, which is at `at`.
    #[inline(always)]
    pub(super) fn join(self, later: Self, at: usize) -> Result<Self> {
        if self.anchor.and(later.anchor).is_some() || self.tag.and(later.tag).is_some() {
            return refuse(at, "a value has two anchors or two tags");
        }
        Ok(Self { anchor: self.anchor.or(later.anchor), tag: self.tag.or(later.tag) })
    }

    pub(super) fn forbid_on_alias(self, at: usize) -> Result {
        match self == Self::default() {
            true => Ok(()),
            false => refuse(at, "an alias cannot have an anchor or a tag"),
        }
    }
}

impl<'a, S> Parser<'a, S> {
    #[inline(always)]
    pub(super) fn is_at_property(&self) -> bool {
        matches!(self.cursor.peek(), b'&' | b'!')
    }

    /// Reads the anchor and tag that are next on this line, and the blanks after them.
    pub(super) fn properties(&mut self) -> Result<Properties> {
        let mut properties = Properties::default();
        while self.is_at_property() {
            let at = self.cursor.at;
            let next = if self.cursor.peek() == b'&' {
                let name = self.name()?;
                self.anchors.insert(name, at);
                Properties { anchor: Some(at), tag: None }
            } else {
                Properties { anchor: None, tag: Some(self.tag()?) }
            };
            properties = properties.join(next, at)?;
            self.cursor.skip_blanks();
        }
        Ok(properties)
    }

    pub(super) fn alias(&mut self) -> Result<Anchor> {
        let (at, name) = (self.cursor.at, self.name()?);
        match self.anchors.get(name) {
            Some(&anchor) => Ok(anchor),
            None => refuse(at, "an alias names no earlier anchor; quote text that starts with `*`"),
        }
    }

    /// Reads a `&` or `*` and the name after it.
    fn name(&mut self) -> Result<&'a str> {
        let (at, indicator) = (self.cursor.at, char::from(self.cursor.peek()));
        self.cursor.at += 1;
        match self.cursor.take_while(|byte| !is_space(byte) && !is_flow_indicator(byte)) {
            "" => refuse(at, format!("`{indicator}` lacks a name; quote text that starts with it")),
            name => Ok(name),
        }
    }

    fn tag(&mut self) -> Result<Tag> {
        let at = self.cursor.at;
        let malformed = || refuse(at, "a tag is malformed; quote text that starts with `!`");
        let (handle, suffix) = if self.cursor.rest().starts_with("!<") {
            self.cursor.at += 2;
            let uri = self.cursor.take_while(is_in_uri);
            if self.cursor.peek() != b'>' {
                return malformed();
            }
            self.cursor.at += 1;
            ("", uri)
        } else {
            let handle = self.tag_handle();
            let is_in_suffix = |byte| is_in_uri(byte) && !is_flow_indicator(byte) && byte != b'!';
            (handle, self.cursor.take_while(is_in_suffix))
        };
        let next = self.cursor.peek();
        if !(is_space(next) || b",]}".contains(&next)) || suffix.is_empty() && handle != "!" {
            return malformed();
        }
        let prefix = match (handle, self.tag_prefixes.get(handle)) {
            ("!", _) => return Ok(if suffix.is_empty() { Tag::Other } else { Tag::Local(at) }),
            (_, Some(&prefix)) => prefix,
            ("!!", None) => CORE_PREFIX,
            ("", None) => "",
            _ => return refuse(at, format!("no %TAG directive declares the handle {handle}")),
        };
        // Lazily, since a long prefix can be used many times.
        let uri = percent_decode_str(prefix).chain(percent_decode_str(suffix));
        let is_named = |name: &str| uri.clone().eq(CORE_PREFIX.bytes().chain(name.bytes()));
        let is_typed = ["null", "bool", "int", "float"].into_iter().any(is_named);
        Ok(if is_typed { Tag::Typed } else { Tag::Other })
    }

    /// Reads `!`, `!!` or `!name!`.
    pub(super) fn tag_handle(&mut self) -> &'a str {
        let rest = self.cursor.rest();
        let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_".contains(byte);
        let name = rest.bytes().skip(1).take_while(is_in_name).count();
        let length = if rest[1 + name..].starts_with('!') { name + 2 } else { 1 };
        self.cursor.at += length;
        &rest[..length]
    }

    /// `!include` and its kind stand for content that only their own tool can supply.
    #[cold]
    pub(super) fn local_tag(&self, at: usize) -> Result {
        let is_after = |next: char| next.is_ascii_whitespace() || ",]}".contains(next);
        let tag = self.cursor.text[at..].split(is_after).next().unwrap_or_default();
        refuse(at, format!("the tag {tag} has no meaning here"))
    }
}

fn is_in_uri(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-#;/?:@&=+$,_.!~*'()[]%".contains(&byte)
}
