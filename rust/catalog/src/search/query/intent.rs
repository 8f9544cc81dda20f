//! What kind of action a query asks for, and what kind a tool performs.

use toolvane_tools::Card;

use crate::analysis::verbs::Verb;
use crate::analysis::{term, words};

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

const DETERMINERS: &[&str] =
    &["a", "all", "an", "it", "my", "our", "the", "their", "them", "these", "this", "those"];
/// Words that end a verb's object.
#[rustfmt::skip]
const AFTER_OBJECT: &[&str] = &[
    "about", "and", "as", "at", "by", "for", "from", "in", "into", "of", "on", "so", "to", "using",
    "via", "when", "which", "with",
];
/// The most terms of an object.
const LONGEST_OBJECT: usize = 3;
const CLAUSE_ENDS: [char; 7] = [',', ';', ':', '.', '?', '!', '\n'];

/// The terms of the clause that says what to do. The rest of a query is context.
#[derive(Default)]
pub(crate) struct MainClause {
    pub(crate) verb: Option<String>,
    pub(crate) object: Vec<String>,
    pub(crate) terms: Vec<String>,
}

impl MainClause {
    pub(super) fn of(text: &str) -> Self {
        let asking = asking_clause(text);
        let lower: Vec<_> = words(asking.unwrap_or(text)).map(str::to_lowercase).collect();
        let mut rest = lower.iter().skip_while(|it| is_lead_in(it));
        let Some(first) = rest.next() else { return Self::default() };
        let is_filler = |word: &&String| {
            term(word).is_none() || matches!(word.as_str(), "all" | "many" | "me" | "new" | "up")
        };
        let object =
            rest.skip_while(is_filler).take_while(|it| !AFTER_OBJECT.contains(&it.as_str()));
        Self {
            verb: term(first).filter(|_| !QUESTIONS.contains(&first.as_str())),
            object: object.filter_map(|word| term(word)).take(LONGEST_OBJECT).collect(),
            terms: lower.iter().filter_map(|word| term(word)).collect(),
        }
    }
}

/// The action of the first clause that starts with a verb or asks a question.
pub(crate) fn of_query(text: &str) -> Option<Verb> {
    asking_clause(text).and_then(of_clause).or_else(|| text.ends_with('?').then_some(Verb::Get))
}

fn asking_clause(text: &str) -> Option<&str> {
    let clauses = || {
        let parts = text.split(CLAUSE_ENDS).flat_map(|clause| clause.split(" so "));
        parts.flat_map(|clause| clause.split(" - "))
    };
    // A terse query may start with the service's name: "github list issues".
    let after_name = || {
        let (name, rest) = text.split_once(' ')?;
        let clause = rest.split(CLAUSE_ENDS).next()?;
        (term(name).is_some() && clause.contains(' ') && of_clause(clause).is_some())
            .then_some(clause)
    };
    let known = clauses().find(|clause| of_clause(clause).is_some());
    known.or_else(|| clauses().find(|clause| is_imperative(clause))).or_else(after_name)
}

/// Whether a word that may be any verb comes first, and then its object: "slap a label on it".
fn is_imperative(clause: &str) -> bool {
    let mut rest = words(clause).map(str::to_lowercase).skip_while(|word| is_lead_in(word));
    rest.next().is_some_and(|first| term(&first).is_some() && !first.ends_with("ed"))
        && rest.next().is_some_and(|second| DETERMINERS.contains(&second.as_str()))
}

pub(super) fn is_lead_in(word: &str) -> bool {
    LEAD_INS.contains(&word) || is_adverb(word)
}

pub(crate) fn of_clause(clause: &str) -> Option<Verb> {
    let lower = words(clause).map(str::to_lowercase);
    let mut rest = lower.skip_while(|word| is_lead_in(word));
    let (first, second) = (rest.next()?, rest.next().unwrap_or_default());
    let is_away = |word: &str| matches!(word, "off" | "down" | "away");
    match (first.as_str(), second.as_str()) {
        ("give" | "tell", "me" | "us") => Some(Verb::Get),
        ("get", "rid") => Some(Verb::Delete),
        ("take" | "tear" | "call" | "throw", second)
            if is_away(second) || rest.any(|it| is_away(&it)) =>
        {
            Some(Verb::Delete)
        }
        ("kick" | "fire" | "sign", "off") | ("back" | "spin" | "sign", "up") => Some(Verb::Change),
        ("set", "up") | ("new", _) | ("a", "new" | "fresh") => Some(Verb::Create),
        ("which", _) | ("get" | "show" | "fetch" | "retrieve", "all") => Some(Verb::List),
        (first, _) if QUESTIONS.contains(&first) => Some(Verb::Get),
        (first, _) => Verb::of(first),
    }
}

fn is_adverb(word: &str) -> bool {
    word.ends_with("ly") && Verb::of(word).is_none()
}

/// The tool's verb, from its `summary` in English or its name, unless its method says otherwise.
pub(crate) fn of_tool(card: &Card, summary: &str) -> Option<Verb> {
    let name = card.operation_id.as_ref().unwrap_or(&card.name);
    let method = card.method.as_deref().unwrap_or_default();
    // A name may only repeat the method, and `backups.list` has its verb last.
    let last_part = name.rsplit(['.', '/']).next().unwrap_or_default();
    let named = words(last_part).filter(|word| !word.eq_ignore_ascii_case(method));
    let mut verbs = of_clause(summary).into_iter().chain(named.filter_map(Verb::of));
    match method {
        "delete" => Some(Verb::Delete),
        _ if card.read_only => verbs.find(|verb| verb.reads()).or(Some(Verb::Get)),
        "put" | "patch" => verbs.find(|verb| !verb.reads()).or(Some(Verb::Update)),
        "" => verbs.next(),
        _ => verbs.next().or(Some(if posts_a_thing(card, summary) {
            Verb::Create
        } else {
            Verb::Change
        })),
    }
}

/// Where a spec says nothing else, a POST to a path that ends in a noun creates one.
fn posts_a_thing(card: &Card, summary: &str) -> bool {
    summary.is_empty() && card.path.as_ref().is_some_and(|path| !path.ends_with('}'))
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
            ("tracker list open issues", Some(Verb::List)),
            ("it broke so redeploy it", Some(Verb::Change)),
            ("I need a new key", Some(Verb::Create)),
        ] {
            assert_eq!(of_query(text), expected, "{text}");
        }
    }
}
