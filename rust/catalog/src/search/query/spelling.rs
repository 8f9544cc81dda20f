//! Correcting typos: in a server's name, and in the words of the catalog's tools.

use toolvane_spec::suggest::typo_of;

use super::bm25::Term;
use super::parse::Word;
use crate::analysis;
use crate::analysis::verbs::Verb;
use crate::search::context::view::View;

/// Shorter names and words are one edit away from too many words.
const SHORTEST: usize = 5;
/// These bound the work for a long word, and for a long query.
const LONGEST: usize = 16;
const MAX_ATTEMPTS: usize = 4;

/// `words`, with the name of a server for each unknown word that is one typo away from it.
///
/// An English word may be meant as it stands, unless it is in a hint.
pub(super) fn corrected(view: &View<'_>, words: &[Word], is_hint: bool) -> Vec<Word> {
    let (mut words, mut attempts) = (words.to_vec(), 0);
    let is_unknown = |spelling: &str| {
        spelling.is_ascii()
            && (is_hint || !view.snapshot.table.is_one_piece(spelling))
            && doc_freq(view, spelling) == Some(0)
    };
    let mut at = 0;
    while at < words.len() && attempts < MAX_ATTEMPTS {
        if is_unknown(&words[at].spelling) {
            attempts += 1;
            // `SendGird` was split into two words.
            let spans = [at..at + 1, at.saturating_sub(1)..at + 1, at..words.len().min(at + 2)];
            let found = spans.into_iter().find_map(|span| {
                let joined: String = words[span.clone()].iter().map(|it| &*it.spelling).collect();
                Some((span, nearest_name(view, &analysis::fold(&joined))?))
            });
            if let Some((span, name)) = found {
                at = span.start;
                words.splice(span.clone(), [Word::new(name, words[span.start].proper)]);
            }
        }
        at += 1;
    }
    words
}

/// `text`, with a word of the catalog for each unknown word that is one slip away from it.
///
/// Left as it is, such a word would match whatever shares its word pieces.
pub(crate) fn without_typos(view: &View<'_>, text: &str) -> String {
    let (mut corrected, mut attempts) = (String::with_capacity(text.len()), 0);
    for (at, chunk) in text.split_inclusive(char::is_whitespace).enumerate() {
        let word = chunk.trim_end().trim_end_matches([',', ';', ':', '.', '?', '!']);
        // A capital marks a name, except at the start.
        let is_plain = word.bytes().enumerate().all(|(place, letter)| {
            letter.is_ascii_lowercase() || at + place == 0 && letter.is_ascii_uppercase()
        });
        let is_suspect = attempts < MAX_ATTEMPTS
            && is_plain
            && (SHORTEST..=LONGEST).contains(&word.len())
            && !view.snapshot.table.is_one_piece(word)
            && Verb::of(word).is_none()
            && doc_freq(view, word) == Some(0)
            && nearest_name(view, &analysis::fold(word)).is_none();
        attempts += usize::from(is_suspect);
        let meant = if is_suspect { commonest(view, slips(word)) } else { None };
        corrected.extend([meant.as_deref().unwrap_or(word), &chunk[word.len()..]]);
    }
    corrected
}

/// What `word`, which is ASCII, may have been before a letter was swapped, doubled or left out.
///
/// A wrong letter is not among them: it too often leads from one real word to another.
fn slips(word: &str) -> impl Iterator<Item = String> {
    (1..word.len()).flat_map(move |at| {
        let (head, tail) = word.split_at(at);
        let (letter, rest) = tail.split_at(1);
        let swapped =
            rest.split_at_checked(1).map(|(next, end)| [head, next, letter, end].concat());
        let doubled = head.ends_with(letter).then(|| [head, rest].concat());
        let left_out = ('a'..='z').map(move |missing| format!("{head}{missing}{tail}"));
        swapped.into_iter().chain(doubled).chain(left_out)
    })
}

fn commonest(view: &View<'_>, words: impl Iterator<Item = String>) -> Option<String> {
    let known = words.filter_map(|word| Some((doc_freq(view, &word).filter(|&it| it > 0)?, word)));
    known.max().map(|(_, word)| word)
}

/// How many tools have `word`, unless it is a stop word.
fn doc_freq(view: &View<'_>, word: &str) -> Option<usize> {
    analysis::term(word).map(|term| Term::new(view, term).doc_freq)
}

fn nearest_name<'a>(view: &View<'a>, given: &str) -> Option<&'a str> {
    let is_close = |name: &&str| {
        let (a, b) = (name.as_bytes(), given.as_bytes());
        a.len() >= SHORTEST
            && a.len().abs_diff(b.len()) <= 1
            && (a.first() == b.first() || a.last() == b.last())
    };
    typo_of(given, view.server_table.names.spellings.iter().map(String::as_str).filter(is_close))
}
