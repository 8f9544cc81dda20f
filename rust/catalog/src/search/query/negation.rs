//! Verbs that a query has but does not ask for: negated ones, and those that tell what happened.

use super::intent;
use crate::analysis::verbs::Verb;
use crate::analysis::{term, words};

/// These negate a verb anywhere, as in "archive it without deleting it".
const ANYWHERE: &[&[&str]] = &[&["without"], &["instead", "of"], &["rather", "than"]];
/// These do so only as a command. "They don't get mail" reports a fault.
#[rustfmt::skip]
const COMMANDS: &[&[&str]] = &[
    &["don't"], &["dont"], &["do", "not"], &["never"], &["not"], &["no", "need"], &["i", "don't"],
    &["we", "don't"],
];
const BEFORE_COMMAND: &[&str] = &["and", "but", "just", "please", "so", "-", "—"];
const BEFORE_VERB: &[&str] = &["actually", "ever", "just", "need", "really", "to", "want"];
/// After one of these, a past form is the clause's verb and no adjective.
#[rustfmt::skip]
const BEFORE_PAST: &[&str] = &[
    "accidentally", "already", "been", "got", "had", "has", "have", "he", "i", "i've", "just",
    "she", "somebody", "someone", "they", "was", "we", "we've", "were",
];
/// With this many terms, the words before a negation make a request by themselves.
const COMPLETE_REQUEST: usize = 3;
const CLAUSE_ENDS: [char; 6] = [',', ';', ':', '.', '?', '!'];

/// `text` without its negated verbs, and those verbs with their kinds.
pub(super) fn without_negated(text: &str) -> (String, Vec<(String, Verb)>) {
    let chunks: Vec<_> = text.split_whitespace().collect();
    let plains: Vec<_> = chunks.iter().map(|chunk| plain(chunk)).collect();
    let (mut kept, mut negated, mut at) = (Vec::<&str>::new(), Vec::new(), 0);
    while at < chunks.len() {
        let commands = at == 0
            || chunks[at - 1].ends_with(CLAUSE_ENDS)
            || BEFORE_COMMAND.contains(&plains[at - 1].as_str());
        let mut negators = ANYWHERE.iter().chain(COMMANDS.iter().filter(|_| commands));
        let found = negators.find_map(|negator| {
            let rest = plains
                .get(at + negator.len()..)
                .filter(|_| plains[at..][..negator.len()] == **negator)?;
            let skipped = rest.iter().position(|word| !BEFORE_VERB.contains(&word.as_str()))?;
            let word = &rest[skipped];
            // "Without charge" has a noun.
            let base = Verb::of(word).filter(|_| negator[0] != "without");
            Some((at + negator.len() + skipped, inflected(word, "ing").or(base)?))
        });
        match found {
            Some((verb_at, kind)) => {
                negated.push((plains[verb_at].clone(), kind));
                at = verb_at;
                // Its object goes too, unless the query may need it: "lock her, don't delete the user".
                if words(&kept.join(" ")).filter_map(term).count() >= COMPLETE_REQUEST {
                    let ends = |at: usize| {
                        chunks[at].ends_with(CLAUSE_ENDS)
                            || plains
                                .get(at + 1)
                                .is_none_or(|it| BEFORE_COMMAND.contains(&it.as_str()))
                    };
                    at = (at..chunks.len()).find(|&at| ends(at)).unwrap_or(at);
                }
                kept.extend(chunks[at].ends_with(CLAUSE_ENDS).then_some(","));
            }
            None => kept.push(chunks[at]),
        }
        at += 1;
    }
    // Alone, "don't send me mail" asks for a tool about sending mail.
    let is_alone = kept.len() < chunks.len()
        && kept.first() != chunks.first()
        && !text.trim_end_matches(CLAUSE_ENDS).contains(CLAUSE_ENDS)
        && !plains.iter().any(|word| matches!(word.as_str(), "but" | "just" | "only"));
    if is_alone || kept.is_empty() {
        negated.retain(|(_, kind)| *kind == Verb::Delete);
    }
    if is_alone || kept.is_empty() || negated.is_empty() {
        return (text.to_owned(), negated);
    }
    (kept.join(" "), negated)
}

/// The past-tense verbs of the clauses that ask for nothing, if another clause does.
pub(super) fn past_verbs(text: &str) -> Vec<String> {
    let asks = |clause: &&str| intent::of_clause(clause).is_some();
    if !text.split(CLAUSE_ENDS).any(|clause| asks(&clause)) {
        return Vec::new();
    }
    let mut verbs = Vec::new();
    for clause in text.split(CLAUSE_ENDS).filter(|clause| !asks(clause)) {
        let words: Vec<_> = clause.split_whitespace().map(plain).collect();
        let is_past = |pair: &&[String]| {
            BEFORE_PAST.contains(&pair[0].as_str()) && inflected(&pair[1], "ed").is_some()
        };
        verbs.extend(words.windows(2).filter(is_past).map(|pair| pair[1].clone()));
    }
    verbs
}

fn plain(chunk: &str) -> String {
    chunk
        .trim_matches(|it| CLAUSE_ENDS.contains(&it) || "()".contains(it))
        .replace('’', "'")
        .to_lowercase()
}

/// The kind of the verb that `word` is with this ending: `adding`, `deleting` or `stopping`.
fn inflected(word: &str, ending: &str) -> Option<Verb> {
    let stem = word.strip_suffix(ending)?;
    let undoubled = stem.strip_suffix(char::is_alphabetic)?;
    [stem, &format!("{stem}e"), undoubled].into_iter().find_map(Verb::of)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_negated_verb_is_left_out() {
        for (text, expected, verb) in [
            ("deactivate it, don't delete it", "deactivate it, it", Some("delete")),
            ("Do not remove the user, lock it", "the user, lock it", Some("remove")),
            ("pause the job without stopping it", "pause the job it", Some("stopping")),
            ("stop the nightly job, don't delete files", "stop the nightly job,", Some("delete")),
            ("don't send me mail", "don't send me mail", None),
            ("why they don't get mail", "why they don't get mail", None),
            ("ship it without charge", "ship it without charge", None),
            ("do not", "do not", None),
        ] {
            let (kept, negated) = without_negated(text);
            assert_eq!((&*kept, negated.first().map(|it| &*it.0)), (expected, verb));
        }
    }

    #[test]
    fn what_happened_is_not_what_is_asked() {
        assert_eq!(past_verbs("I deleted a page, restore it"), ["deleted"]);
        assert!(past_verbs("list the pages that were deleted").is_empty());
    }
}
