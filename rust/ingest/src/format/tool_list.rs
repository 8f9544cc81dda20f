//! Saved MCP tool lists: a `tools/list` result, an array of tools, or JSON Lines of either.

use toolvane_spec::json::{self, Json};
use toolvane_spec::{Error, Note};
use toolvane_tools::Api;

/// Whether `tree` has something that only a tool list has. Many other files have a `name`.
pub(super) fn matches(tree: &Json) -> bool {
    if let Json::Array(items) = tree {
        return items.iter().any(matches);
    }
    let has_object = |key| tree.get(key).and_then(Json::as_object).is_some();
    let is_named = |tool: &Json| tool.get("name").is_some();
    match (tree.get("result"), tree.get("tools")) {
        (Some(result @ Json::Object(_)), _) => matches(result),
        (_, Some(Json::Array(tools))) => tools.iter().all(is_named) || tools.iter().any(matches),
        _ => {
            let has_schema =
                ["inputSchema", "input_schema", "parameters"].into_iter().any(has_object);
            is_named(tree) && (has_schema || tree.get("server_description").is_some())
        }
    }
}

/// Whether `text` is JSON Lines, of which at least one is a tool or a list.
pub(super) fn matches_lines(text: &str) -> bool {
    // Files that were joined keep their byte order marks.
    let lines = text.split(['\n', '\r']).map(|line| line.trim_start_matches('\u{feff}'));
    let trees = lines.filter(|it| !it.trim().is_empty()).map(|it| json::parse(it.as_bytes()).ok());
    // A damaged document may hold a line that reads as a tool, but it does not start with one.
    trees.clone().take(2).any(|tree| matches!(tree, Some(Json::Object(_))))
        && trees.flatten().any(|tree| matches(&tree))
}

pub(super) fn read(content: &[u8], server: &str) -> Result<Vec<(String, Api, Vec<Note>)>, Error> {
    Api::from_tool_list(content, server).ok_or(Error::Encoding { line: 1 })
}
