//! Query decomposition: splitting a query for several things into steps.

use super::intent;
use crate::analysis;

/// A query's further steps are searched only as part of the whole.
const MAX_STEPS: usize = 8;

/// The steps of `query`, or none unless it has several.
///
/// A step starts after a sentence, a comma, `and` or `then`, with a verb or a question. What does
/// not start so belongs to the step before it.
pub(crate) fn split(query: &str) -> Vec<&str> {
    let starts_step = |at: usize, in_sequence: bool| {
        let rest = &query[at..];
        let clause = rest.split([',', ';', '\n']).next().unwrap_or_default();
        says_enough(clause) && (in_sequence || intent::of_clause(clause).is_some())
    };
    let (mut starts, mut at, mut previous) = (Vec::new(), 0, ".");
    for chunk in query.split_inclusive(char::is_whitespace) {
        let word = previous.trim_end();
        let in_sequence = word.eq_ignore_ascii_case("then") || word.ends_with(';');
        let after_break = word.eq_ignore_ascii_case("and")
            || word.ends_with(['.', '?', '!', ',', ')'])
            || matches!(word, "-" | "*")
            || previous.ends_with('\n');
        if !chunk.trim().is_empty() {
            if (in_sequence || after_break) && starts_step(at, in_sequence) {
                starts.push(at);
            }
            previous = chunk;
        }
        at += chunk.len();
    }
    // Before `then`, there was a step even if its verb is unknown.
    if !starts.is_empty() && starts[0] > 0 && query[..starts[0]].trim_end().ends_with("then") {
        starts.insert(0, 0);
    }
    let ends = starts.iter().skip(1).copied().chain([query.len()]);
    let steps = starts.iter().zip(ends).map(|(&start, end)| trim(&query[start..end]));
    let steps: Vec<_> = steps.filter(|step| says_enough(step)).take(MAX_STEPS).collect();
    if steps.len() > 1 { steps } else { Vec::new() }
}

fn says_enough(text: &str) -> bool {
    // These are stop words, but stand for a verb.
    let asks =
        |word: &str| ["what", "when", "which"].iter().any(|it| word.eq_ignore_ascii_case(it));
    analysis::words(text)
        .filter(|word| asks(word) || analysis::term(word).is_some())
        .nth(1)
        .is_some()
}

fn trim(step: &str) -> &str {
    let step = step.trim_end().trim_end_matches(" then").trim_end_matches(" and");
    step.trim_end_matches([',', ';', ' '])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn queries_split_where_a_new_action_starts() {
        let cases: &[(&str, &[&str])] = &[
            ("list issues and pull", &[]),
            ("get the profit and loss report", &[]),
            ("create and send an invoice", &[]),
            ("The build is red. Show me its log", &[]),
            ("refund the charge and email the buyer", &["refund the charge", "email the buyer"]),
            ("ping Ann, and then tweet the news", &["ping Ann", "tweet the news"]),
            ("Find a hotel. What is the weather?", &["Find a hotel.", "What is the weather?"]),
            ("add a user\nlist all teams", &["add a user", "list all teams"]),
        ];
        for (query, steps) in cases {
            assert_eq!(split(query), *steps, "{query}");
        }
    }
}
