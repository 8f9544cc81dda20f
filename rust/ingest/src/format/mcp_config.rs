//! The `mcpServers` file of an MCP client, whose section VS Code calls `servers`.
//!
//! It holds commands, not tools. The Python package starts its servers, and passes on their lists.

use toolvane_spec::Error;
use toolvane_spec::json::Json;

pub(super) fn matches(tree: &Json) -> bool {
    let is_section = |key| tree.get(key).and_then(Json::as_object).is_some();
    // Some clients have a `tools` setting too, but it holds names and not definitions.
    let tools = tree.get("tools").and_then(Json::as_array).unwrap_or_default();
    (is_section("mcpServers") || is_section("servers"))
        && tools.iter().all(|tool| tool.as_object().is_none())
}

/// `Unversioned`, since a part of a multi-file spec may have a schema called `servers`.
pub(super) fn refusal() -> Error {
    Error::Unversioned(
        "it is an MCP config, whose servers are started only if it is JSON and is itself a source \
         of a build"
            .into(),
    )
}
