//! What calling an operation does. Policy, retries, filters and MCP hints all rest on this.

use super::operation::Operation;
use crate::{Card, Hints};

pub(super) fn is_read(method: &str, path: &str, _id: &str, _operation: Operation) -> bool {
    matches!(method, "get" | "head" | "query")
        && path.split_once("Action=").is_none_or(|(_, action)| {
            ["Get", "List", "Describe"].iter().any(|verb| action.starts_with(verb))
        })
}

/// Only a read is known to destroy nothing: a POST may as well cancel an order as place one.
pub(crate) fn hints(card: &Card) -> Hints {
    let method = card.method.as_deref().unwrap_or_default();
    let harmless = card.read_only || matches!(method, "options" | "trace");
    Hints {
        read_only: card.read_only,
        destructive: !harmless,
        idempotent: harmless || matches!(method, "put" | "delete"),
    }
}
