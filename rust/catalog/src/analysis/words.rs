//! Splitting prose, identifiers and paths into words, past markup and URLs.

/// A longer run of letters and digits is a hash or encoded data.
const LONGEST_WORD: usize = 48;
/// How far a `>` may lie from its `<` for the two to be taken as a tag.
const LONGEST_TAG: usize = 240;

/// The words of `text` in their own case, with `camelCase` taken apart.
///
/// Scripts that put no spaces between words give character bigrams.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    Runs { text, at: 0 }.flat_map(parts).filter(|word| is_short(word))
}

/// The mixed-case names that [`words`] takes apart, whole: `SendGrid` is `sendgrid` in a domain.
pub(crate) fn compounds(text: &str) -> impl Iterator<Item = &str> {
    Runs { text, at: 0 }.filter(|run| is_short(run) && first_part(run) < run.len())
}

/// The words of `text` whole, each with the mark that ends its clause, if any.
pub(crate) fn prose(text: &str) -> impl Iterator<Item = &str> {
    let mut runs = Runs { text, at: 0 };
    std::iter::from_fn(move || {
        let length = runs.next()?.len();
        let mark = text[runs.at..].starts_with(['.', ',', ':', '?']);
        Some(&text[runs.at - length..runs.at + usize::from(mark)])
    })
}

fn is_short(word: &str) -> bool {
    word.len() <= LONGEST_WORD || word.chars().nth(LONGEST_WORD).is_none()
}

/// Chinese, Japanese, Korean (whose particles join their word), Thai, Lao, Burmese and Khmer.
fn is_unspaced(character: char) -> bool {
    matches!(
        character,
        '\u{E00}'..='\u{EFF}'
            | '\u{1000}'..='\u{109F}'
            | '\u{1780}'..='\u{17FF}'
            | '\u{3005}'..='\u{9FFF}'
            | '\u{AC00}'..='\u{D7AF}'
            | '\u{F900}'..='\u{FAFF}'
            | '\u{FF66}'..='\u{FF9F}'
            | '\u{20000}'..='\u{323AF}'
    )
}

fn parts(mut run: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut ends = run.char_indices().map(|(at, character)| at + character.len_utf8());
        let (end, next) = match run.starts_with(is_unspaced) {
            true => match (ends.next()?, ends.next()) {
                (first, Some(second)) if second < run.len() => (second, first),
                _ => (run.len(), run.len()),
            },
            false => [first_part(run); 2].into(),
        };
        let part = &run[..end];
        run = &run[next..];
        (!part.is_empty()).then_some(part)
    })
}

/// The length of the first word in a run of letters and digits.
fn first_part(run: &str) -> usize {
    let bytes = run.as_bytes();
    let starts_word = |at: usize| {
        let lower = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_lowercase);
        // The last capital of `HTTPServer` starts a word, but that of `IDs` does not.
        let plural = || bytes[at + 1] == b's' && !lower(at + 2);
        bytes[at].is_ascii_uppercase()
            && (bytes[at - 1].is_ascii_lowercase() || lower(at + 1) && !plural())
    };
    (1..bytes.len()).find(|&at| starts_word(at)).unwrap_or(bytes.len())
}

/// The runs of letters and digits outside tags, entities and URLs. A run is all in
/// unspaced scripts, or has none of them.
struct Runs<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Iterator for Runs<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        while self.at < self.text.len() {
            let rest = &self.text[self.at..];
            let length = alphanumeric_prefix(rest);
            if length == 0 {
                self.at += separator_length(rest);
            } else if rest.as_bytes()[length..].starts_with(b"://") {
                let ends_url = |c: char| c.is_whitespace() || matches!(c, ')' | '"' | '<' | ']');
                self.at += rest.find(ends_url).unwrap_or(rest.len());
            } else {
                self.at += length;
                return Some(&rest[..length]);
            }
        }
        None
    }
}

fn alphanumeric_prefix(text: &str) -> usize {
    let ascii = text.bytes().take_while(u8::is_ascii_alphanumeric).count();
    if text.as_bytes().get(ascii).is_none_or(u8::is_ascii) {
        return ascii;
    }
    let unspaced = text.starts_with(is_unspaced);
    let in_word = |c: char| {
        is_unspaced(c) == unspaced
            && (c.is_alphanumeric() || unicode_normalization::char::is_combining_mark(c))
    };
    text.find(|c| !in_word(c)).unwrap_or(text.len())
}

/// The length of the tag, the entity or else the character that `text` starts with.
fn separator_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let markup = match bytes {
        [b'<', b'/' | b'a'..=b'z' | b'A'..=b'Z', ..] => {
            memchr::memchr(b'>', &bytes[..bytes.len().min(LONGEST_TAG)])
        }
        [b'&', name @ ..] => {
            let in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'#';
            let end = 1 + name.iter().take(8).take_while(in_name).count();
            (bytes.get(end) == Some(&b';')).then_some(end)
        }
        _ => None,
    };
    markup.map_or_else(|| text.ceil_char_boundary(1), |end| end + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_splits_into_words() {
        for (text, expected) in [
            ("listHTTPServers_v2", "list HTTP Servers v2"),
            ("getUserIDs S3Bucket EC2 B2B", "get User IDs S3 Bucket EC2 B2B"),
            ("/repos/{owner}/pull-requests", "repos owner pull requests"),
            ("<p>Pay&nbsp;<a href=\"x\">now</a></p> if a < b & c", "Pay now if a b c"),
            ("See [docs](https://example.com/a_b) too", "See docs too"),
            ("crème—brûlée 🍮 cafe\u{301}", "crème brûlée cafe\u{301}"),
            ("<", ""),
            ("查询天气。用GitHub搜", "查询 询天 天气 用 Git Hub 搜"),
            ("メール送信 결제를", "メー ール ル送 送信 결제 제를"),
        ] {
            assert_eq!(words(text).collect::<Vec<_>>().join(" "), expected, "{text}");
        }
    }

    #[test]
    fn compounds_are_the_runs_that_split() {
        assert_eq!(compounds("Mail by SendGrid or AWS").collect::<Vec<_>>(), ["SendGrid"]);
    }
}
