//! The form under which a word is matched: no case, no accents, no English ending.

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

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
    let folded: String = match word.is_ascii() {
        true => word.to_ascii_lowercase(),
        false => {
            word.nfkd().filter(|&c| !is_combining_mark(c)).flat_map(char::to_lowercase).collect()
        }
    };
    let meaningful = !folded.is_empty() && STOP_WORDS.binary_search(&folded.as_str()).is_err();
    meaningful.then(|| Stemmer::create(Algorithm::English).stem(&folded).into_owned())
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
    fn stop_words_have_no_term() {
        assert!(STOP_WORDS.iter().all(|word| term(&word.to_uppercase()).is_none()));
    }
}
