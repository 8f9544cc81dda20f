//! Compiling a target, which is an RFC 9535 JSONPath query.
//!
//! The RFC wants `$.info['x-logo']`, but overlays, the standard's own among them, often write
//! `$.info.x-logo`. Such names are put in brackets first, which changes no valid query's meaning.

use foldhash::HashSet;
use serde_json_path::JsonPath;

/// The parser backtracks, so its time doubles with each level of brackets.
const MAX_NESTING: usize = 8;
/// Each `..` multiplies the nodes to visit by the document's depth.
const MAX_DESCENTS: usize = 4;
/// Each `[*,*]` doubles the nodes to visit, as it selects them twice.
const MAX_REPEATS: usize = 64;

pub(super) fn compile(query: &str) -> Result<JsonPath, String> {
    let standard = with_bracketed_names(query);
    check_cost(&standard)?;
    JsonPath::parse(&standard)
        .map_err(|error| format!("{query} is not a JSONPath query: {}", error.message()))
}

/// Each with its offset: string literals, numbers, steps such as `..name`, and other characters.
fn tokens(query: &str) -> impl Iterator<Item = (usize, &str)> {
    let run = |text: &str, fits: fn(char) -> bool| text.find(|it| !fits(it)).unwrap_or(text.len());
    let mut rest = query;
    std::iter::from_fn(move || {
        let length = match rest.chars().next()? {
            quote @ ('\'' | '"') => quoted_length(rest, quote),
            // The point of a number is no step.
            '0'..='9' => run(rest, |it| it.is_ascii_digit() || it == '.'),
            '.' => {
                let dots = if rest.starts_with("..") { 2 } else { 1 };
                dots + run(&rest[dots..], is_name_char)
            }
            other => other.len_utf8(),
        };
        let (at, token) = (query.len() - rest.len(), &rest[..length]);
        rest = &rest[length..];
        Some((at, token))
    })
}

fn with_bracketed_names(query: &str) -> String {
    let bracketed = |(_, token): (_, &str)| match token.trim_start_matches('.') {
        name if name.is_empty() || name == token => token.to_owned(),
        name => format!("{}['{name}']", if token.starts_with("..") { ".." } else { "" }),
    };
    tokens(query).map(bracketed).collect()
}

/// Refuses a query whose work would be out of all proportion to the document.
fn check_cost(query: &str) -> Result<(), String> {
    let (mut open, mut descents, mut repeats) = (Vec::<Bracket<'_>>::new(), 0, 1usize);
    for (at, token) in tokens(query) {
        match (token, &mut open[..]) {
            ("[" | "(", _) => {
                open.push(Bracket { is_square: token == "[", start: at + 1, ..Bracket::default() });
            }
            ("," | "]", [.., bracket]) if bracket.is_square => {
                bracket.end_selector(query, at);
                if token == "]" {
                    repeats = repeats.saturating_mul(bracket.repeats());
                    open.pop();
                }
            }
            (")", _) => _ = open.pop(),
            // Each level would go through the whole document again for every node.
            (".." | "*" | "?" | ":", all)
                if all.iter().filter(|it| it.is_from_root).count() > 1 =>
            {
                return Err("its query searches from `$` in a filter of another such search".into());
            }
            ("..", _) => descents += 1,
            ("$" | "@", [.., bracket]) => bracket.is_from_root = token == "$",
            ("&" | "|" | "=" | "<" | ">", [.., bracket]) => bracket.is_from_root = false,
            _ => {}
        }
        if open.len() > MAX_NESTING {
            return Err(format!("its query nests brackets more than {MAX_NESTING} deep"));
        }
    }
    if descents > MAX_DESCENTS {
        return Err(format!("its query has `..` more than {MAX_DESCENTS} times"));
    }
    match repeats > MAX_REPEATS {
        true => Err(format!("its query may select one node more than {MAX_REPEATS} times")),
        false => Ok(()),
    }
}

/// A bracket or a parenthesis that is still open.
#[derive(Default)]
struct Bracket<'a> {
    is_square: bool,
    /// The offset of the selector that is being read.
    start: usize,
    /// Different names and indexes select different nodes.
    distinct: HashSet<&'a str>,
    /// How many selectors are not among those.
    others: usize,
    /// Whether the query that is being read in it starts with `$`.
    is_from_root: bool,
}

impl<'a> Bracket<'a> {
    fn end_selector(&mut self, query: &'a str, end: usize) {
        let selector = query[self.start..end].trim();
        let is_name = selector.starts_with(['\'', '"']) && !selector.contains('\\');
        let is_plain = is_name || selector.parse::<u64>().is_ok();
        let is_new = is_plain && self.distinct.insert(selector.trim_matches(['\'', '"']));
        self.others += usize::from(!is_new);
        (self.start, self.is_from_root) = (end + 1, false);
    }

    /// How often it may select one node.
    fn repeats(&self) -> usize {
        self.others + usize::from(!self.distinct.is_empty())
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
