//! Replacements for property names that a consumer refuses.

use foldhash::HashSet;
use toolvane_spec::ascii::transliterate;
use toolvane_spec::json::Text;

use crate::dialect::rules::Keys;

const MAX_LENGTH: usize = 64;

/// Leaves room for the number that makes a placeholder unique.
const STEM: usize = MAX_LENGTH - 8;

pub(super) fn allows(rule: Keys, name: &str) -> bool {
    rule == Keys::Any
        || (1..=MAX_LENGTH).contains(&name.len())
            && name.chars().all(|character| is_allowed(rule, character))
            && !(rule == Keys::Identifiers && name.starts_with(|it: char| it.is_ascii_digit()))
}

fn is_allowed(rule: Keys, character: char) -> bool {
    character.is_ascii_alphanumeric()
        || character == '_'
        || rule == Keys::Dotted && matches!(character, '.' | '-')
}

/// A distinct, allowed key for each name. A name that is allowed is its own key.
pub(super) fn assign<'a>(rule: Keys, names: impl Iterator<Item = &'a Text> + Clone) -> Vec<Text> {
    if names.clone().all(|name| allows(rule, name)) {
        return names.cloned().collect();
    }
    let mut taken: HashSet<Text> = names.clone().cloned().collect();
    let key = |(at, name): (usize, &Text)| {
        if allows(rule, name) {
            return name.clone();
        }
        let name = transliterate(name);
        let words = name.split(|it| !is_allowed(rule, it)).filter(|word| !word.is_empty());
        let mut stem = words.collect::<Vec<_>>().join("_");
        stem.truncate(STEM);
        if !allows(rule, &stem) {
            stem.insert(0, '_');
        }
        let key = unused(&stem, at + 1, |key| taken.contains(key));
        taken.insert(key.clone());
        key
    };
    names.enumerate().map(key).collect()
}

/// `stem`, or else `stem` with the first number from `start` that is free.
pub(super) fn unused(stem: &str, start: usize, is_taken: impl Fn(&str) -> bool) -> Text {
    let (mut key, mut number) = (Text::from(stem), start);
    while is_taken(&key) {
        key = format!("{stem}_{number}").into();
        number += 1;
    }
    key
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stand_ins_are_allowed_and_distinct() {
        let names = ["$top", "a[b]", "a_b", "a.b", "3d", "", "名", &"x".repeat(65)].map(Text::from);
        let long = "x".repeat(STEM);
        let keys = assign(Keys::Identifiers, names.iter());
        assert_eq!(keys, ["top", "a_b_2", "a_b", "a_b_4", "_3d", "_", "Ming", &long]);
        let keys = assign(Keys::Dotted, names.iter());
        assert_eq!(keys, ["top", "a_b_2", "a_b", "a.b", "3d", "_", "Ming", &long]);
    }
}
