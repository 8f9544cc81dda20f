//! What stays the same from one edition of an API to the next.

use toolvane_tools::Card;
use xxhash_rust::xxh3::xxh3_64;

use crate::analysis::words;

/// A hash of a tool's method, path and name, without versions or the names of path variables.
pub(crate) fn tool_key(card: &Card) -> u64 {
    let mut key = card.method.clone().unwrap_or_default();
    let steps = card.path.as_deref().unwrap_or_default().split('/');
    for step in steps.filter(|step| !is_version(step)) {
        key.push('/');
        key.push_str(if step.starts_with('{') && step.ends_with('}') { "{}" } else { step });
    }
    key.push(' ');
    key.push_str(&without_versions(card.operation_id.as_deref().unwrap_or(&card.name)));
    xxh3_64(key.as_bytes())
}

/// The words of `text` that do not name a version, joined in lower case.
pub(crate) fn without_versions(text: &str) -> String {
    words(text).filter(|word| !is_version(word)).collect::<String>().to_lowercase()
}

/// Whether `word` is like `v2`, `1.0`, `2020-08-01`, `v1p1beta2` or `preview`.
pub(crate) fn is_version(word: &str) -> bool {
    let is_stage = |word: &str| {
        ["alpha", "beta", "preview", "rc"].iter().any(|stage| word.eq_ignore_ascii_case(stage))
    };
    let number = word.strip_prefix(['v', 'V']).unwrap_or(word);
    if !number.starts_with(|c: char| c.is_ascii_digit()) {
        return is_stage(word);
    }
    let mut letters = number.split(|c: char| c.is_ascii_digit() || matches!(c, '.' | '-' | '_'));
    letters.all(|run| matches!(run, "" | "p") || is_stage(run))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_told_from_names_with_digits() {
        for word in ["v2", "V10", "1.0", "2020-08-01", "v1p1beta2", "2019-01-01-preview", "Beta"] {
            assert!(is_version(word), "{word}");
        }
        for word in ["", "v", "s3", "2fa", "3ds", "vault", "ipv6"] {
            assert!(!is_version(word), "{word}");
        }
    }
}
