//! Builds the tree. Aliases become copies, and merge keys are applied.

use std::ops::ControlFlow;

use foldhash::HashMap;

use super::fault::{Result, compound_key, refuse, too_deep};
use super::parse::parse;
use super::sink::{Anchor, Block, Key, Node, Sink};
use super::{repeats, scalar};
use crate::Error;
use crate::json::object_cache::{self, ObjectCache};
use crate::json::{Json, MAX_DEPTH, Object, Observations, Parsed, Size, Summary, Syntax, Text};

/// How much the aliases of one file may stand for.
const ALIAS_MEGABYTES: usize = 64;

pub(crate) fn read(text: &str) -> std::result::Result<Parsed, Error> {
    let built = parse(text, Builder::new(text.as_bytes()));
    let Builder { root, observed, .. } = built.map_err(|it| Error::Yaml(it.in_text(text)))?;
    Ok(observed.into_parsed(root.ok_or(Error::Empty)?, Syntax::Yaml))
}

/// Children wait on the stacks, so each container is allocated once, at its exact size.
struct Builder<'a> {
    text: &'a [u8],
    keys: Vec<Text>,
    values: Vec<Json>,
    /// What each `<<` brings, after how many of its mapping's own members.
    merges: Vec<(usize, Object)>,
    /// The one document that is not empty.
    root: Option<Json>,
    observed: Observations,
    anchors: HashMap<Anchor, Anchored>,
    /// An anchor keeps a copy of its arrays, so nested anchors multiply what aliases expanded.
    anchor_room: usize,
    copied: usize,
    object_cache: ObjectCache<'a>,
    /// Where the latest anchor or alias is. Text that has one is not cached.
    last_link: usize,
    /// Where the latest key is that [`Summary::may_refer`] is about.
    last_reference: usize,
    /// The deepest level that the innermost open mapping has reached.
    deepest: usize,
}

struct Open {
    node: Node,
    first_value: usize,
    first_merge: usize,
    /// The observations' marks before the collection and before its current child.
    first_mark: usize,
    mark: usize,
    outer_deepest: usize,
    /// Where the current key is, if it is `<<`.
    merge_key: Option<usize>,
    /// For a block mapping, what it is cached under and where its text starts.
    source: Option<(object_cache::Key, usize)>,
}

struct Anchored {
    value: Json,
    /// What each use of it is charged, and how deep it is.
    size: Size,
}

impl Anchored {
    fn new(value: Json) -> Self {
        /// A copy shares objects and strings, but each item of an array takes memory of its own.
        fn items(value: &Json) -> usize {
            value.as_array().map_or(0, |all| all.len() + all.iter().map(items).sum::<usize>())
        }
        let Size { bytes, depth } = Size::of(&value);
        Self { size: Size { bytes: bytes + items(&value) * size_of::<Json>(), depth }, value }
    }
}

impl<'a> Builder<'a> {
    fn new(text: &'a [u8]) -> Self {
        Self {
            text,
            keys: Vec::new(),
            values: Vec::new(),
            merges: Vec::new(),
            root: None,
            observed: Observations::default(),
            anchors: HashMap::default(),
            anchor_room: (ALIAS_MEGABYTES << 20) + size_of::<Json>() * text.len(),
            copied: 0,
            object_cache: ObjectCache::for_text(text),
            last_link: 0,
            last_reference: 0,
            deepest: 0,
        }
    }

    #[inline(always)]
    fn open(&mut self, node: Node) -> Open {
        Open {
            node,
            first_value: self.values.len(),
            first_merge: self.merges.len(),
            first_mark: self.observed.mark(),
            mark: self.observed.mark(),
            outer_deepest: std::mem::replace(&mut self.deepest, node.depth),
            merge_key: None,
            source: None,
        }
    }

    #[inline(always)]
    fn close(&mut self, open: &Open, value: Json) -> Result {
        self.deepest = self.deepest.max(open.outer_deepest);
        self.values.push(value);
        self.anchor_last_value(open.node)
    }

    #[inline(always)]
    fn anchor_last_value(&mut self, node: Node) -> Result {
        match (node.anchor, self.values.last()) {
            (Some(anchor), Some(value)) => self.remember(anchor, value.clone()),
            _ => Ok(()),
        }
    }

    #[cold]
    fn remember(&mut self, anchor: Anchor, value: Json) -> Result {
        // Measuring takes no longer than what it charges, so the budget bounds that too.
        let anchored = Anchored::new(value);
        let Some(room) = self.anchor_room.checked_sub(anchored.size.bytes) else {
            return too_large(anchor);
        };
        (self.anchor_room, self.last_link) = (room, self.last_link.max(anchor));
        self.anchors.insert(anchor, anchored);
        Ok(())
    }

    fn copy(&mut self, node: Node, anchor: Anchor) -> Result<Json> {
        let Some(Anchored { value, size }) = self.anchors.get(&anchor) else {
            return refuse(
                node.at,
                "an alias stands inside its own anchor; use $ref for recursion",
            );
        };
        (self.copied, self.last_link) = (self.copied + size.bytes, node.at);
        if self.copied > ALIAS_MEGABYTES << 20 {
            return too_large(node.at);
        }
        if node.depth + size.depth > MAX_DEPTH {
            return too_deep(node.at);
        }
        Ok(value.clone())
    }

    /// Moves the value of the `<<` at `at` from the members to the merges.
    #[cold]
    fn take_merge(&mut self, mapping: &Open, at: usize) -> Result {
        self.keys.pop();
        let value = self.values.pop().unwrap_or_default();
        for source in value.as_array().unwrap_or(std::slice::from_ref(&value)) {
            let Json::Object(source) = source else { return refuse(at, "`<<` needs a mapping") };
            self.merges.push((self.values.len() - mapping.first_value, source.clone()));
        }
        Ok(())
    }
}

impl Sink for Builder<'_> {
    type Open = Open;

    #[inline(always)]
    fn scalar(&mut self, node: Node, text: &str, is_typed: bool) -> Result {
        if is_typed && let Some(value) = scalar::resolve(text) {
            self.values.push(value);
        } else if let Json::String(slot) = self.values.push_mut(room_for(text).into()) {
            slot.push_str(text);
        }
        self.anchor_last_value(node)
    }

    fn alias(&mut self, node: Node, anchor: Anchor) -> Result {
        let value = self.copy(node, anchor)?;
        self.values.push(value);
        Ok(())
    }

    #[inline]
    fn open_sequence(&mut self, node: Node) -> Open {
        self.open(node)
    }

    #[inline]
    fn end_item(&mut self, sequence: &mut Open) {
        self.observed.item(sequence.mark, self.values.len() - 1 - sequence.first_value);
        sequence.mark = self.observed.mark();
    }

    #[inline]
    fn close_sequence(&mut self, sequence: Open) -> Result {
        let items = self.values.drain(sequence.first_value..).collect();
        self.close(&sequence, Json::Array(items))
    }

    #[inline]
    fn open_mapping(&mut self, node: Node) -> Open {
        self.open(node)
    }

    #[inline]
    fn open_block(&mut self, node: Node, block: Block) -> ControlFlow<usize, Open> {
        let rest = &self.text[block.line..];
        let key = repeats::key(rest, block.column);
        if let Some(cached) = self.object_cache.get(key, rest)
            && node.anchor.is_none()
            && node.depth + cached.levels_below < MAX_DEPTH
            && repeats::ends_mapping(&rest[cached.text.len()..], block.column)
        {
            self.values.push(cached.object.clone().into());
            self.deepest = self.deepest.max(node.depth + cached.levels_below);
            if cached.object.summary().may_refer {
                self.last_reference = node.at;
            }
            return ControlFlow::Break(block.line + cached.text.len());
        }
        ControlFlow::Continue(Open { source: Some((key, block.line)), ..self.open(node) })
    }

    #[inline(always)]
    fn key(&mut self, mapping: &mut Open, node: Node, key: Key) -> Result {
        let text = match key {
            Key::Text(text) => text,
            Key::Merge => {
                mapping.merge_key = Some(node.at);
                "<<"
            }
            Key::Alias(anchor) => {
                let text = match self.copy(node, anchor)? {
                    Json::String(text) => text,
                    Json::Array(_) | Json::Object(_) => return compound_key(node.at),
                    other => other.to_string().into(),
                };
                self.keys.push(text);
                return Ok(());
            }
        };
        if Summary::is_referring(text) {
            self.last_reference = node.at;
        }
        self.keys.push_mut(room_for(text)).push_str(text);
        node.anchor.map_or(Ok(()), |anchor| self.remember(anchor, text.into()))
    }

    #[inline(always)]
    fn end_member(&mut self, mapping: &mut Open) -> Result {
        if let Some(at) = mapping.merge_key.take() {
            self.take_merge(mapping, at)?;
        } else if let (Some(key), Some(value)) = (self.keys.last(), self.values.last()) {
            self.observed.member(mapping.mark, key, value);
        }
        mapping.mark = self.observed.mark();
        Ok(())
    }

    #[inline]
    fn close_mapping(&mut self, mapping: Open, end: usize) -> Result {
        let values = self.values.drain(mapping.first_value..);
        let keys = self.keys.drain(self.keys.len() - values.len()..);
        let written = (self.merges.len() > mapping.first_merge).then(|| keys.as_slice().to_vec());
        let mut object = match Object::are_few_and_distinct(keys.as_slice()) {
            true => Object::of_few_distinct(keys, values),
            false => self.observed.object(keys.zip(values)),
        };
        if let Some(written) = written {
            object = merge(&object, &written, self.merges.drain(mapping.first_merge..).as_slice());
        }
        let levels_below = self.deepest - mapping.node.depth;
        // What an alias brings has not been seen here.
        if self.last_link < mapping.node.at {
            let may_refer = self.last_reference >= mapping.node.at;
            object.summarize(Summary {
                levels: levels_below as u16 + 1,
                may_refer,
                is_ascii: false,
            });
        }
        // A repeated key must be reported at each of its places.
        if let Some((key, start)) = mapping.source
            && self.last_link < start
            && self.observed.mark() == mapping.first_mark
        {
            self.object_cache.insert(key, &self.text[start..end], &mut object, levels_below);
        }
        self.close(&mapping, object.into())
    }

    fn end_document(&mut self, at: usize) -> Result {
        match self.values.pop().filter(|value| *value != Json::Null) {
            Some(_) if self.root.is_some() => {
                return refuse(at, "a file holds one spec, but a second document starts");
            }
            Some(value) => self.root = Some(value),
            None => {}
        }
        Ok(())
    }
}

/// A string is best filled where it will stay.
#[inline(always)]
fn room_for(text: &str) -> Text {
    Text::with_capacity(text.len())
}

fn too_large<T>(at: usize) -> Result<T> {
    refuse(at, format!("aliases expand to more than {ALIAS_MEGABYTES} MB"))
}

/// A mapping's own members win wherever they stand, and then the earlier of its sources.
///
/// `written` are its own keys as they were written, repeats included.
fn merge(own: &Object, written: &[Text], sources: &[(usize, Object)]) -> Object {
    let mut merged = Object::new();
    let mut members = written.iter().filter_map(|key| Some((key.clone(), own.get(key)?.clone())));
    let mut taken = 0;
    for (after, source) in sources {
        merged.extend(members.by_ref().take(after - taken));
        taken = *after;
        for (key, value) in source {
            if !merged.contains(key) {
                merged.insert(key.clone(), value.clone());
            }
        }
    }
    merged.extend(members);
    merged
}
