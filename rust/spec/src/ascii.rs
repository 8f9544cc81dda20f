//! Transliteration, for the names that only ASCII may spell.
//!
//! Tool ids are made of its output, so the library's version is pinned.

use std::borrow::Cow;

use any_ascii::any_ascii_char;

/// Whether `text` has a letter, a digit or an accent outside ASCII.
pub fn needs_transliteration(text: &str) -> bool {
    !text.is_ascii() && text.chars().any(is_spelt_out)
}

/// `text` with its letters and digits in ASCII: `开具发票` is `KaiJuFaPiao`. Punctuation stays.
pub fn transliterate(text: &str) -> Cow<'_, str> {
    if !needs_transliteration(text) {
        return text.into();
    }
    let mut spelt = String::with_capacity(text.len());
    for character in text.chars() {
        match any_ascii_char(character) {
            // Marks such as a virama have no spelling, and do not end a word.
            ascii if is_spelt_out(character) || ascii.is_empty() => {
                spelt.extend(ascii.chars().filter(char::is_ascii_alphanumeric));
            }
            _ => spelt.push(character),
        }
    }
    spelt.into()
}

fn is_spelt_out(character: char) -> bool {
    let is_accent = matches!(character, '\u{300}'..='\u{36f}');
    !character.is_ascii() && (character.is_alphanumeric() || is_accent)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_are_pinned() {
        for (text, spelt) in [
            ("开具发票", "KaiJuFaPiao"),
            ("Result«用户»", "Result«YongHu»"),
            ("получитьСчёт", "poluchitSchet"),
            ("café cafe\u{301}", "cafe cafe"),
            ("it’s", "it’s"),
        ] {
            assert_eq!(transliterate(text), spelt);
        }
    }
}
