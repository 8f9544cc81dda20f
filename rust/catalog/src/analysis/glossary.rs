//! Glossing Chinese in English, word by word, so that the rest of search needs one language.
//!
//! The glossary is three files. A line of `terms.txt`, which is edited directly, or of
//! `derived.txt`, which `training/chinese` makes, is `senses=words`, as in
//! `to delete/remove=删除 删掉`. The first sense is the gloss, `to` marks a verb, and a word without
//! senses is dropped. A line of `traditional.txt` is a character and its Simplified form.

use std::borrow::Cow;
use std::path::Path;
use std::sync::OnceLock;
use std::{fs, io};

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::word_order::{Token, verb_first};
use super::words::words;

/// In characters.
const LONGEST_WORD: usize = 6;
/// Segmentation takes the cheapest words. The costs are for one character, and for more. Two
/// written words beat a derived one, unless both are lone characters.
const WRITTEN_COST: [u32; 2] = [12, 8];
const DERIVED_COST: [u32; 2] = [22, 21];
const UNKNOWN_COST: u32 = 26;

pub(crate) struct Glossary {
    files: [String; 3],
    /// Parsed when the first Chinese text comes.
    tables: OnceLock<Tables>,
}

#[derive(Default)]
struct Tables {
    /// Each word's senses and cost.
    entries: HashMap<Box<str>, (Box<str>, u32)>,
    simplified: HashMap<char, char>,
}

/// A text in English. What the glossary lacks stays as it was.
pub(crate) struct Gloss<'a> {
    pub(crate) text: Cow<'a, str>,
    /// Words of `text`, each with another sense of the Chinese word that it stands for.
    pub(crate) senses: Vec<(&'a str, &'a str)>,
    /// The character bigrams of the Chinese, which match it however it was segmented.
    pub(crate) bigrams: Vec<String>,
}

impl Gloss<'_> {
    pub(crate) fn senses_of(&self, word: &str) -> impl Iterator<Item = &str> {
        self.senses.iter().filter(move |it| it.0 == word).map(|it| it.1)
    }

    /// The words that the text should also be found by.
    pub(crate) fn related(&self) -> impl Iterator<Item = &str> {
        self.senses.iter().map(|it| it.1).chain(self.bigrams.iter().map(String::as_str))
    }
}

pub(crate) fn is_han(character: char) -> bool {
    matches!(character, '\u{4E00}'..='\u{9FFF}')
}

pub(crate) fn has_chinese(text: &str) -> bool {
    !text.is_ascii() && text.contains(is_han)
}

impl Glossary {
    pub(super) fn open(folder: &Path) -> io::Result<Self> {
        let read = |name| fs::read_to_string(folder.join(name));
        Ok(Self::new([read("terms.txt")?, read("derived.txt")?, read("traditional.txt")?]))
    }

    pub(crate) fn new(files: [String; 3]) -> Self {
        Self { files, tables: OnceLock::new() }
    }

    pub(crate) fn fingerprint(&self) -> u64 {
        self.files.iter().fold(0, |seed, file| xxh3_64_with_seed(file.as_bytes(), seed))
    }

    /// `text` with Simplified characters for Traditional ones.
    pub(crate) fn simplify<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if !has_chinese(text) {
            return text.into();
        }
        let simplified = &self.tables().simplified;
        text.chars().map(|it| *simplified.get(&it).unwrap_or(&it)).collect()
    }

    pub(crate) fn gloss<'a>(&'a self, text: &'a str) -> Gloss<'a> {
        let mut gloss = Gloss { text: text.into(), senses: Vec::new(), bigrams: Vec::new() };
        if !has_chinese(text) {
            return gloss;
        }
        let (spaced, mut english) = (spaced(&self.simplify(text)), Vec::new());
        let mut clause = Vec::new();
        for chunk in spaced.split_whitespace() {
            if chunk.starts_with(is_han) {
                gloss.bigrams.extend(words(chunk).map(str::to_owned));
                for (source, senses) in self.segment(chunk) {
                    clause.push(token(source, senses, &mut gloss.senses));
                }
            } else {
                clause.push(Token { source: chunk, english: chunk, is_verb: false });
            }
            if chunk.ends_with([',', ';', ':', '.', '?', '!']) {
                english.extend(verb_first(std::mem::take(&mut clause)));
            }
        }
        english.extend(verb_first(clause));
        let mut joined = String::new();
        for word in english {
            if !joined.is_empty() && !matches!(word, "," | ";" | ":" | "." | "?" | "!") {
                joined.push(' ');
            }
            joined.push_str(word);
        }
        gloss.text = joined.into();
        gloss
    }

    /// The words of a run of Han characters, by Viterbi's algorithm. Unknown ones have no senses.
    fn segment<'t>(&self, run: &'t str) -> Vec<(&'t str, Option<&str>)> {
        let entries = &self.tables().entries;
        let bounds: Vec<_> = run.char_indices().map(|it| it.0).chain([run.len()]).collect();
        // For each bound: the least cost up to it, and the bound at which the last word starts.
        let mut best = vec![(0, 0)];
        for end in 1..bounds.len() {
            let known = (end.saturating_sub(LONGEST_WORD)..end).filter_map(|start| {
                let (_, cost) = entries.get(&run[bounds[start]..bounds[end]])?;
                Some((best[start].0 + cost, start))
            });
            let cheapest = known.fold((best[end - 1].0 + UNKNOWN_COST, end - 1), Ord::min);
            best.push(cheapest);
        }
        let senses = |start: usize, end: usize| {
            entries.get(&run[bounds[start]..bounds[end]]).map(|it| &*it.0)
        };
        let (mut found, mut end) = (Vec::new(), bounds.len() - 1);
        while end > 0 {
            let mut start = best[end].1;
            let known = senses(start, end);
            // Unknown characters stay together, as they are likely one name.
            while known.is_none() && start > 0 && senses(best[start].1, start).is_none() {
                start = best[start].1;
            }
            found.push((&run[bounds[start]..bounds[end]], known));
            end = start;
        }
        found.reverse();
        found
    }

    fn tables(&self) -> &Tables {
        self.tables.get_or_init(|| {
            let ([written, derived, traditional], mut tables) = (&self.files, Tables::default());
            for (file, costs) in [(written, WRITTEN_COST), (derived, DERIVED_COST)] {
                for (senses, words) in file.lines().filter_map(|line| line.split_once('=')) {
                    for word in words.split(' ') {
                        let cost = costs[usize::from(word.chars().nth(1).is_some())];
                        tables.entries.entry(word.into()).or_insert((senses.into(), cost));
                    }
                }
            }
            let pair = |line: &str| line.chars().next().zip(line.chars().nth(1));
            tables.simplified.extend(traditional.lines().filter_map(pair));
            tables
        })
    }
}

/// The token for one word. Its further senses are added to `others`.
fn token<'t, 'g: 't>(
    source: &'t str,
    senses: Option<&'g str>,
    others: &mut Vec<(&'g str, &'g str)>,
) -> Token<'t> {
    let Some(senses) = senses else { return Token { source, english: source, is_verb: false } };
    let verb = senses.strip_prefix("to ");
    let mut senses = verb.unwrap_or(senses).split('/');
    let english = senses.next().unwrap_or_default();
    let mut parts = english.split(' ');
    let head = if verb.is_some() { parts.next() } else { parts.next_back() };
    others.extend(senses.map(|sense| (head.unwrap_or_default(), sense)));
    Token { source, english, is_verb: verb.is_some() }
}

/// `text` with ASCII punctuation, and with spaces around its runs of Han characters.
fn spaced(text: &str) -> String {
    let (mut spaced, mut in_run) = (String::new(), false);
    for character in text.chars() {
        if std::mem::replace(&mut in_run, is_han(character)) != in_run {
            spaced.push(' ');
        }
        match character {
            '，' => spaced.push_str(", "),
            '。' | '！' => spaced.push_str(". "),
            '？' => spaced.push_str("? "),
            '；' => spaced.push_str("; "),
            '：' => spaced.push_str(": "),
            '、' | '（' | '）' => spaced.push(' '),
            '“' | '「' | '『' | '《' => spaced.push_str(" “"),
            '”' | '」' | '』' | '》' => spaced.push_str("” "),
            other => spaced.push(other),
        }
    }
    spaced
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chinese_becomes_english_with_the_verb_first() {
        let terms = "to delete/remove=删除 删\nto send=发送\nto list=列表\norder=订单\nuser=用户\n\
                     =的 了 把 已\ndon't=不要\nwhich=哪些";
        let glossary =
            Glossary::new([terms, "tea=茶\nusers=的用户", "刪删\n訂订\n單单"].map(Into::into));
        for (text, expected) in [
            ("no Chinese,  no change", "no Chinese,  no change"),
            ("刪除訂單", "delete order"),
            ("把张三的订单删了", "delete 张三 order"),
            ("Shop的用户列表", "list Shop user"),
            ("已发送的订单删除", "delete send order"),
            ("订单不要删，发送茶。", "don't delete order, send tea."),
            ("用户发送哪些订单？", "which user send order?"),
        ] {
            assert_eq!(glossary.gloss(text).text, expected, "{text}");
        }
        let related = ["remove", "删除", "除订", "订单"];
        assert_eq!(glossary.gloss("刪除訂單").related().collect::<Vec<_>>(), related);
    }
}
