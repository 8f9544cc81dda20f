//! Correcting a typo in a server's name.

use toolvane_spec::suggest::typo_of;

use super::bm25::Term;
use super::parse::Word;
use crate::analysis;
use crate::search::context::view::View;

/// Shorter names are one edit away from too many words.
const SHORTEST_NAME: usize = 5;
/// Bounds the work for a long query.
const MAX_ATTEMPTS: usize = 4;

/// `words`, with the name of a server for each unknown word that is one typo away from it.
///
/// An English word may be meant as it stands, unless it is in a hint.
pub(super) fn corrected(view: &View<'_>, words: &[Word], is_hint: bool) -> Vec<Word> {
    let (mut words, mut attempts) = (words.to_vec(), 0);
    let is_unknown = |spelling: &str| {
        spelling.is_ascii()
            && (is_hint || !view.snapshot.table.is_one_piece(spelling))
            && analysis::term(spelling).is_some_and(|term| Term::new(view, term).doc_freq == 0)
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

fn nearest_name<'a>(view: &View<'a>, given: &str) -> Option<&'a str> {
    let is_close = |name: &&str| {
        let (a, b) = (name.as_bytes(), given.as_bytes());
        a.len() >= SHORTEST_NAME
            && a.len().abs_diff(b.len()) <= 1
            && (a.first() == b.first() || a.last() == b.last())
    };
    typo_of(given, view.server_table.names.spellings.iter().map(String::as_str).filter(is_close))
}
