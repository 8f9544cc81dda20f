//! Shortens summaries, descriptions and example requests.

use std::borrow::Cow;

use toolvane_spec::json::{Json, Object};
use toolvane_spec::{Code, Note};

use crate::visible;

const SUMMARY_CHARS: usize = 200;

/// How far into a text a summary is looked for, markup included.
const SEARCHED_BYTES: usize = 1024;

pub(crate) const EXAMPLES: &str = "x-toolvane-examples";
/// The most example requests of one tool, and the most bytes of each.
const MAX_EXAMPLES: usize = 32;
const MAX_EXAMPLE_BYTES: usize = 300;

/// The example requests of an operation or an MCP tool: a list of texts, or just one.
pub(crate) fn examples(holder: &Object) -> Vec<String> {
    let texts = given_examples(holder.get(EXAMPLES)).iter().filter_map(Json::as_str);
    let cut = |text: &str| text[..text.floor_char_boundary(MAX_EXAMPLE_BYTES)].to_owned();
    texts.take(MAX_EXAMPLES).map(cut).collect()
}

/// A note if any of the `given` examples of the tool at `pointer` is not text.
pub(crate) fn note_on_examples(
    given: Option<&Json>,
    pointer: impl FnOnce() -> String,
) -> Option<Note> {
    let other = given_examples(given).iter().find(|it| it.as_str().is_none())?;
    let detail = format!("{EXAMPLES} takes strings, and has a value of type {}", other.type_name());
    Some(Note::new(Code::ExampleDropped, format!("{}/{EXAMPLES}", pointer()), &detail))
}

fn given_examples(given: Option<&Json>) -> &[Json] {
    match given {
        None | Some(Json::Null) => &[],
        Some(Json::Array(items)) => &items[..],
        Some(one) => std::slice::from_ref(one),
    }
}

/// A card's line: `summary`, or else the first sentence of `description`.
pub(crate) fn summary(summary: &str, description: &str) -> String {
    let mut line = one_line(summary, |_| false);
    if line.is_empty() {
        line = one_line(description, ends_sentence);
    }
    match shorten(&line, SUMMARY_CHARS) {
        Cow::Owned(short) => short,
        Cow::Borrowed(_) => line,
    }
}

/// At most `limit` characters of `text`, cut between words where possible and marked with `…`.
pub(crate) fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit || text.chars().nth(limit).is_none() {
        return text.into();
    }
    let end = text.char_indices().nth(limit - 1).map_or(text.len(), |(at, _)| at);
    let end = text[..end].rfind(char::is_whitespace).filter(|&at| at > end / 2).unwrap_or(end);
    format!("{}…", text[..end].trim_end()).into()
}

/// The words of the first paragraph, without HTML tags, up to the one that `is_last` accepts.
fn one_line(text: &str, is_last: fn(&str) -> bool) -> String {
    let text = visible(text);
    let text = without_tags(&text[..text.floor_char_boundary(SEARCHED_BYTES)]);
    let mut line = String::with_capacity(text.len().min(SUMMARY_CHARS));
    let rows = text.lines().map(|row| row.trim_start_matches(['#', ' ']).trim());
    let paragraph = rows.skip_while(|row| row.is_empty()).take_while(|row| !row.is_empty());
    let words = paragraph.flat_map(|row| row.split(|c: char| c == ' ' || c.is_control()));
    for word in words.filter(|word| !word.is_empty()) {
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
        if is_last(word) {
            break;
        }
    }
    line
}

fn ends_sentence(word: &str) -> bool {
    word.ends_with(['.', '!', '?', '。'])
        && !matches!(word.trim_start_matches('('), "e.g." | "i.e." | "etc." | "vs." | "U.S.")
}

/// Only known tags go, since `<id>` is usually a placeholder.
fn without_tags(text: &str) -> Cow<'_, str> {
    if !text.contains('<') {
        return text.into();
    }
    let mut pieces = text.split('<');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let known = piece.split_once('>').and_then(|(tag, rest)| {
            let gap = match tag.trim_start_matches('/').split([' ', '/']).next()? {
                "a" | "b" | "i" | "u" | "em" | "strong" | "code" | "span" | "sup" => "",
                "br" | "li" | "ul" | "ol" | "note" | "important" => " ",
                "p" | "div" | "h1" | "h2" | "h3" | "h4" => "\n\n",
                _ => return None,
            };
            Some([gap, rest])
        });
        plain.extend(known.unwrap_or(["<", piece]));
    }
    plain.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_summary_is_one_plain_line() {
        #[rustfmt::skip]
        let cases = [
            ("List pets. All of them.", "Other.",                       "List pets. All of them."),
            ("List\r\n  pets\u{1b}",    "",                             "List pets"),
            (" ",  "Adds a pet, e.g. a cat. Needs a name.",             "Adds a pet, e.g. a cat."),
            ("",   "<p>Stops <code>an</code> instance</p><p>More.</p>", "Stops an instance"),
            ("",   "\n## Refunds\n\nLong text.",                        "Refunds"),
            ("",   "Reads /pets/<id> if a < b",                         "Reads /pets/<id> if a < b"),
            ("",   "",                                                  ""),
        ];
        for (given, description, expected) in cases {
            assert_eq!(summary(given, description), expected);
        }
    }

    #[test]
    fn shortening_counts_characters_and_spares_words() {
        assert_eq!(shorten("éééé", 4), "éééé");
        assert_eq!(shorten("ééééé", 4), "ééé…");
        assert_eq!(shorten("one two three four", 12), "one two…");
        assert_eq!(summary(&"語".repeat(999), "").chars().count(), SUMMARY_CHARS);
    }
}
