//! From a word to its term: case and accent folding, stop words and English stemming.

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

/// Words that say nothing about what a tool does. `all`, `me`, `not` and `off` do.
#[rustfmt::skip]
const STOP_WORDS: &[&str] = &[
    "a", "an", "and", "are", "as", "at", "be", "been", "but", "by", "can", "could", "did", "do",
    "does", "for", "from", "had", "has", "have", "how", "i", "if", "in", "into", "is", "it", "its",
    "my", "of", "on", "or", "our", "please", "s", "should", "so", "t", "that", "the", "their",
    "them", "then", "there", "these", "they", "this", "those", "to", "was", "we", "were", "what",
    "when", "which", "will", "with", "would", "you", "your",
];

/// The term of `word`, unless it is a stop word.
pub(crate) fn term(word: &str) -> Option<String> {
    let folded = fold(word);
    let meaningful = !folded.is_empty() && STOP_WORDS.binary_search(&folded.as_str()).is_err();
    meaningful.then(|| Stemmer::create(Algorithm::English).stem(&folded).into_owned())
}

/// `word` without case, accents or differences of width.
pub(crate) fn fold(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    // Going through capitals makes `ss` of `ß`, and one letter of the two sigmas.
    let letters = word.nfkd().filter(|&c| !is_accent(c)).flat_map(char::to_uppercase);
    letters.flat_map(char::to_lowercase).map(without_stroke).nfc().collect()
}

/// The marks that writers leave out at will. Those of kana and Indic scripts make another word.
fn is_accent(mark: char) -> bool {
    matches!(mark, '\u{300}'..='\u{36F}' | '\u{591}'..='\u{5C7}' | '\u{64B}'..='\u{65F}')
}

/// Unicode does not take these letters apart.
fn without_stroke(letter: char) -> char {
    match letter {
        'ø' => 'o',
        'ł' => 'l',
        'đ' => 'd',
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_accents_and_endings_fold() {
        for word in ["Refunds", "REFUNDED", "réfunding", "ｒｅｆｕｎｄ"] {
            assert_eq!(term(word).as_deref(), Some("refund"), "{word}");
        }
    }

    #[test]
    fn other_scripts_fold_without_merging_words() {
        for (a, b) in [("Straße", "STRASSE"), ("Łódź", "lodz"), ("ΟΔΌΣ", "οδος"), ("Ёлка", "елка")]
        {
            assert_eq!(term(a), term(b));
        }
        for (a, b) in [("バス", "パス"), ("काम", "कम")] {
            assert_ne!(term(a), term(b));
        }
    }

    #[test]
    fn stop_words_have_no_term() {
        assert!(STOP_WORDS.iter().all(|word| term(&word.to_uppercase()).is_none()));
    }
}
