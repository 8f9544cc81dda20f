//! Lines and columns for pointers, by a second pass over a file that has problems.
//!
//! A member's position is that of its key. In YAML it is found through aliases and merge keys, so
//! it is always where the text must be repaired.

use std::borrow::Cow;

use foldhash::HashMap;
use granit_parser::Event;
use jiter::{Jiter, JiterResult, Peek};

use super::{Fault, Problem};
use crate::import::is_importable;
use crate::pointer;
use crate::read::{self, Syntax};
use crate::yaml::Prepared;

/// How many characters an excerpt has on each side of the column.
const EXCERPT: (usize, usize) = (40, 60);

/// A place in a text, with the fields that a [`Problem`] has for it.
#[derive(Clone, Default, serde::Serialize)]
pub struct Position {
    line: Option<usize>,
    column: Option<usize>,
    excerpt: Option<(String, String)>,
}

/// Where each of `pointers` leads in `source`. JSON Lines count as an array of lines.
pub fn positions(source: &[u8], pointers: &[&str]) -> Vec<Position> {
    let text = read::decode(source).unwrap_or_default();
    let parsed = read::parse(&text);
    // Pointers into an imported document mean nothing in its source, which may hold credentials.
    if parsed.as_ref().is_ok_and(|parsed| is_importable(&parsed.value)) {
        return vec![Position::default(); pointers.len()];
    }
    let Ok(syntax) = parsed.map(|parsed| parsed.syntax) else {
        let line = |at: &str| Some(pointer::steps(at).next()?.parse::<usize>().ok()? + 1);
        let place =
            |at: &&str| Position { line: line(at), column: line(at).map(|_| 1), excerpt: None };
        return pointers.iter().map(place).collect();
    };
    let probe =
        |at: &&str| Problem { pointer: (*at).into(), ..Problem::new(Fault::InvalidValue, "") };
    let mut probes: Vec<_> = pointers.iter().map(probe).collect();
    locate(&mut probes, &text, syntax);
    let found = probes.into_iter().map(|Problem { pointer, line, column, excerpt, .. }| {
        (pointer, Position { line, column, excerpt })
    });
    let found: HashMap<_, _> = found.collect();
    pointers.iter().map(|at| found[*at].clone()).collect()
}

/// Gives each problem its position, sorts them by it and drops repeats.
pub(super) fn locate(problems: &mut Vec<Problem>, text: &str, syntax: Syntax) {
    if problems.is_empty() {
        return;
    }
    let pointers = problems.iter().map(|problem| problem.pointer.as_str());
    let yaml = (syntax == Syntax::Yaml).then(|| Prepared::new(text));
    let text = yaml.as_ref().map_or(text, Prepared::text);
    let restore = |part: String| match &yaml {
        Some(yaml) => yaml.restore(part.into()).into_owned(),
        None => part,
    };
    let offsets: Vec<_> = match yaml.as_ref().map(YamlIndex::of) {
        Some(yaml_index) => pointers.map(|pointer| yaml_index.offset(pointer)).collect(),
        None => json_offsets(text, pointers),
    };
    let mut placed: Vec<_> = offsets.into_iter().zip(problems.drain(..)).collect();
    placed.sort_by(|(a, x), (b, y)| {
        (a, &x.pointer, x.code, &x.message).cmp(&(b, &y.pointer, y.code, &y.message))
    });
    placed.dedup();

    // Counting goes on from the last problem, since a minified file is one long line.
    let (mut done, mut line, mut column) = (0, 1, 1);
    for (offset, mut problem) in placed {
        let offset = text.floor_char_boundary(offset);
        let passed = &text[done..offset];
        line += line_breaks(passed);
        column = match passed.rsplit_once(['\n', '\r']) {
            Some((_, start)) => start.chars().count() + 1,
            None => column + passed.chars().count(),
        };
        done = offset;
        (problem.line, problem.column) = (Some(line), Some(column));
        let (before, after) = excerpt(text.split_at(offset));
        problem.excerpt = Some((restore(before), restore(after)));
        problems.push(problem);
    }
}

/// The excerpt at a line and a column, both counted from 1.
pub(super) fn excerpt_at(text: &str, line: usize, column: usize) -> Option<(String, String)> {
    let line = text.lines().nth(line.checked_sub(1)?)?;
    let offset = line.char_indices().nth(column.saturating_sub(1)).map_or(line.len(), |at| at.0);
    Some(excerpt(line.split_at(offset)))
}

fn excerpt((before, after): (&str, &str)) -> (String, String) {
    fn cut(side: impl Iterator<Item = char>, length: usize) -> Vec<char> {
        let mut kept: Vec<_> = side.take_while(|c| !"\r\n".contains(*c)).take(length + 1).collect();
        if let Some(last) = kept.get_mut(length) {
            *last = '…';
        }
        kept
    }
    let before = cut(before.chars().rev(), EXCERPT.0);
    (before.iter().rev().collect(), cut(after.chars(), EXCERPT.1).iter().collect())
}

fn line_breaks(text: &str) -> usize {
    let line_feeds = text.bytes().filter(|&byte| byte == b'\n').count();
    line_feeds + text.split('\r').skip(1).filter(|rest| !rest.starts_with('\n')).count()
}

fn json_offsets<'a>(text: &str, pointers: impl Iterator<Item = &'a str> + Clone) -> Vec<usize> {
    let mut wanted = HashMap::default();
    for mut pointer in pointers.clone() {
        while wanted.insert(pointer, 0).is_none() {
            pointer = pointer.rsplit_once('/').unwrap_or_default().0;
        }
    }
    let jiter = Jiter::new(text.as_bytes());
    let mut scan = JsonScan { text: text.as_bytes(), jiter, at: String::new(), wanted };
    // The text has been parsed before, so this cannot fail.
    _ = scan.value(0);
    pointers.map(|pointer| scan.wanted[pointer]).collect()
}

struct JsonScan<'a, 'p> {
    text: &'a [u8],
    jiter: Jiter<'a>,
    at: String,
    /// The offsets of the pointers that were asked for and of their ancestors. All else is skipped.
    wanted: HashMap<&'p str, usize>,
}

impl JsonScan<'_, '_> {
    /// Reads the value whose key or item is the first token from `start` on.
    fn value(&mut self, start: usize) -> JiterResult<()> {
        let Some(offset) = self.wanted.get_mut(self.at.as_str()) else {
            return self.jiter.next_skip();
        };
        let is_filler = |byte: &&u8| byte.is_ascii_whitespace() || **byte == b',';
        *offset = start + self.text[start..].iter().take_while(is_filler).count();

        let parent = self.at.len();
        match self.jiter.peek()? {
            Peek::Object => {
                let mut start = self.jiter.current_index() + 1;
                let mut next = self.jiter.known_object()?;
                while let Some(key) = next {
                    pointer::push(&mut self.at, key);
                    self.value(start)?;
                    self.at.truncate(parent);
                    start = self.jiter.current_index();
                    next = self.jiter.next_key()?;
                }
            }
            Peek::Array => {
                let (mut next, mut index) = (self.jiter.known_array()?, 0);
                while next.is_some() {
                    pointer::push(&mut self.at, &index.to_string());
                    self.value(self.jiter.current_index())?;
                    self.at.truncate(parent);
                    (next, index) = (self.jiter.array_step()?, index + 1);
                }
            }
            scalar => self.jiter.known_skip(scalar)?,
        }
        Ok(())
    }
}

/// The nodes of a YAML text, numbered from 0, as a graph in which an alias is its anchor's node.
#[derive(Default)]
struct YamlIndex<'a> {
    /// For a node and a step, the offset of the key or item, and the node that it leads to.
    steps: HashMap<(usize, Cow<'a, str>), (usize, usize)>,
    /// For a mapping, what its merge keys hold. A sequence passes the search on to its items.
    merged: HashMap<usize, Vec<usize>>,
    start: usize,
}

enum Open<'a> {
    Sequence { length: usize, is_merged: bool },
    Mapping { key: Option<(Cow<'a, str>, usize)> },
}

impl<'a> YamlIndex<'a> {
    fn of(text: &'a Prepared) -> Self {
        let mut yaml_index = Self::default();
        let (mut open, mut anchors) = (Vec::<(usize, Open)>::new(), HashMap::default());
        let mut nodes = 0..;
        for (event, span) in text.events().map_while(Result::ok) {
            let offset = span.start.byte_offset().unwrap_or_default();
            let (anchor, name, mut opened) = match event {
                Event::Scalar { value, anchor_id, .. } => (anchor_id, text.restore(value), None),
                Event::Alias { anchor_id, .. } => (anchor_id, "".into(), None),
                Event::MappingStart { anchor_id, .. } => {
                    (anchor_id, "".into(), Some(Open::Mapping { key: None }))
                }
                Event::SequenceStart { anchor_id, .. } => {
                    (anchor_id, "".into(), Some(Open::Sequence { length: 0, is_merged: false }))
                }
                Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                    match (open.pop(), open.is_empty()) {
                        (_, true) => break,
                        _ => continue,
                    }
                }
                _ => continue,
            };
            let fresh = nodes.next().unwrap_or_default();
            let node = if anchor == 0 { fresh } else { *anchors.entry(anchor).or_insert(fresh) };
            match open.last_mut() {
                None if opened.is_none() => nodes = 0..,
                None => yaml_index.start = offset,
                Some((parent, Open::Sequence { is_merged: true, .. })) => {
                    yaml_index.merged.entry(*parent).or_default().push(node);
                }
                Some((parent, Open::Sequence { length, .. })) => {
                    yaml_index.steps.insert((*parent, length.to_string().into()), (offset, node));
                    *length += 1;
                }
                Some((parent, Open::Mapping { key })) => match key.take() {
                    None => *key = Some((name, offset)),
                    Some((key, _)) if key == "<<" => {
                        yaml_index.merged.entry(*parent).or_default().push(node);
                        if let Some(Open::Sequence { is_merged, .. }) = &mut opened {
                            *is_merged = true;
                        }
                    }
                    Some((key, offset)) => {
                        _ = yaml_index.steps.insert((*parent, key), (offset, node))
                    }
                },
            }
            open.extend(opened.map(|opened| (node, opened)));
        }
        yaml_index
    }

    /// The offset of `pointer`, or else of its nearest ancestor.
    fn offset(&self, pointer: &str) -> usize {
        let (mut offset, mut node) = (self.start, 0);
        for step in pointer::steps(pointer) {
            let Some(next) = self.step(node, &step) else { break };
            (offset, node) = next;
        }
        offset
    }

    fn step(&self, node: usize, step: &str) -> Option<(usize, usize)> {
        let mut unsearched = vec![node];
        let mut seen = foldhash::HashSet::default();
        while let Some(node) = unsearched.pop() {
            if let Some(found) = self.steps.get(&(node, step.into())) {
                return Some(*found);
            }
            let merged = self.merged.get(&node).into_iter().flatten();
            unsearched.extend(merged.rev().filter(|&&node| seen.insert(node)));
        }
        None
    }
}
