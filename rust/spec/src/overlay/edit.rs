//! Carrying out actions on a tree.
//!
//! The JSONPath library queries `serde_json` values, which keep no key order. So queries run on a
//! mirror of the tree, and every edit is made to both. The mirror is built once, not per action.

use serde_json::Value;
use serde_json_path::{JsonPath, PathElement};

use super::read::{Action, Change};
use crate::json::{Json, MAX_DEPTH, Size, pointer};

/// How much all actions may add together. Each `copy` could double the document.
const ADDED_MEGABYTES: usize = 64;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Key(String),
    Index(usize),
}

pub(super) struct Editor<'a> {
    tree: &'a mut Json,
    mirror: Value,
    added: usize,
}

impl<'a> Editor<'a> {
    pub fn new(tree: &'a mut Json) -> Self {
        Self { mirror: mirrored(tree), tree, added: 0 }
    }

    /// Returns whether the target matched anything.
    pub fn run(&mut self, action: &Action, checks_kinds: bool) -> Result<bool, String> {
        let places = self.select(&action.target);
        match &action.change {
            _ if places.is_empty() => return Ok(false),
            Change::None => {}
            Change::Remove => self.remove(&places)?,
            Change::Update(value) => self.update(&places, value, checks_kinds)?,
            Change::Copy(from) => {
                let found = self.select(from);
                let [place] = &found[..] else {
                    return Err(format!("\"copy\" selects {} nodes, not one", found.len()));
                };
                let value = self.node(place).0.clone();
                self.update(&places, &value, checks_kinds)?;
            }
        }
        Ok(true)
    }

    /// The distinct places that `query` selects. Children come before their parents, and later
    /// items before earlier ones, so that no edit moves a place that is still to come.
    fn select(&self, query: &JsonPath) -> Vec<Vec<Step>> {
        let step = |element: &PathElement<'_>| match element {
            PathElement::Name(name) => Step::Key((*name).to_owned()),
            PathElement::Index(index) => Step::Index(*index),
        };
        let found = query.query_located(&self.mirror);
        let mut places: Vec<Vec<_>> =
            found.locations().map(|path| path.iter().map(step).collect()).collect();
        places.sort_unstable_by(|a, b| b.cmp(a));
        places.dedup();
        places
    }

    fn node(&mut self, place: &[Step]) -> (&mut Json, &mut Value) {
        let found =
            place.iter().try_fold((&mut *self.tree, &mut self.mirror), |nodes, step| match step {
                Step::Key(key) => nodes.0.as_object_mut()?.get_mut(key).zip(nodes.1.get_mut(key)),
                Step::Index(at) => nodes.0.as_array_mut()?.get_mut(*at).zip(nodes.1.get_mut(*at)),
            });
        found.expect("the mirror has the tree's shape, and no edit moves a later place")
    }

    /// Removes all of a parent's children in one pass, since each removal alone shifts the rest.
    fn remove(&mut self, places: &[Vec<Step>]) -> Result<(), String> {
        let children: Option<Vec<_>> = places.iter().map(|place| place.split_last()).collect();
        let mut children = children.ok_or("the whole document cannot be removed")?;
        children.sort_unstable_by(|a, b| b.1.cmp(a.1).then(a.0.cmp(b.0)));
        for siblings in children.chunk_by(|a, b| a.1 == b.1) {
            let stays = |step: Step| siblings.binary_search_by(|it| it.0.cmp(&step)).is_err();
            match self.node(siblings[0].1) {
                (Json::Object(object), Value::Object(mirror)) => {
                    object.retain(|key, _| stays(Step::Key(key.to_string())));
                    mirror.retain(|key, _| object.contains(key));
                }
                (Json::Array(items), Value::Array(mirror)) => {
                    let flags = Vec::from_iter((0..items.len()).map(Step::Index).map(stays));
                    let (mut ours, mut theirs) = (flags.iter(), flags.iter());
                    items.retain(|_| ours.next() == Some(&true));
                    mirror.retain(|_| theirs.next() == Some(&true));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn update(&mut self, places: &[Vec<Step>], value: &Json, checks: bool) -> Result<(), String> {
        let size = Size::of(value);
        self.added = self.added.saturating_add(size.bytes.saturating_mul(places.len()));
        if self.added > ADDED_MEGABYTES * 1_000_000 {
            return Err(format!("the overlays add more than {ADDED_MEGABYTES} MB"));
        }
        let first = kind(self.node(&places[0]).0);
        if checks && places.iter().any(|place| kind(self.node(place).0) != first) {
            return Err("its target selects a mix of objects, arrays and primitives".into());
        }
        for place in places {
            if place.len() + size.depth >= MAX_DEPTH {
                return Err(format!("the document would nest deeper than {MAX_DEPTH} levels"));
            }
            let mut at = String::new();
            place.iter().for_each(|step| match step {
                Step::Key(key) => pointer::push(&mut at, key),
                Step::Index(index) => pointer::push(&mut at, &index.to_string()),
            });
            match self.node(place) {
                (Json::Array(items), Value::Array(mirror)) if value.as_array().is_none() => {
                    items.push(value.clone());
                    mirror.push(mirrored(value));
                }
                // An object is only ever merged into, in either version.
                (node, mirror) => {
                    let checks =
                        checks || node.as_object().is_some() && value.as_object().is_none();
                    merge(node, mirror, value, checks, &mut at)?;
                }
            }
        }
        Ok(())
    }
}

/// Merges `value` into `node`, which is at the pointer `at`.
fn merge(
    node: &mut Json,
    mirror: &mut Value,
    value: &Json,
    checks_kinds: bool,
    at: &mut String,
) -> Result<(), String> {
    match (node, mirror, value) {
        (Json::Object(object), Value::Object(mirror), Json::Object(members)) => {
            for (key, member) in members {
                if let Some((old, mirror)) = object.get_mut(key).zip(mirror.get_mut(key.as_str())) {
                    let length = at.len();
                    pointer::push(at, key);
                    merge(old, mirror, member, checks_kinds, at)?;
                    at.truncate(length);
                } else {
                    object.insert(key.clone(), member.clone());
                    mirror.insert(key.to_string(), mirrored(member));
                }
            }
        }
        (Json::Array(items), Value::Array(mirror), Json::Array(more)) => {
            items.extend_from_slice(more);
            mirror.extend(more.iter().map(mirrored));
        }
        // The standard's own example has `components:` with nothing below it.
        (Json::Object(_) | Json::Array(_), _, Json::Null) => {}
        (node, _, _) if checks_kinds && kind(node) != kind(value) => {
            return Err(format!(
                "#{at} is {}, into which {} cannot be merged; remove it in an earlier action",
                kind(node),
                kind(value)
            ));
        }
        (node, mirror, _) => (*node, *mirror) = (value.clone(), mirrored(value)),
    }
    Ok(())
}

fn kind(value: &Json) -> &'static str {
    match value {
        Json::Object(_) => "an object",
        Json::Array(_) => "an array",
        _ => "a primitive",
    }
}

fn mirrored(value: &Json) -> Value {
    match value {
        Json::Null => Value::Null,
        Json::Bool(flag) => Value::Bool(*flag),
        Json::Number(number) => number.as_str().parse().map_or(Value::Null, Value::Number),
        Json::String(text) => Value::String(text.to_string()),
        Json::Array(items) => items.iter().map(mirrored).collect(),
        Json::Object(object) => {
            Value::Object(object.iter().map(|(key, it)| (key.to_string(), mirrored(it))).collect())
        }
    }
}
