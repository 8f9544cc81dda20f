//! Parsing a query, or one step of it, without looking at any catalog.

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use super::intent::{self, MainClause};
use super::negation::{self, Negated};
use super::steps;
use crate::analysis;
use crate::analysis::glossary::{Gloss, Glossary, has_chinese};
use crate::analysis::verbs::Verb;

/// With fewer terms outside its values, a query is taken as it is.
const MIN_TERMS: usize = 2;
/// How likely a capital marks a name at the start of a sentence.
const OPENING_CAPITAL: f32 = 0.5;
const QUOTES: [(char, char); 5] = [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('‘', '’')];

/// What to search for.
#[derive(Deserialize)]
pub struct Query {
    /// What the tool should do.
    pub text: String,
    /// Which service is meant, in any words.
    pub hint: Option<String>,
}

pub(crate) struct ParsedQuery {
    /// As it was given.
    pub(crate) source: String,
    /// Without the values that would become arguments, such as ids and quoted text.
    pub(crate) text: QueryText,
    pub(crate) hint: Option<QueryText>,
    /// The hint as it was given.
    pub(super) hint_source: Option<String>,
    pub(crate) values: Vec<Word>,
    pub(crate) verb: Option<Verb>,
    pub(crate) main_clause: MainClause,
    pub(crate) negated: Negated,
    /// In lower case: the verbs that only tell what has happened.
    pub(crate) past_verbs: Vec<String>,
    /// The character bigrams of the Chinese in the query and its hint.
    pub(crate) bigrams: Vec<Word>,
    /// The [`analysis::wording`] of the source.
    pub(crate) wording: Vec<String>,
    /// For a step, the words of the whole query, which may name its server.
    pub(crate) whole_query_words: Vec<Word>,
}

pub(crate) struct QueryText {
    /// In English.
    pub(super) text: String,
    /// What `text` is a gloss of.
    pub(super) chinese: Option<String>,
    pub(crate) words: Vec<Word>,
    /// At length 1, once the query has been embedded.
    pub(crate) vector: Vec<f32>,
}

#[derive(Clone)]
pub(crate) struct Word {
    pub(crate) spelling: String,
    /// How likely it is a proper name, judging by its capitals, from 0 to 1.
    pub(crate) proper: f32,
    /// The other senses of the Chinese word that it stands for.
    pub(crate) senses: Vec<String>,
}

impl Word {
    pub(super) fn new(spelling: &str, proper: f32) -> Self {
        Self { spelling: spelling.to_owned(), proper, senses: Vec::new() }
    }
}

impl ParsedQuery {
    /// The whole query, and then each of its steps if `split` is set.
    ///
    /// `text` is the query's, with its typos corrected.
    pub(crate) fn with_steps(
        glossary: &Glossary,
        query: &Query,
        text: &str,
        split: bool,
    ) -> Vec<Self> {
        let (hint, source) = (query.hint.as_deref(), query.text.trim().to_owned());
        let mut parts = vec![Self { source, ..Self::new(glossary, text, hint) }];
        let english = glossary.gloss(text).text;
        for step in if split { steps::split(&english) } else { Vec::new() } {
            parts.push(Self {
                whole_query_words: parts[0].text.words.clone(),
                ..Self::new(glossary, step, hint)
            });
        }
        parts
    }

    pub(crate) fn new(glossary: &Glossary, source: &str, hint: Option<&str>) -> Self {
        // Search has no markup, so `<id>` must not be skipped as a tag.
        let plain = |text: &str| text.nfkc().collect::<String>().replace('<', "< ");
        let (gloss, hint) = (glossary.gloss(source), hint.map(|it| (it, glossary.gloss(it))));
        let whole = plain(&gloss.text);
        let (mut text, mut values) = without_values(&whole);
        if analysis::words(&text).filter_map(analysis::term).count() < MIN_TERMS {
            (text, values) = (whole, String::new());
        }
        let (text, negated) = negation::without_negated(&text);
        let request = if negated.is_all { "" } else { text.as_str() };
        let bigrams = gloss.bigrams.iter().chain(hint.iter().flat_map(|it| &it.1.bigrams));
        Self {
            source: source.trim().to_owned(),
            verb: intent::of_query(request),
            main_clause: MainClause::of(request),
            negated,
            past_verbs: negation::past_verbs(&text),
            bigrams: bigrams.map(|bigram| Word::new(bigram, 0.0)).collect(),
            wording: analysis::wording(&glossary.simplify(&plain(source))).collect(),
            text: QueryText::new(source, &gloss, text, OPENING_CAPITAL),
            hint_source: hint.as_ref().map(|it| it.0.trim().to_owned()),
            hint: hint.map(|(hint, gloss)| QueryText::new(hint, &gloss, plain(&gloss.text), 1.0)),
            values: split_words(&values, 0.0),
            whole_query_words: Vec::new(),
        }
    }
}

impl QueryText {
    fn new(source: &str, gloss: &Gloss<'_>, text: String, opening_capital: f32) -> Self {
        let mut words = split_words(&text, opening_capital);
        for Word { spelling, senses, .. } in &mut words {
            senses.extend(gloss.senses_of(spelling).map(str::to_owned));
        }
        let chinese = has_chinese(source).then(|| source.to_owned());
        Self { words, text, chinese, vector: Vec::new() }
    }
}

fn split_words(text: &str, opening_capital: f32) -> Vec<Word> {
    // Capitals say nothing about names in text that is all capitals, or in a hint that has none.
    let all_capitals =
        !text.contains(char::is_lowercase) && text.split_whitespace().nth(2).is_some();
    let lower_case_hint = opening_capital == 1.0 && !text.contains(char::is_uppercase);
    let (mut words, mut starts_sentence) = (Vec::new(), true);
    for chunk in text.split_whitespace() {
        let capitals = chunk.chars().filter(|c| c.is_uppercase()).count();
        let proper = match capitals {
            _ if all_capitals || lower_case_hint => OPENING_CAPITAL,
            0 => 0.0,
            1 if starts_sentence && opening_capital < 1.0 && intent::of_clause(chunk).is_some() => {
                0.0
            }
            1 if starts_sentence => opening_capital,
            _ => 1.0,
        };
        words.extend(analysis::words(chunk).map(|word| Word::new(word, proper)));
        starts_sentence = chunk.ends_with(['.', '?', '!', ':']);
    }
    words
}

/// The query without its literal values, and those values.
fn without_values(query: &str) -> (String, String) {
    let chunks: Vec<_> = query.split_whitespace().collect();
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
        for (query, expected) in [
            ("Refund $49 of ch_3Nx82 to kim@example.com now", "Refund of to now"),
            ("Add \"Order new chairs\" to Ann's list", "Add to Ann's list"),
            ("copy /tmp/a.xlsx to S3 from https://a.example/b", "copy file to S3 from URL"),
            ("\"refund a charge\"", "\"refund a charge\""),
            ("say \"hello to everyone", "say \"hello to everyone"),
        ] {
            let glossary = Glossary::new(Default::default());
            assert_eq!(ParsedQuery::new(&glossary, query, None).text.text, expected);
        }
    }
}
