//! A request or one step of it, read without looking at any catalog.

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use super::{intent, steps};
use crate::analysis;
use crate::analysis::verbs::Verb;

/// With fewer terms outside its values, a request is taken as it is.
const LEAST_TERMS: usize = 2;
/// How likely a capital marks a name at the start of a sentence.
const OPENING_CAPITAL: f32 = 0.5;
const QUOTES: [(char, char); 5] = [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('‘', '’')];

/// What to search for.
#[derive(Deserialize)]
pub struct Request {
    /// What the tool should do.
    pub text: String,
    /// Which service is meant, in any words.
    pub hint: Option<String>,
}

pub(crate) struct Phrase {
    /// As it was given.
    pub(crate) source: String,
    /// Without the values that would become arguments, such as ids and quoted text.
    pub(crate) text: Passage,
    pub(crate) hint: Option<Passage>,
    pub(crate) values: Vec<Word>,
    pub(crate) verb: Option<Verb>,
    /// For a step, the words of the whole request, which may name its server.
    pub(crate) context: Vec<Word>,
}

pub(crate) struct Passage {
    pub(super) text: String,
    pub(crate) words: Vec<Word>,
    /// At length 1, once the query has been embedded.
    pub(crate) vector: Vec<f32>,
}

#[derive(Clone)]
pub(crate) struct Word {
    pub(crate) spelling: String,
    /// How surely its capitals make it a name, from 0 to 1.
    pub(crate) proper: f32,
}

impl Phrase {
    /// The whole request, and then each of its steps if `split` is set.
    pub(crate) fn with_steps(request: &Request, split: bool) -> Vec<Self> {
        let hint = request.hint.as_deref();
        let mut phrases = vec![Self::new(&request.text, hint)];
        for step in if split { steps::split(&request.text) } else { Vec::new() } {
            phrases.push(Self { context: phrases[0].text.words.clone(), ..Self::new(step, hint) });
        }
        phrases
    }

    pub(crate) fn new(source: &str, hint: Option<&str>) -> Self {
        // Search has no markup, so `<id>` must not be skipped as a tag.
        let plain = |text: &str| text.nfkc().collect::<String>().replace('<', "< ");
        let whole = plain(source);
        let (mut text, mut values) = without_values(&whole);
        if analysis::words(&text).filter_map(analysis::term).count() < LEAST_TERMS {
            (text, values) = (whole, String::new());
        }
        Self {
            source: source.trim().to_owned(),
            verb: intent::of_request(&text),
            text: Passage::new(text, OPENING_CAPITAL),
            hint: hint.map(|hint| Passage::new(plain(hint), 1.0)),
            values: read(&values, 0.0),
            context: Vec::new(),
        }
    }
}

impl Passage {
    fn new(text: String, opening_capital: f32) -> Self {
        Self { words: read(&text, opening_capital), text, vector: Vec::new() }
    }
}

fn read(text: &str, opening_capital: f32) -> Vec<Word> {
    // Where everything has capitals, or nothing in a hint, they single nothing out.
    let shouts = !text.contains(char::is_lowercase) && text.split_whitespace().nth(2).is_some();
    let mumbles = opening_capital == 1.0 && !text.contains(char::is_uppercase);
    let (mut words, mut opens) = (Vec::new(), true);
    for chunk in text.split_whitespace() {
        let capitals = chunk.chars().filter(|c| c.is_uppercase()).count();
        let proper = match capitals {
            _ if shouts || mumbles => OPENING_CAPITAL,
            0 => 0.0,
            1 if opens && opening_capital < 1.0 && intent::of_clause(chunk).is_some() => 0.0,
            1 if opens => opening_capital,
            _ => 1.0,
        };
        words.extend(analysis::words(chunk).map(|word| Word { spelling: word.to_owned(), proper }));
        opens = chunk.ends_with(['.', '?', '!', ':']);
    }
    words
}

/// The request without its literal values, and those values.
fn without_values(request: &str) -> (String, String) {
    let chunks: Vec<_> = request.split_whitespace().collect();
    let closes = |chunk: &&str, quote| {
        chunk.trim_end_matches([',', '.', '?', '!', ';', ':']).ends_with(quote)
    };
    let (mut kept, mut values, mut at) = (Vec::new(), Vec::new(), 0);
    while let Some(&chunk) = chunks.get(at) {
        let quote = QUOTES.iter().find(|(open, _)| chunk.starts_with(*open));
        let quoted =
            quote.and_then(|&(_, close)| chunks[at..].iter().position(|it| closes(it, close)));
        let taken = &chunks[at..=at + quoted.unwrap_or(0)];
        at += taken.len();
        match (quoted, kind_of_value(chunk)) {
            (None, None) => kept.push(chunk),
            (_, kind) => {
                kept.extend(kind.filter(|kind| !kind.is_empty()));
                values.extend(taken);
            }
        }
    }
    (kept.join(" "), values.iter().fold(String::new(), |all, value: &&str| all + value + " "))
}

/// For a URL, a file's path, an address or a number, the word that may stand for it, if any.
fn kind_of_value(chunk: &str) -> Option<&'static str> {
    let core = chunk.trim_end_matches("'s").trim_matches(|c: char| !c.is_alphanumeric());
    let digits = core.bytes().filter(u8::is_ascii_digit).count();
    // `S3`, `mp3` and `1Password` are names.
    let is_name = digits <= 2 && digits < core.len() && core.chars().all(char::is_alphanumeric);
    if !core.is_ascii() {
        None
    } else if core.contains("://") {
        Some("URL")
    } else if chunk.starts_with(['/', '~']) {
        core.contains('.').then_some("file")
    } else {
        (core.contains('@') || digits > 0 && !is_name).then_some("")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_left_out_unless_they_are_all_there_is() {
        for (request, expected) in [
            ("Refund $49 of ch_3Nx82 to kim@example.com now", "Refund of to now"),
            ("Add \"Order new chairs\" to Ann's list", "Add to Ann's list"),
            ("copy /tmp/a.xlsx to S3 from https://a.example/b", "copy file to S3 from URL"),
            ("\"refund a charge\"", "\"refund a charge\""),
            ("say \"hello to everyone", "say \"hello to everyone"),
        ] {
            assert_eq!(Phrase::new(request, None).text.text, expected);
        }
    }
}
