//! The one wildcard syntax for ids and names: in the policy, search filters and `serve`.
//!
//! `*` is any text, `?` any character, and `[a-c]` or `[!a-c]` one character of a set. Source globs
//! use the same crate, and differ only in that their `*` stops at a `/`.

/// A compiled pattern. Any text is one, and also matches itself.
pub struct Wildcard {
    text: String,
    glob: glob::Pattern,
    literal_bytes: usize,
}

impl Wildcard {
    /// Compiles `text`. A `[` that is never closed is an ordinary character.
    pub fn new(text: &str) -> Self {
        let (mut glob, mut rest, mut literal_bytes) = (String::new(), text, text.len());
        // Nothing after the last `]` can close a set. Knowing that keeps this loop linear.
        let tail = text.rfind(']').map_or(text.len(), |at| text.len() - at - 1);
        while let Some(first) = rest.chars().next() {
            let set = (first == '[' && rest.len() > tail).then(|| set_length(rest)).flatten();
            if set.is_some() || matches!(first, '*' | '?') {
                literal_bytes = literal_bytes.min(text.len() - rest.len());
            }
            let (token, after) = rest.split_at(set.unwrap_or(first.len_utf8()));
            match token {
                "[" => glob.push_str("[[]"),
                // To `glob`, `**` is special.
                "*" if after.starts_with('*') => {}
                _ => glob.push_str(token),
            }
            rest = after;
        }
        let glob = glob::Pattern::new(&glob).expect("every set is closed, and no `*` repeats");
        Self { text: text.to_owned(), glob, literal_bytes }
    }

    /// Whether all of `text` matches, with case.
    pub fn matches(&self, text: &str) -> bool {
        text == self.text || self.glob.matches(text)
    }

    /// What precedes the first wildcard, which is the whole pattern if it has none.
    pub fn prefix(&self) -> &str {
        &self.text[..self.literal_bytes]
    }
}

/// The length of the `[...]` that `text` starts with. Its first member may be a `]`.
fn set_length(text: &str) -> Option<usize> {
    let mut members = text.char_indices().skip(if text.starts_with("[!") { 3 } else { 2 });
    members.find(|(_, member)| *member == ']').map(|(at, _)| at + 1)
}
