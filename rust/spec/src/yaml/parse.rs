//! YAML events to a tree. Aliases become copies, and merge keys are applied.

use foldhash::HashMap;
use granit_parser::{Event, Marker, Parser, ScalarStyle, StrInput, Tag};

use super::{Prepared, scalar};
use crate::Error;
use crate::json::{Json, MAX_DEPTH, Object, Observations, Size, SyntaxError, Text};
use crate::json::{Parsed, Syntax};

/// How much the aliases of one file may stand for.
const ALIAS_MEGABYTES: usize = 64;

pub(crate) fn read(text: &str) -> Result<Parsed, Error> {
    let prepared = Prepared::new(text);
    let mut builder = Builder {
        text: &prepared,
        events: prepared.events(),
        at: Marker::default(),
        anchors: HashMap::default(),
        anchor_room: (ALIAS_MEGABYTES << 20) + size_of::<Json>() * text.len(),
        copied: 0,
        observed: Observations::default(),
    };
    let value = builder.stream().map_err(Error::Yaml)?.ok_or(Error::Empty)?;
    Ok(builder.observed.into_parsed(value, Syntax::Yaml))
}

struct Builder<'a> {
    text: &'a Prepared<'a>,
    events: Parser<'a, StrInput<'a>>,
    /// Where the latest event starts.
    at: Marker,
    anchors: HashMap<usize, Anchored>,
    /// An anchor keeps a copy of its arrays, so nested anchors multiply what aliases expanded.
    anchor_room: usize,
    copied: usize,
    observed: Observations,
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
    fn fault(&self, reason: impl Into<String>) -> SyntaxError {
        SyntaxError { reason: reason.into(), line: self.at.line(), column: self.at.col() + 1 }
    }

    fn too_deep(&self) -> SyntaxError {
        self.fault(format!("nesting deeper than {MAX_DEPTH} levels"))
    }

    fn too_large(&self) -> SyntaxError {
        self.fault(format!("aliases expand to more than {ALIAS_MEGABYTES} MB"))
    }

    fn next(&mut self) -> Result<Event<'a>, SyntaxError> {
        match self.events.next_event() {
            Some(Ok((event, span))) => {
                self.at = span.start;
                Ok(event)
            }
            Some(Err(error)) => {
                self.at = *error.marker();
                Err(match error.kind() {
                    granit_parser::ErrorKind::RecursionLimitExceeded => self.too_deep(),
                    _ => self.fault(error.info()),
                })
            }
            None => Err(self.fault("the text ends too early")),
        }
    }

    /// The one document that is not empty.
    fn stream(&mut self) -> Result<Option<Json>, SyntaxError> {
        let mut found = None;
        loop {
            let event = self.next()?;
            if matches!(event, Event::StreamEnd { .. }) {
                return Ok(found);
            }
            let start = self.at;
            let value = if event.is_node() { self.value(event, 0)? } else { Json::Null };
            if value != Json::Null && found.replace(value).is_some() {
                self.at = start;
                return Err(self.fault("a file holds one spec, but a second document starts"));
            }
        }
    }

    fn value(&mut self, event: Event<'a>, depth: usize) -> Result<Json, SyntaxError> {
        let (value, anchor) = match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                (self.scalar(&self.text.restore(value), style, tag.as_deref())?, anchor_id)
            }
            Event::Alias { anchor_id, .. } => return self.alias(anchor_id, depth),
            _ if depth == MAX_DEPTH => return Err(self.too_deep()),
            Event::SequenceStart { anchor_id, .. } => (self.sequence(depth + 1)?, anchor_id),
            Event::MappingStart { anchor_id, .. } => (self.mapping(depth + 1)?, anchor_id),
            _ => return Err(self.fault("expected a value")),
        };
        if anchor != 0 {
            // Measuring takes no longer than what it charges, so the budget bounds that too.
            let anchored = Anchored::new(value.clone());
            let room = self.anchor_room.checked_sub(anchored.size.bytes);
            self.anchor_room = room.ok_or_else(|| self.too_large())?;
            self.anchors.insert(anchor, anchored);
        }
        Ok(value)
    }

    fn scalar(
        &self,
        text: &str,
        style: ScalarStyle,
        tag: Option<&Tag>,
    ) -> Result<Json, SyntaxError> {
        let is_typed = match tag {
            None => matches!(style, ScalarStyle::Plain { .. }),
            // `!include` and its kind stand for content that only their own tool can supply.
            Some(tag)
                if tag.original_handle() == "!"
                    && !tag.suffix().is_empty()
                    && tag.suffix() != "!" =>
            {
                return Err(self.fault(format!("the tag {} has no meaning here", tag.original())));
            }
            Some(tag) => matches!(tag.core_suffix(), Some("null" | "bool" | "int" | "float")),
        };
        Ok(is_typed.then(|| scalar::resolve(text)).flatten().unwrap_or_else(|| text.into()))
    }

    fn alias(&mut self, anchor: usize, depth: usize) -> Result<Json, SyntaxError> {
        let Some(Anchored { value, size }) = self.anchors.get(&anchor) else {
            return Err(self.fault("an alias stands inside its own anchor; use $ref for recursion"));
        };
        self.copied += size.bytes;
        if self.copied > ALIAS_MEGABYTES << 20 {
            return Err(self.too_large());
        }
        if depth + size.depth > MAX_DEPTH {
            return Err(self.too_deep());
        }
        Ok(value.clone())
    }

    fn sequence(&mut self, depth: usize) -> Result<Json, SyntaxError> {
        let mut items = Vec::new();
        loop {
            let event = self.next()?;
            if matches!(event, Event::SequenceEnd { .. }) {
                items.shrink_to_fit();
                return Ok(items.into());
            }
            let mark = self.observed.mark();
            let item = self.value(event, depth)?;
            self.observed.item(mark, items.len());
            items.push(item);
        }
    }

    fn mapping(&mut self, depth: usize) -> Result<Json, SyntaxError> {
        let mut own = Vec::new();
        // What each `<<` brings, after how many of the mapping's own members.
        let mut merges = Vec::new();
        loop {
            let (key, merges_in) = match self.next()? {
                Event::MappingEnd { .. } => break,
                Event::Scalar { value, style, anchor_id, .. } => {
                    let value = self.text.restore(value);
                    if anchor_id != 0 {
                        self.anchors.insert(anchor_id, Anchored::new(Json::from(&*value)));
                    }
                    (
                        Text::from(&*value),
                        value == "<<" && matches!(style, ScalarStyle::Plain { .. }),
                    )
                }
                Event::Alias { anchor_id, .. } => match self.alias(anchor_id, depth)? {
                    Json::String(text) => (text, false),
                    Json::Array(_) | Json::Object(_) => return Err(self.compound_key()),
                    other => (other.to_string().into(), false),
                },
                _ => return Err(self.compound_key()),
            };
            let (mark, event) = (self.observed.mark(), self.next()?);
            let value = self.value(event, depth)?;
            if merges_in {
                for source in value.as_array().unwrap_or(std::slice::from_ref(&value)) {
                    let source =
                        source.as_object().ok_or_else(|| self.fault("`<<` needs a mapping"))?;
                    merges.push((own.len(), source.clone()));
                }
            } else {
                self.observed.member(mark, &key, &value);
                own.push((key, value));
            }
        }
        let own = self.observed.object(own.into_iter());
        Ok(if merges.is_empty() { own } else { merge(&own, &merges) }.into())
    }

    fn compound_key(&self) -> SyntaxError {
        self.fault("a key is a list or a mapping; quote text that starts with `{` or `[`")
    }
}

/// A mapping's own members win wherever they stand, and then the earlier of its sources.
fn merge(own: &Object, sources: &[(usize, Object)]) -> Object {
    let mut merged = Object::new();
    let mut members = own.iter().cloned();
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[rustfmt::skip]
    fn yaml_becomes_the_json_that_it_means() {
        for (yaml, json) in [
            ("200: no\n1.10: '1'\nnull:\n", r#"{"200":"no","1.10":"1","null":null}"#),
            ("a: !!str 1\nb: !!float '1e3'\nc: ! 2\nd: |\n  x\n", r#"{"a":"1","b":1e3,"c":"2","d":"x\n"}"#),
            ("- &a {x: 1, y: 2}\n- {y: 3, <<: *a}\n- {<<: *a, x: 4}\n- *a", r#"[{"x":1,"y":2},{"y":3,"x":1},{"x":4,"y":2},{"x":1,"y":2}]"#),
            ("<<: [{a: 1}, {a: 2, b: 2}]\n'<<': 3", r#"{"a":1,"b":2,"<<":3}"#),
            ("a\u{92}: [it\u{92}s, '\u{7f}\u{85}\u{9f}'] # \u{80}", "{\"a\u{92}\":[\"it\u{92}s\",\"\u{7f}\u{85}\u{9f}\"]}"),
            ("---\n---\na: 1\n...\n---\n", r#"{"a":1}"#),
        ] {
            let parsed = read(yaml).unwrap();
            assert_eq!((parsed.value.to_string(), parsed.repeated), (json.into(), vec![]));
        }
    }

    #[test]
    fn refusals_name_the_cause_and_the_line() {
        let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
        let bomb = format!("a0: &a0 lol\n{}", String::from_iter((1..30).map(level)));
        let nest = |inner: &str| format!("{}{inner}{}", "[".repeat(200), "]".repeat(200));
        for (yaml, cause) in [
            (&*bomb, "aliases expand to more than 64 MB at line 8"),
            (
                &format!("a: &a {}\nb: {}", nest("1"), nest("*a")),
                "deeper than 256 levels at line 2",
            ),
            (&"- ".repeat(9000), "deeper than 256 levels at line 1"),
            (&format!("a: {}", "[".repeat(9000)), "deeper than 256 levels at line 1"),
            ("a: &a\n  b: *a", "inside its own anchor; use $ref for recursion at line 2"),
            ("a: 1\n---\nb: 2", "a second document starts at line 3"),
            ("a: 1\nb: {{name}}", "quote text that starts with `{` or `[` at line 2"),
            ("a: !include b.yaml", "the tag !include has no meaning here at line 1"),
            ("<<: 1", "`<<` needs a mapping at line 1"),
            ("a:\n\tb: 1", "tab"),
            ("a: \"\\uFDD0\"\nb: \u{80}", "`\\u{80}' at line 2"),
        ] {
            let message = read(yaml).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
