//! WordPiece tokenization, as in uncased BERT: text becomes the ids that MiniLM was trained on.
//!
//! Special tokens such as `[SEP]` in the text are treated as plain text.

use foldhash::{HashMap, HashMapExt};
use unicode_general_category::{GeneralCategory as Category, get_general_category as category};
use unicode_normalization::UnicodeNormalization;

/// BERT takes any word with more characters than this for unknown.
const LONGEST_WORD: usize = 100;

/// WordPiece tokens and their ids.
pub(super) struct Vocabulary {
    /// The pieces that can begin a word.
    heads: HashMap<Box<str>, u16>,
    /// The pieces that continue one, without their `##`.
    tails: HashMap<Box<str>, u16>,
    /// In bytes. No longer prefix of a word is worth looking up.
    longest_piece: usize,
    unknown: u16,
    len: usize,
}

impl Vocabulary {
    /// Reads one piece a line. `None` if `[UNK]` is missing or an id does not fit.
    pub(super) fn parse(lines: &str) -> Option<Self> {
        let len = lines.lines().count();
        let (mut heads, mut tails) = (HashMap::with_capacity(len), HashMap::with_capacity(len / 4));
        let mut longest_piece = 0;
        for (id, piece) in lines.lines().enumerate() {
            let id = u16::try_from(id).ok()?;
            longest_piece = longest_piece.max(piece.len());
            match piece.strip_prefix("##") {
                Some(tail) => tails.insert(tail.into(), id),
                None => heads.insert(piece.into(), id),
            };
        }
        let unknown = *heads.get("[UNK]")?;
        Some(Self { heads, tails, longest_piece, unknown, len })
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Appends the ids of the pieces of `text`.
    pub(super) fn split(&self, text: &str, out: &mut Vec<u16>) {
        // A build sends single words that are already normalised.
        if text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9')) {
            return self.split_word(text, out);
        }
        let mut word = String::new();
        for character in normalise(text) {
            let alone = stands_alone(character);
            if alone || character.is_whitespace() {
                self.split_word(&word, out);
                word.clear();
            } else {
                word.push(character);
            }
            if alone {
                self.split_word(character.encode_utf8(&mut [0; 4]), out);
            }
        }
        self.split_word(&word, out);
    }

    /// Takes the longest piece at each step. A word that cannot be finished is unknown as a whole.
    fn split_word(&self, word: &str, out: &mut Vec<u16>) {
        if word.len() > LONGEST_WORD && word.chars().count() > LONGEST_WORD {
            return out.push(self.unknown);
        }
        let start = out.len();
        let (mut rest, mut pieces) = (word, &self.heads);
        while !rest.is_empty() {
            let mut ends = (1..=rest.len().min(self.longest_piece)).rev();
            let Some((id, end)) = ends.find_map(|end| Some((*pieces.get(rest.get(..end)?)?, end)))
            else {
                out.truncate(start);
                return out.push(self.unknown);
            };
            out.push(id);
            (rest, pieces) = (&rest[end..], &self.tails);
        }
    }
}

/// Drops invisible characters and accents, and lowers the case.
fn normalise(text: &str) -> impl Iterator<Item = char> {
    text.chars()
        .filter(|&character| !is_invisible(character))
        .nfd()
        .filter(|&character| category(character) != Category::NonspacingMark)
        .flat_map(char::to_lowercase)
}

fn is_invisible(character: char) -> bool {
    match character {
        '\t' | '\n' | '\r' => false,
        char::REPLACEMENT_CHARACTER => true,
        _ => matches!(
            category(character),
            Category::Control | Category::Format | Category::PrivateUse
        ),
    }
}

/// Each punctuation mark and each Han ideograph is a word of its own.
fn stands_alone(character: char) -> bool {
    character.is_ascii_punctuation()
        || matches!(
            character,
            '\u{3400}'..='\u{4DBF}'
                | '\u{4E00}'..='\u{9FFF}'
                | '\u{F900}'..='\u{FAFF}'
                | '\u{20000}'..='\u{2A6DF}'
                | '\u{2A700}'..='\u{2B81F}'
                | '\u{2B920}'..='\u{2CEAF}'
                | '\u{2F800}'..='\u{2FA1F}'
        )
        || category(character).abbreviation().starts_with('P')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_becomes_the_longest_pieces() {
        let pieces = ["[UNK]", "re", "ref", "##und", "##u", "##s", "cafe", "-", "退", "a", "##a"];
        let vocabulary = Vocabulary::parse(&pieces.join("\n")).unwrap();
        let too_long = "a".repeat(LONGEST_WORD + 1);
        let cases = [
            ("", ""),
            ("refunds", "ref ##und ##s"),
            (" CAFÉ-re\tre\u{ad}f ", "cafe - re ref"),
            ("a退款a", "a 退 [UNK] a"),
            ("re refundx", "re [UNK]"),
            ("und", "[UNK]"),
            (&too_long, "[UNK]"),
        ];
        for (text, expected) in cases {
            let mut ids = Vec::new();
            vocabulary.split(text, &mut ids);
            let found: Vec<_> = ids.iter().map(|&id| pieces[usize::from(id)]).collect();
            assert_eq!(found.join(" "), expected, "{text}");
        }
    }
}
