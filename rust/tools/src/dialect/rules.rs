//! What each consumer needs. A new dialect is a new row.

use super::envelope::Envelope;
use super::rewrite::Rewrite;

pub(super) struct Rules {
    pub name: &'static str,
    pub alias: Option<&'static str>,
    pub envelope: Envelope,
    /// The longest description that it takes.
    pub description_chars: Option<usize>,
    /// Applied in this order to every schema in the input.
    pub rewrites: &'static [Rewrite],
}

pub(super) static DIALECTS: &[Rules] = &[
    Rules {
        name: "openai",
        alias: Some("chatgpt"),
        envelope: Envelope::ChatCompletions,
        // OpenAI no longer states this limit, but it and Azure have both enforced it.
        description_chars: Some(1024),
        rewrites: &[Rewrite::ItemsOnArrays],
    },
    Rules {
        name: "mcp",
        alias: None,
        envelope: Envelope::Mcp,
        description_chars: None,
        rewrites: &[],
    },
    Rules {
        name: "openapi-3.1",
        alias: None,
        envelope: Envelope::Plain,
        description_chars: None,
        rewrites: &[],
    },
];
