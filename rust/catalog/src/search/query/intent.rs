//! What kind of action a query asks for, and what kind a tool performs.

use toolvane_tools::Card;

use crate::analysis::verbs::Verb;
use crate::analysis::words;

/// Words that may stand before a clause's verb.
#[rustfmt::skip]
const LEAD_INS: &[&str] = &[
    "after", "afterwards", "also", "and", "can", "could", "d", "finally", "first", "help", "i",
    "just", "lastly", "like", "me", "need", "next", "now", "please", "that", "then", "to", "us",
    "want", "we", "would", "you",
];
#[rustfmt::skip]
const QUESTIONS: &[&str] = &[
    "am", "any", "are", "did", "do", "does", "has", "how", "is", "was", "were", "what", "when",
    "where", "who", "whose", "why", "will",
];

/// The action of the first clause that starts with a verb or asks a question.
pub(crate) fn of_query(text: &str) -> Option<Verb> {
    let mut clauses = text.split([',', ';', ':', '.', '?', '!', '\n']);
    clauses.find_map(of_clause).or_else(|| text.ends_with('?').then_some(Verb::Get))
}

pub(crate) fn of_clause(clause: &str) -> Option<Verb> {
    let lower = words(clause).map(str::to_lowercase);
    let mut rest = lower.skip_while(|word| LEAD_INS.contains(&word.as_str()) || is_adverb(word));
    let (first, second) = (rest.next()?, rest.next().unwrap_or_default());
    let away = rest.chain([second.clone()]).any(|it| matches!(&*it, "off" | "down" | "away"));
    match (first.as_str(), second.as_str()) {
        ("give" | "tell", "me" | "us") => Some(Verb::Get),
        ("get", "rid") => Some(Verb::Delete),
        ("take" | "tear" | "call" | "throw", _) if away => Some(Verb::Delete),
        ("kick" | "fire" | "sign", "off") | ("back" | "spin" | "sign", "up") => Some(Verb::Change),
        ("set", "up") => Some(Verb::Create),
        ("which", _) | ("get" | "show" | "fetch" | "retrieve", "all") => Some(Verb::List),
        (first, _) if QUESTIONS.contains(&first) => Some(Verb::Get),
        (first, _) => Verb::of(first),
    }
}

fn is_adverb(word: &str) -> bool {
    word.ends_with("ly") && Verb::of(word).is_none()
}

/// The tool's verb, from its summary or its name, unless its method says otherwise.
pub(crate) fn of_tool(card: &Card) -> Option<Verb> {
    let name = card.operation_id.as_ref().unwrap_or(&card.name);
    let method = card.method.as_deref().unwrap_or_default();
    // A name may only repeat the method, and `backups.list` has its verb last.
    let last_part = name.rsplit(['.', '/']).next().unwrap_or_default();
    let named = words(last_part).filter(|word| !word.eq_ignore_ascii_case(method));
    let mut verbs = of_clause(&card.summary).into_iter().chain(named.filter_map(Verb::of));
    match method {
        "delete" => Some(Verb::Delete),
        _ if card.read_only => verbs.find(|verb| verb.reads()).or(Some(Verb::Get)),
        "put" | "patch" => verbs.find(|verb| !verb.reads()).or(Some(Verb::Update)),
        "" => verbs.next(),
        _ => verbs.next().or(Some(Verb::Change)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_shows_its_action() {
        for (text, expected) in [
            ("Could you please remove my post?", Some(Verb::Delete)),
            ("manually trigger a run", Some(Verb::Change)),
            ("The build is red, show me why", Some(Verb::Get)),
            ("Which pods run?", Some(Verb::List)),
            ("get rid of it", Some(Verb::Delete)),
            ("weather in Oslo?", Some(Verb::Get)),
            ("invoice totals", None),
        ] {
            assert_eq!(of_query(text), expected, "{text}");
        }
    }
}
