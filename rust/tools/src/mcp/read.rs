//! Finding the tools in a saved list.
//!
//! Pointers treat JSON Lines as an array, so `/4` is the fifth line.

use toolvane_spec::json::{Json, Object, parse};
use toolvane_spec::read::decode;

use crate::Skipped;
use crate::invisible::visible_object;

/// A tool as it was saved, and where.
pub(super) struct McpTool {
    pub pointer: String,
    pub tool: Object,
}

/// The tools and whatever else stood in a tool's place, unless `source` is not text.
pub(super) fn read(source: &[u8]) -> Option<(Vec<McpTool>, Vec<Skipped>)> {
    let text = decode(source).ok()?;
    let mut reader = Reader::default();
    match parse(text.as_bytes()) {
        Ok(whole) => reader.value(whole, String::new()),
        Err(_) => reader.lines(&text),
    }
    reader.skipped.extend(reader.next_page);
    Some((reader.tools, reader.skipped))
}

#[derive(Default)]
struct Reader {
    tools: Vec<McpTool>,
    skipped: Vec<Skipped>,
    /// Set while the last page that was read promises another.
    next_page: Option<Skipped>,
}

impl Reader {
    fn lines(&mut self, text: &str) {
        let line_break = if text.contains('\n') { '\n' } else { '\r' };
        // Files that were joined keep their byte order marks.
        let lines = text.split(line_break).map(|line| line.trim_start_matches('\u{feff}'));
        for (at, line) in lines.enumerate().filter(|(_, line)| !line.trim().is_empty()) {
            match parse(line.as_bytes()) {
                Ok(value) => self.value(value, format!("/{at}")),
                Err(error) => {
                    let reason = format!("line {} is not JSON: {}", at + 1, error.reason);
                    self.skipped.push(Skipped { pointer: format!("/{at}"), reason });
                }
            }
        }
    }

    /// Reads a response, a result, an array of either, or a tool.
    fn value(&mut self, value: Json, pointer: String) {
        match value {
            Json::Array(items) => self.items(items, &pointer),
            Json::Object(spec) if spec.contains("openapi") || spec.contains("swagger") => {}
            Json::Object(mut object) => {
                if let Some(result @ Json::Object(_)) = object.remove("result") {
                    self.value(result, pointer + "/result");
                } else if let Some(Json::Array(tools)) = object.remove("tools") {
                    self.page(&object, tools, &pointer);
                } else {
                    self.tool(&object, pointer);
                }
            }
            other => {
                let reason = format!("a tool should be an object, not {}", other.type_name());
                self.skipped.push(Skipped { pointer, reason });
            }
        }
    }

    /// Reads a tool of MCP, or of OpenAI's Chat Completions or Responses API.
    fn tool(&mut self, object: &Object, pointer: String) {
        let has_schema = super::INPUT_KEYS.iter().any(|key| object.contains(key));
        match (object.string("type"), object.object("function")) {
            (Some("function"), Some(inner)) => {
                self.tools
                    .push(McpTool { pointer: pointer + "/function", tool: visible_object(inner) });
            }
            (Some(kind), _)
                if kind != "function" && !has_schema && !object.contains("name")
                    || kind == "custom" && !has_schema =>
            {
                let reason =
                    format!("a tool of type {kind:?} is not a function with JSON arguments");
                self.skipped.push(Skipped { pointer, reason });
            }
            _ => self.tools.push(McpTool { pointer, tool: visible_object(object) }),
        }
    }

    fn items(&mut self, items: Vec<Json>, pointer: &str) {
        for (at, item) in items.into_iter().enumerate() {
            self.value(item, format!("{pointer}/{at}"));
        }
    }

    fn page(&mut self, result: &Object, tools: Vec<Json>, pointer: &str) {
        let first = self.tools.len();
        self.items(tools, &format!("{pointer}/tools"));
        let result = visible_object(result);
        for key in ["server", "server_description"] {
            let Some(value) = result.get(key) else { continue };
            for mcp_tool in self.tools[first..].iter_mut().filter(|it| !it.tool.contains(key)) {
                mcp_tool.tool.insert(key, value.clone());
            }
        }
        let continues = result.string("nextCursor").is_some_and(|cursor| !cursor.is_empty());
        self.next_page = continues.then(|| Skipped {
            pointer: format!("{pointer}/nextCursor"),
            reason: "the server has more tools on a page that was not saved".into(),
        });
    }
}
