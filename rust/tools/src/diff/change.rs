//! What a comparison finds, and the codes that name it.

use serde::Serialize;

/// How many values a message lists, and how many characters of each.
const LISTED: usize = 8;
const QUOTED: usize = 120;

/// The kind of a [`Change`]. Its kebab-case name is the same in every release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "docs/diff.md has the table")]
pub enum Code {
    ToolAdded,
    ToolRemoved,
    ToolRenamed,
    Unreadable,
    RouteChanged,
    AddressChanged,
    BecameChange,
    BecameRead,
    HintsChanged,
    SecurityChanged,
    DescriptionChanged,
    DeprecationChanged,
    MediaTypeChanged,
    EncodingChanged,
    StatusChanged,
    DefaultChanged,
    ArgumentAdded,
    ArgumentRemoved,
    ArgumentRequired,
    ArgumentOptional,
    ArgumentNarrowed,
    ArgumentWidened,
    ResultFieldAdded,
    ResultFieldRemoved,
    ResultFieldOptional,
    ResultNarrowed,
    ResultWidened,
    NotCompared,
    MoreChanges,
}

/// One difference in one tool.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    /// The id that the tool had, or that a new one has. For a whole spec, the server's id.
    pub tool: String,
    /// What kind of difference it is.
    pub code: Code,
    /// Whether a caller that worked before may now fail.
    pub breaking: bool,
    /// What differs, without its place.
    pub message: String,
    /// The argument or the part of the result, as `Tool::unfold` takes it. Empty for the tool.
    pub pointer: String,
    /// The id that a renamed tool has now.
    #[serde(skip)]
    pub renamed: Option<String>,
}

impl Change {
    /// A difference in a tool or a server as a whole.
    pub fn new(tool: &str, code: Code, breaking: bool, message: impl Into<String>) -> Self {
        let (tool, message) = (tool.to_owned(), message.into());
        Self { tool, code, breaking, message, pointer: String::new(), renamed: None }
    }
}

/// The first few of `items`, each cut short, for a message.
pub(super) fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(LISTED).map(|item| {
        let text = item.to_string();
        match text.char_indices().nth(QUOTED) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text,
        }
    });
    let shown = shown.collect::<Vec<_>>().join(", ");
    match items.count() {
        0 if shown.is_empty() => "none".to_owned(),
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// The message for a value that was replaced, set or unset.
pub(super) fn was_now(what: &str, old: &str, new: &str) -> String {
    format!("{what} was {old}, and is now {new}")
}

/// The message for a rewritten text, unless only its spacing differs. It quotes both texts from
/// where they part, since what was slipped in at the end matters most.
pub(super) fn rewritten(what: &str, old: &str, new: &str) -> Option<String> {
    if old == new || old.split_whitespace().eq(new.split_whitespace()) {
        return None;
    }
    let pairs = old.split_whitespace().zip(new.split_whitespace());
    let skipped = pairs.take_while(|(a, b)| a == b).count().saturating_sub(3);
    let quote = |text: &str| {
        let rest = text.split_whitespace().skip(skipped).take(QUOTED).collect::<Vec<_>>().join(" ");
        let lead = if skipped > 0 { "…" } else { "" };
        if rest.is_empty() { "empty".to_owned() } else { format!("\"{lead}{}\"", list([rest])) }
    };
    Some(was_now(what, &quote(old), &quote(new)))
}
