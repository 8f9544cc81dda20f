//! Our YAML parser and granit-parser read the same tree from a text, or both refuse it.
//!
//! They also agree on which keys are repeated, and on where each key is.

#![no_main]

use std::collections::HashMap;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, StrInput};
use toolvane_spec::json::{Json, MAX_DEPTH, Object};
use toolvane_spec::{Error, pointer, read, validate};

libfuzzer_sys::fuzz_target!(|input: &str| compare(input));

fn compare(input: &str) {
    // Mutation seldom repeats a whole mapping, which is what gets one shared.
    let body = match input.split_once('\u{1}') {
        Some((head, tail)) => [head, head, tail].concat(),
        None => input.into(),
    };
    // We take these for text as JSON does, and granit-parser refuses them in most places.
    if body.contains(|it| matches!(it, '\u{7f}'..='\u{9f}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'))
    {
        return;
    }
    // The comment keeps the text from being taken for JSON. Its length buys slots in the cache.
    let text = format!("#{}\n{body}", " ".repeat(1024));
    let ours = read::parse(&text);
    let short = format!("#\n{body}");
    let mut judge = Judge::new(&short);
    match (ours, judge.stream()) {
        (Ok(ours), Ok(Some(theirs))) => {
            assert_eq!(ours.value.to_string(), theirs.to_string());
            assert_eq!(ours.repeated, judge.repeated);
            if ours.repeated.is_empty() {
                compare_positions(&short, &judge.keys);
            }
        }
        (Err(Error::Empty), Ok(None)) | (_, Err(Refusal::TooLarge)) => {}
        (Ok(_) | Err(Error::Empty), Err(refusal)) => {
            assert!(is_too_strict(&refusal, &body), "only granit-parser refuses: {refusal:?}")
        }
        (Err(_), Err(_)) => {}
        (Err(error), Ok(_)) => assert!(is_too_lax(&error, &body), "only we refuse: {error}"),
        (Ok(ours), Ok(None)) => panic!("only we find {}", ours.value),
    }
}

fn compare_positions(text: &str, keys: &[(String, usize, usize)]) {
    let pointers: Vec<_> = keys.iter().map(|(pointer, ..)| pointer.as_str()).collect();
    for (found, (pointer, line, column)) in
        validate::positions(text.as_bytes(), &pointers).iter().zip(keys)
    {
        let found = serde_json::to_value(found).unwrap();
        // An imported document has no positions.
        if let (Some(ours), Some(our_column)) = (found["line"].as_u64(), found["column"].as_u64()) {
            assert_eq!((ours as usize, our_column as usize), (*line, *column), "{pointer}");
        }
    }
}

/// What we read on purpose although granit-parser does not.
fn is_too_strict(refusal: &Refusal, text: &str) -> bool {
    use ErrorKind::*;
    let Refusal::Syntax(kind) = refusal else { return false };
    match kind {
        // Inside brackets we take any indentation, and comments before a `:`.
        TabInBlockIndentation | TabInPlainScalar => text.contains(['[', '{']),
        InvalidColonPlacement => text.contains(['{', '?']),
        ExpectedFlowMappingSeparator | ExpectedFlowSequenceSeparator => {
            text.contains('#') && text.contains(['"', '\''])
        }
        // A line of one tab after a root scalar is empty.
        InvalidBlockScalarIndent => text.contains("\n\t") || text.contains("\r\t"),
        // A tag's URI is only compared with the core schema's, so we do not check its spelling.
        InvalidTagEscape | InvalidTagUtf8 | InvalidTagUtf8LeadingByte => true,
        InvalidTagUtf8TrailingByte | InvalidGlobalTagCharacter | InvalidTagDirectiveTerminator => {
            true
        }
        YamlVersionTooLong => true,
        _ => false,
    }
}

/// What granit-parser reads although YAML forbids it.
fn is_too_lax(error: &Error, text: &str) -> bool {
    let says = |cause: &str| error.to_string().contains(cause);
    let indentations = text.split(['\n', '\r']).map(|line| {
        let content = line.trim_start_matches([' ', '\t']);
        (&line[..line.len() - content.len()], content)
    });
    let mut after_tabs = indentations.filter(|(blanks, _)| blanks.contains('\t'));
    // It lets a plain scalar go on after a comment, if that is indented with a tab.
    after_tabs.any(|(_, content)| content.starts_with('#'))
        // It lets a tab indent a node that is on the line after its anchor or tag.
        || says("a tab is used") && text.contains(['&', '!'])
        || says("a comment needs a space") && text.contains(":#")
        || says("a directive is malformed") && text.contains("%TAG")
}

#[derive(Debug)]
enum Refusal {
    Syntax(ErrorKind),
    /// The text is YAML, but JSON cannot say it, or it is too deep.
    NotJson,
    /// The aliases expand to more than is worth comparing.
    TooLarge,
}

/// Builds a tree from granit-parser's events in the plainest way.
struct Judge<'a> {
    events: Parser<'a, StrInput<'a>>,
    line_and_column: (usize, usize),
    anchors: HashMap<usize, Json>,
    copied: usize,
    path: Vec<String>,
    repeated: Vec<String>,
    /// The pointer, line and column of each key that is not merged in.
    keys: Vec<(String, usize, usize)>,
}

impl<'a> Judge<'a> {
    fn new(text: &'a str) -> Self {
        let options = granit_parser::options! {
            emit_comments: false,
            simple_key_max_lookahead: usize::MAX,
            max_directive_bytes: usize::MAX,
            max_reserved_directive_params: usize::MAX,
            flow_nesting_limit: MAX_DEPTH + 1,
            block_nesting_limit: MAX_DEPTH + 1,
        };
        let events = Parser::new_from_str_with_options(text, options);
        let (line_and_column, anchors, copied, path, repeated, keys) = Default::default();
        Self { events, line_and_column, anchors, copied, path, repeated, keys }
    }

    fn next(&mut self) -> Result<Event<'a>, Refusal> {
        let next = self.events.next_event().unwrap();
        let (event, span) = next.map_err(|error| Refusal::Syntax(error.kind().clone()))?;
        self.line_and_column = (span.start.line(), span.start.col() + 1);
        Ok(event)
    }

    fn stream(&mut self) -> Result<Option<Json>, Refusal> {
        let mut root = None;
        loop {
            match self.next()? {
                Event::StreamEnd { .. } => return Ok(root),
                event if event.is_node() => {
                    let value = self.value(event, 0)?;
                    if value != Json::Null && root.replace(value).is_some() {
                        return Err(Refusal::NotJson);
                    }
                }
                _ => {}
            }
        }
    }

    fn value(&mut self, event: Event<'a>, depth: usize) -> Result<Json, Refusal> {
        let (value, anchor) = match event {
            Event::Alias { anchor_id, .. } => return self.alias(anchor_id),
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let is_typed = match tag {
                    None => matches!(style, ScalarStyle::Plain { .. }),
                    Some(tag) if tag.original_handle() == "!" => return Err(Refusal::NotJson),
                    Some(tag) => {
                        matches!(tag.core_suffix(), Some("null" | "bool" | "int" | "float"))
                    }
                };
                (if is_typed { resolve(&value) } else { Json::from(&*value) }, anchor_id)
            }
            _ if depth == MAX_DEPTH => return Err(Refusal::NotJson),
            Event::SequenceStart { anchor_id, .. } => (self.sequence(depth + 1)?, anchor_id),
            Event::MappingStart { anchor_id, .. } => (self.mapping(depth + 1)?, anchor_id),
            other => panic!("{other:?} is not a node"),
        };
        self.anchors.insert(anchor, value.clone());
        Ok(value)
    }

    fn alias(&mut self, anchor: usize) -> Result<Json, Refusal> {
        let value = self.anchors.get(&anchor).ok_or(Refusal::NotJson)?;
        self.copied += value.to_bytes().len();
        if self.copied > 1 << 20 { Err(Refusal::TooLarge) } else { Ok(value.clone()) }
    }

    fn sequence(&mut self, depth: usize) -> Result<Json, Refusal> {
        let mut items = Vec::new();
        loop {
            let event = self.next()?;
            if matches!(event, Event::SequenceEnd { .. }) {
                return Ok(items.into());
            }
            self.path.push(items.len().to_string());
            items.push(self.value(event, depth)?);
            self.path.pop();
        }
    }

    fn mapping(&mut self, depth: usize) -> Result<Json, Refusal> {
        let (mut object, mut own) = (Object::new(), Vec::new());
        loop {
            let (key, is_merge) = match self.next()? {
                Event::MappingEnd { .. } => break,
                Event::Scalar { value, style, anchor_id, .. } => {
                    self.anchors.insert(anchor_id, Json::from(&*value));
                    // Parsers differ on where an empty key is.
                    if !["", "~", "<<"].contains(&&*value) {
                        let (line, column) = self.line_and_column;
                        self.keys.push((self.pointer(&value), line, column));
                    }
                    (value.to_string(), value == "<<" && matches!(style, ScalarStyle::Plain { .. }))
                }
                Event::Alias { anchor_id, .. } => match self.alias(anchor_id)? {
                    Json::String(text) => (text.into(), false),
                    Json::Array(_) | Json::Object(_) => return Err(Refusal::NotJson),
                    other => (other.to_string(), false),
                },
                _ => return Err(Refusal::NotJson),
            };
            let event = self.next()?;
            if is_merge {
                let keys = self.keys.len();
                let value = self.value(event, depth)?;
                self.keys.truncate(keys);
                for source in value.as_array().unwrap_or(std::slice::from_ref(&value)) {
                    for (key, value) in source.as_object().ok_or(Refusal::NotJson)? {
                        if !object.contains(key) {
                            object.insert(key.clone(), value.clone());
                        }
                    }
                }
            } else {
                self.path.push(key.clone());
                object.insert(key.as_str(), self.value(event, depth)?);
                self.path.pop();
                own.push(key);
            }
        }
        for (at, key) in own.iter().enumerate() {
            if own[..at].contains(key) {
                self.repeated.push(self.pointer(key));
            }
        }
        Ok(object.into())
    }

    fn pointer(&self, last: &str) -> String {
        pointer::join(self.path.iter().map(String::as_str).chain([last]))
    }
}

/// What a plain scalar means is not the parser's job, so our own rules say, given it alone.
fn resolve(text: &str) -> Json {
    if !text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"~+-.".contains(&byte)) {
        return text.into();
    }
    let parsed = read::parse(&format!("a: !!float '{text}'")).unwrap();
    parsed.value.get("a").unwrap().clone()
}
