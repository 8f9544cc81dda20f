//! Saved MCP tool lists: a `tools/list` result, an array of tools, or JSON Lines of either.
//!
//! The `tools` of a request to a model are read as one too.

use toolvane_spec::json::{self, Json};
use toolvane_spec::overlay::{self, Overlay};
use toolvane_spec::read::decode;
use toolvane_spec::{Error, Note};
use toolvane_tools::Api;

/// Whether `tree` has something that only a tool list has. Many other files have a `name`.
pub(super) fn matches(tree: &Json) -> bool {
    if let Json::Array(items) = tree {
        return items.iter().any(matches);
    }
    // OpenAI's tools need no schema, and Chat Completions keeps each under `function`.
    if tree.get("type").and_then(Json::as_str) == Some("function") {
        return tree.get("function").unwrap_or(tree).get("name").is_some();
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
    let trees = lines(text).map(|it| json::parse(it.as_bytes()).ok());
    // A damaged document may hold a line that reads as a tool, but it does not start with one.
    trees.clone().take(2).any(|tree| matches!(tree, Some(Json::Object(_))))
        && trees.flatten().any(|tree| matches(&tree))
}

pub(super) fn read(
    content: &[u8],
    server: &str,
    overlays: &[Overlay],
) -> Result<Vec<(String, Api, Vec<Note>)>, Error> {
    let read =
        |content: &[u8]| Api::from_tool_list(content, server).ok_or(Error::Encoding { line: 1 });
    if overlays.is_empty() {
        return read(content);
    }
    let mut tree = as_one_tree(&decode(content)?);
    let unmatched = overlay::apply(overlays, &mut tree)?;
    let mut servers = read(&tree.to_bytes())?;
    servers[0].2.splice(..0, unmatched);
    Ok(servers)
}

/// JSON Lines become an array. A damaged line stays as a string, which the reader then reports.
fn as_one_tree(text: &str) -> Json {
    json::parse(text.as_bytes()).unwrap_or_else(|_| {
        let tree = |line: &str| json::parse(line.as_bytes()).unwrap_or_else(|_| line.into());
        Json::Array(lines(text).map(tree).collect())
    })
}

fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    // Files that were joined keep their byte order marks.
    let lines = text.split(['\n', '\r']).map(|line| line.trim_start_matches('\u{feff}'));
    lines.filter(|line| !line.trim().is_empty())
}
