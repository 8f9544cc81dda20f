//! Whether an English summary asks for a change, as "Send an SMS" does.

use super::words::WordClass::{self, *};
use super::words::{word_class, words};

/// What may stand before the verb, as in "This endpoint allows you to delete a user".
#[rustfmt::skip]
const PREAMBLE: &[&str] = &[
    "a", "action", "admin", "allow", "allows", "an", "api", "asynchronously", "attempt",
    "attempts", "automatically", "batch", "be", "beta", "bulk", "call", "can", "deprecated",
    "enables", "endpoint", "force", "function", "immediately", "is", "it", "lets", "manually",
    "method", "operation", "permanently", "request", "route", "service", "the", "this", "to", "use",
    "used", "user", "users", "will", "you",
];

/// What can be run without changing anything.
const READ_ONLY_OBJECTS: [&str; 4] = ["filters", "query", "report", "search"];

/// `named_read` says that the operation's name starts with a reading verb.
pub(super) fn asks_for_change(summary: &str, named_read: bool) -> bool {
    let all = words(summary.split(". ").next().unwrap_or(summary));
    let start = all.iter().take_while(|word| PREAMBLE.contains(&word.as_str())).count();
    let words = &all[start..];
    // After an article comes a noun: "The update channel".
    let is_noun = start > 0 && is_determiner(&all[start - 1]) && all[start - 1] != "this";
    let enables = matches!(&all[..], [verb, next, ..] if verb == "enables" && is_determiner(next))
        && !all.iter().any(|word| word == "to");
    enables || !is_noun && leads_with_change(words, named_read) || has_second_verb(words)
}

fn leads_with_change(words: &[String], named_read: bool) -> bool {
    let [verb, rest @ ..] = words else { return false };
    let next = rest.first().map_or("", String::as_str);
    if matches!((plain_form(verb), next), ("log" | "sign", "out" | "off" | "up"))
        || matches!((plain_form(verb), next), ("turn" | "switch" | "power", "on" | "off"))
        || matches!((plain_form(verb), next), ("shut", "down"))
    {
        return true;
    }
    let has_object = is_determiner(next);
    let is_report = rest.last().is_some_and(|last| matches!(word_class(last), Report | Read));
    let is_noun = matches!(word_class(next), Qualifier) && next != "to";
    let is_inquiry = rest.iter().any(|word| READ_ONLY_OBJECTS.contains(&word.as_str()));
    match verb_class(verb) {
        // "Run a report" only asks, and "Clean Air Act" is a name.
        _ if is_inquiry && matches!(plain_form(verb), "apply" | "execute" | "run") => false,
        // "Accepts a phone number and says whether..." describes the input.
        _ if verb == "accepts" && named_read => false,
        _ if verb == "clean" => has_object || next == "up",
        // Most of what is generated or verified on a GET is only computed.
        _ if matches!(plain_form(verb), "generate" | "verify") => false,
        Command => !(named_read && is_report && !has_object),
        MostlyVerb => has_object || !(named_read || is_noun || is_report && verb != "set"),
        MostlyNoun => has_object,
        _ => has_object && MORE_VERBS.contains(&plain_form(verb)),
    }
}

/// Verbs that ask for a change only before an article, and are nouns in most names.
#[rustfmt::skip]
const MORE_VERBS: &[&str] = &[
    "acknowledge", "block", "book", "charge", "claim", "complete", "dial", "dissociate", "email",
    "end", "forward", "invoke", "issue", "leave", "like", "link", "notify", "order", "place",
    "post", "provision", "push", "redeem", "reserve", "schedule", "share", "store", "switch",
    "text", "turn",
];

/// Further on, a summary that was cut from a description explains instead of commanding.
const CLAUSE_WORDS: usize = 12;

/// "Gets or creates a session", or "Fetch a message and delete it".
fn has_second_verb(words: &[String]) -> bool {
    (1..words.len().saturating_sub(1).min(CLAUSE_WORDS)).any(|at| {
        let has_object = words.get(at + 2).is_some_and(|next| is_determiner(next));
        // In "who may create or delete a user", neither verb is the operation's.
        let is_clause = words[..at].iter().any(|word| {
            matches!(word.as_str(), "to" | "can" | "may" | "that" | "which" | "who" | "when")
        });
        word_class(&words[at]) == Conjunction
            && matches!(verb_class(&words[at + 1]), Command | MostlyVerb)
            && !is_clause
            && (has_object || at == 1 && matches!(verb_class(&words[0]), Get | Read))
    })
}

fn verb_class(word: &str) -> WordClass {
    match word.strip_suffix("ies") {
        Some(stem) => word_class(&format!("{stem}y")),
        None => word_class(plain_form(word)),
    }
}

/// `sends` as `send`, and `publishes` as `publish`.
fn plain_form(word: &str) -> &str {
    match word.strip_suffix("es") {
        Some(stem) if stem.ends_with("sh") || stem.ends_with("ch") || stem.ends_with("ss") => stem,
        _ if word == "verifies" => "verify",
        _ if word.ends_with("ss") => word,
        _ => word.strip_suffix('s').unwrap_or(word),
    }
}

#[rustfmt::skip]
fn is_determiner(word: &str) -> bool {
    matches!(word, "a" | "all" | "an" | "it" | "my" | "one" | "the" | "them" | "this" | "your")
}
