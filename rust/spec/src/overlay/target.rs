//! Compiling a target, which is an RFC 9535 JSONPath query.
//!
//! The RFC wants `$.info['x-logo']`, but overlays, the standard's own among them, often write
//! `$.info.x-logo`. Such names are put in brackets first, which changes no valid query's meaning.

use serde_json_path::JsonPath;

/// The parser backtracks, so its time doubles with each level of brackets.
const MAX_NESTING: usize = 8;
/// Each `..` multiplies the nodes to visit by the document's depth.
const MAX_DESCENTS: usize = 4;

pub(super) fn compile(query: &str) -> Result<JsonPath, String> {
    JsonPath::parse(&with_bracketed_names(query)?)
        .map_err(|error| format!("{query} is not a JSONPath query: {}", error.message()))
}

fn with_bracketed_names(query: &str) -> Result<String, String> {
    let (mut out, mut rest, mut nesting, mut descents) = (String::new(), query, 0usize, 0);
    let run = |text: &str, fits: fn(char) -> bool| text.find(|it| !fits(it)).unwrap_or(text.len());
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '\'' | '"' => quoted_length(rest, first),
            // The point of a number is no step.
            '0'..='9' => run(rest, |it| it.is_ascii_digit() || it == '.'),
            '.' => {
                let dots = if rest.starts_with("..") { ".." } else { "." };
                descents += dots.len() - 1;
                let after = &rest[dots.len()..];
                let name = &after[..run(after, is_name_char)];
                if !name.is_empty() {
                    out += &format!("{}['{name}']", if dots == ".." { dots } else { "" });
                    rest = &after[name.len()..];
                    continue;
                }
                dots.len()
            }
            _ => first.len_utf8(),
        };
        match first {
            '[' | '(' => nesting += 1,
            ']' | ')' => nesting = nesting.saturating_sub(1),
            _ => {}
        }
        if nesting > MAX_NESTING {
            return Err(format!("its query nests brackets more than {MAX_NESTING} deep"));
        }
        out += &rest[..length];
        rest = &rest[length..];
    }
    match descents > MAX_DESCENTS {
        true => Err(format!("its query has `..` more than {MAX_DESCENTS} times")),
        false => Ok(out),
    }
}

fn is_name_char(letter: char) -> bool {
    !letter.is_ascii() || letter.is_ascii_alphanumeric() || "_-$/{}".contains(letter)
}

/// The length of the string literal that `text` starts with, or of all of it if that never ends.
fn quoted_length(text: &str, quote: char) -> usize {
    let mut letters = text.char_indices().skip(1);
    while let Some((at, letter)) = letters.next() {
        if letter == quote {
            return at + 1;
        }
        if letter == '\\' {
            letters.next();
        }
    }
    text.len()
}
