//! "Did you mean": the one rule by which specs, arguments, ids and configs get suggestions.

use strsim::{hamming, osa_distance};

/// Longer texts are not names, and would be slow to compare.
const MAX_LENGTH: usize = 256;

/// The name to suggest in place of one that is certainly wrong, if any resembles it.
pub fn nearest<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    closest(given, known.into_iter().filter(|name| *name != given), similar_distance)
}

/// The edit distance between two names, if one is worth suggesting for the other: a third of it
/// differs at most, or one contains the other. Case and separators do not count.
pub fn distance(given: &str, known: &str) -> Option<usize> {
    similar_distance(&letters(given)?, &letters(known)?)
}

/// The known name that `given` is so close to that it must be a typo, rather than another name.
///
/// This is stricter than [`nearest`], because it decides whether `given` is wrong at all.
pub fn typo_of<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    closest(given, known.into_iter(), typo_distance)
}

fn closest<'a>(
    given: &str,
    known: impl Iterator<Item = &'a str>,
    distance: fn(&str, &str) -> Option<usize>,
) -> Option<&'a str> {
    let given = letters(given)?;
    let close = known.filter_map(|name| Some((distance(&given, &letters(name)?)?, name)));
    close.min_by_key(|(edits, _)| *edits).map(|(_, name)| name)
}

fn similar_distance(a: &str, b: &str) -> Option<usize> {
    let [a_length, b_length] = [a, b].map(|name| name.chars().count());
    let difference = a_length.abs_diff(b_length);
    if a.len().min(b.len()) >= 3 && (a.contains(b) || b.contains(a)) {
        return Some(difference);
    }
    let limit = (a_length.max(b_length) + 1) / 3;
    (difference <= limit).then(|| osa_distance(a, b)).filter(|edits| *edits <= limit)
}

/// `name` without case or separators, so that `petId`, `pet_id` and `Pet-ID` are one.
fn letters(name: &str) -> Option<String> {
    let kept = || name.chars().filter(|it| !"_-. ".contains(*it)).flat_map(char::to_lowercase);
    (name.len() <= MAX_LENGTH).then(|| kept().collect())
}

/// The edits between two names, if they are few enough for a typo.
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
    fn a_typo_is_told_from_another_name() {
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
            assert_eq!(typo_of(given, [listed]).is_some(), expected, "{given}");
        }
    }

    #[test]
    fn a_suggestion_may_be_further_off() {
        let listed = ["limit", "per_page", "q"];
        assert_eq!(nearest("lmt", listed), Some("limit"));
        assert_eq!(nearest("page", listed), Some("per_page"));
        assert_eq!(nearest("zebra", listed), None);
        assert_eq!(nearest("删除员工", ["查询订单", "删除员"]), Some("删除员"));
        assert_eq!(nearest("猫", ["狗"]), None);
    }
}
