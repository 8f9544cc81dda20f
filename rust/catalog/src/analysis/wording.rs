//! The wording of a phrase: its words, without what two copies of it may differ in.

use super::{fold, words};

/// The words of `text`, which is Simplified, without case, accents and articles.
pub(crate) fn wording(text: &str) -> impl Iterator<Item = String> {
    words(text).map(fold).filter(|word| !matches!(&**word, "a" | "an" | "the"))
}

/// What a summary says first.
pub(crate) fn first_sentence(summary: &str) -> &str {
    summary.split(". ").next().unwrap_or_default()
}
