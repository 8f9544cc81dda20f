//! Lines and columns for pointers, by a second pass over a file that has problems.
//!
//! A member's position is that of its key. In YAML it is found through aliases and merge keys, so
//! it is always where the text must be repaired.

use foldhash::HashMap;
use jiter::{Jiter, JiterResult, Peek};

use super::{Fault, Problem};
use crate::import::is_importable;
use crate::lines::TextPosition;
use crate::read::{self, Syntax};
use crate::{pointer, yaml};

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
    let offsets = match syntax {
        Syntax::Json => json_offsets(text, pointers),
        Syntax::Yaml => yaml::offsets(text, pointers),
    };
    let mut placed: Vec<_> = offsets.into_iter().zip(problems.drain(..)).collect();
    placed.sort_by(|(a, x), (b, y)| {
        (a, &x.pointer, x.code, &x.message).cmp(&(b, &y.pointer, y.code, &y.message))
    });
    placed.dedup();

    let mut position = TextPosition::START;
    for (offset, mut problem) in placed {
        position = position.advance(text, offset);
        (problem.line, problem.column) = (Some(position.line), Some(position.column));
        problem.excerpt = Some(excerpt(text.split_at(position.offset)));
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
