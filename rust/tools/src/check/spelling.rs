//! Which name was meant.

use strsim::{hamming, osa_distance};

/// Longer texts are not names, and would be slow to compare.
const MAX_LENGTH: usize = 256;

/// The listed name that `given` is so close to that it must be a slip rather than another name.
pub(super) fn near_miss<'a>(given: &str, listed: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let given = letters(given)?;
    let typos = listed.filter_map(|name| Some((typo_distance(&given, &letters(name)?)?, name)));
    typos.min_by_key(|(edits, _)| *edits).map(|(_, name)| name)
}

/// The name to suggest in place of one that is certainly wrong, if any resembles it.
pub fn nearest<'a>(given: &str, listed: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = letters(given)?;
    let alike = listed.into_iter().filter(|name| *name != given).filter_map(|name| {
        let other = letters(name)?;
        let (short, long) = (plain.len().min(other.len()), plain.len().max(other.len()));
        let edits = osa_distance(&plain, &other);
        let is_part = short >= 3 && (plain.contains(&other) || other.contains(&plain));
        (is_part || edits <= (long + 1) / 3).then_some((edits, name))
    });
    alike.min_by_key(|(edits, _)| *edits).map(|(_, name)| name)
}

/// `name` without case or separators, so that `petId`, `pet_id` and `Pet-ID` are one.
fn letters(name: &str) -> Option<String> {
    let kept = || name.chars().filter(|it| !"_-. ".contains(*it)).flat_map(char::to_lowercase);
    (name.len() <= MAX_LENGTH).then(|| kept().collect())
}

/// The edits between two names, if they are few enough for a slip.
fn typo_distance(a: &str, b: &str) -> Option<usize> {
    if a == b {
        return Some(0);
    }
    let [a_length, b_length] = [a, b].map(|name| name.chars().count());
    let words = |name| str::chars(name).filter(|letter| !letter.is_ascii_digit());
    // `line2` is not a misspelling of `line1`.
    if a_length.abs_diff(b_length) > 2 || words(a).eq(words(b)) {
        return None;
    }
    let (edits, replaced) = (osa_distance(a, b), hamming(a, b).ok());
    let is_plural = a.strip_suffix('s') == Some(b) || b.strip_suffix('s') == Some(a);
    let is_typo = match (edits, a_length.max(b_length)) {
        (1, 4..) => true,
        (1, 3) => is_plural || replaced == Some(2),
        // Two letters replaced make another word, as in `created_at` and `created_by`.
        (2, 8..) => replaced != Some(2) && !a.starts_with(b) && !b.starts_with(a),
        _ => false,
    };
    is_typo.then_some(edits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_is_told_from_another_name() {
        #[rustfmt::skip]
        let cases = [
            ("pet_id", "petId", true), ("nmae", "name", true), ("nme", "name", true),
            ("colour", "color", true), ("ids", "id", true), ("aeg", "age", true),
            ("discriptoin", "description", true), ("größe", "Größe", true),
            ("baz", "bar", false), ("x", "y", false), ("line2", "line1", false),
            ("created_by", "created_at", false), ("max_price", "min_price", false),
            ("customer_id", "customer", false), ("nickname", "name", false),
        ];
        for (given, listed, expected) in cases {
            assert_eq!(near_miss(given, [listed].into_iter()).is_some(), expected, "{given}");
        }
    }

    #[test]
    fn a_suggestion_may_be_further_off() {
        let listed = ["limit", "per_page", "q"];
        assert_eq!(nearest("lmt", listed), Some("limit"));
        assert_eq!(nearest("page", listed), Some("per_page"));
        assert_eq!(nearest("zebra", listed), None);
    }
}
