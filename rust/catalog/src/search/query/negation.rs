//! Verbs that a query has but does not ask for: negated ones, and those that tell what happened.

use super::intent;
use crate::analysis::verbs::Verb;
use crate::analysis::{term, words};

/// These negate a verb anywhere, as in "archive it without deleting it".
#[rustfmt::skip]
const ANYWHERE: &[&[&str]] = &[
    &["without"], &["avoid"], &["instead", "of"], &["rather", "than"], &["must", "not"],
    &["mustn't"], &["must", "never"], &["should", "not"], &["shouldn't"], &["should", "never"],
];
/// These do so only at the start of a clause. "They don't get mail" reports a fault.
#[rustfmt::skip]
const COMMANDS: &[&[&str]] = &[
    &["not"], &["no", "need"], &["i", "don't"], &["we", "don't"], &["i", "do", "not"],
    &["we", "do", "not"],
];
/// So do these, and what follows them is a verb even if it is not a known one.
const IMPERATIVES: &[&[&str]] = &[&["don't"], &["dont"], &["do", "not"], &["never"]];
/// These negate a gerund that follows.
const CEASING: &[&str] = &["cease", "quit", "stop"];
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

/// What a query says not to do.
#[derive(Default)]
pub(crate) struct Negated {
    /// Of the verbs.
    pub(crate) terms: Vec<String>,
    /// Whether one of them is a kind of deleting.
    pub(crate) deleting: bool,
    /// Whether the query asks for nothing else, as in "never delete a book".
    pub(crate) is_all: bool,
}

impl Negated {
    fn add(&mut self, verb: &str) {
        self.terms.extend(term(verb));
        self.deleting |= kind(verb) == Some(Verb::Delete);
    }
}

/// `text` without its negated verbs, and those verbs.
///
/// A query that only forbids stays whole: "don't send me mail" is about a tool for sending mail.
pub(super) fn without_negated(text: &str) -> (String, Negated) {
    let chunks: Vec<_> = text.split_whitespace().collect();
    let plains: Vec<_> = chunks.iter().map(|chunk| plain(chunk)).collect();
    let (mut kept, mut negated, mut at) = (Vec::<&str>::new(), Negated::default(), 0);
    // Where the first negation starts, and where the last one's verb is.
    let mut span = None;
    while at < chunks.len() {
        let starts_clause = at == 0
            || chunks[at - 1].ends_with(CLAUSE_ENDS)
            || BEFORE_COMMAND.contains(&plains[at - 1].as_str());
        let Some(offset) = negated_verb(&plains[at..], starts_clause) else {
            // "Stop sharing it" keeps both verbs, since the tool may well have both.
            if at > 0 && CEASING.contains(&plains[at - 1].as_str()) && plains[at].ends_with("ing") {
                negated.add(&plains[at]);
            }
            kept.push(chunks[at]);
            at += 1;
            continue;
        };
        span = Some((span.map_or(at, |(start, _)| start), at + offset));
        at += offset;
        negated.add(&plains[at]);
        // Its object goes too, unless the query may need it: "lock her, don't delete the user".
        if words(&kept.join(" ")).filter_map(term).count() >= COMPLETE_REQUEST {
            let ends = |at: usize| {
                chunks[at].ends_with(CLAUSE_ENDS)
                    || plains.get(at + 1).is_none_or(|it| BEFORE_COMMAND.contains(&it.as_str()))
            };
            at = (at..chunks.len()).find(|&at| ends(at)).unwrap_or(at);
        }
        kept.extend(chunks[at].ends_with(CLAUSE_ENDS).then_some(","));
        at += 1;
    }
    let Some((start, verb)) = span else { return (text.to_owned(), negated) };
    let asks_before =
        plains[..start].iter().any(|it| term(it).is_some() && !intent::is_lead_in(it));
    let asks_after = chunks[verb..chunks.len() - 1].iter().any(|it| it.ends_with(CLAUSE_ENDS))
        || plains[verb..].iter().any(|word| matches!(word.as_str(), "but" | "just" | "only"));
    negated.is_all = !asks_before && !asks_after;
    (if negated.is_all { text.to_owned() } else { kept.join(" ") }, negated)
}

/// Where the verb is that the first of `words` negate, if they do.
fn negated_verb(words: &[String], starts_clause: bool) -> Option<usize> {
    let commands = COMMANDS.iter().chain(IMPERATIVES).filter(|_| starts_clause);
    ANYWHERE.iter().chain(commands).find_map(|negator| {
        let rest = words.get(negator.len()..).filter(|_| words[..negator.len()] == **negator)?;
        let skipped = rest.iter().position(|word| !BEFORE_VERB.contains(&word.as_str()))?;
        let word = &rest[skipped];
        let is_verb = match negator[0] {
            // "Without charge" has a noun.
            "without" | "avoid" => inflected(word, "ing").is_some(),
            _ if IMPERATIVES.contains(negator) => term(word).is_some() && !word.ends_with("ed"),
            _ => kind(word).is_some(),
        };
        is_verb.then_some(negator.len() + skipped)
    })
}

fn kind(verb: &str) -> Option<Verb> {
    inflected(verb, "ing").or(Verb::of(verb))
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
            ("deactivate it, don't delete it", "deactivate it, it", Some("delet")),
            ("Do not remove the user, lock it", "the user, lock it", Some("remov")),
            ("pause the job without stopping it", "pause the job it", Some("stop")),
            ("stop the nightly job, don't delete files", "stop the nightly job,", Some("delet")),
            ("don't send me mail", "don't send me mail", Some("send")),
            ("don't waive the fine, pay it", "the fine, pay it", Some("waiv")),
            ("stop renting it", "stop renting it", Some("rent")),
            ("why they don't get mail", "why they don't get mail", None),
            ("ship it without charge", "ship it without charge", None),
            ("do not", "do not", None),
        ] {
            let (kept, negated) = without_negated(text);
            assert_eq!((&*kept, negated.terms.first().map(|it| &**it)), (expected, verb));
        }
    }

    #[test]
    fn what_happened_is_not_what_is_asked() {
        assert_eq!(past_verbs("I deleted a page, restore it"), ["deleted"]);
        assert!(past_verbs("list the pages that were deleted").is_empty());
    }
}
