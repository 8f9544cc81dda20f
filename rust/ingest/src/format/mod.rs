//! Which format a file has, and reading it in that format.
//!
//! The parsed tree decides, never a file's name or a pattern in its text: a spec may quote an MCP
//! config, and a config may have a variable called `openapi`.
//!
//! A new format of tool lists is a module with `matches` and `read`, and a case of [`Format`]. One
//! that describes an HTTP API belongs in [`toolvane_spec::import`].

mod mcp_config;
mod openapi;
mod tool_list;

use toolvane_spec::files::Files;
use toolvane_spec::read::{Parsed, Syntax, decode, parse};
use toolvane_spec::{Document, Error, Note, Options, convert_parsed};
use toolvane_tools::Api;

use crate::source::SourceFile;

/// What a source file holds.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    /// Swagger or OpenAPI, of any version, or another format of API description.
    Openapi,
    /// The `mcpServers` file of an MCP client.
    McpConfig,
    /// The saved tools of MCP servers, as JSON or JSON Lines.
    ToolList,
}

/// What reading a file gives.
pub(crate) enum Content {
    /// An emended OpenAPI document.
    Spec(Document),
    /// Ready-made tools: each server's id, its tools, and the notes of its repairs.
    Tools(Vec<(String, Api, Vec<Note>)>),
}

impl Format {
    /// The format of `content`, unless it is malformed or has none that is known.
    pub fn of(content: &[u8]) -> Option<Self> {
        let text = decode(content).ok()?;
        Self::of_text(&text, parse(&text).as_ref().ok())
    }

    fn of_text(text: &str, parsed: Option<&Parsed>) -> Option<Self> {
        let whole = parsed.and_then(Self::of_tree);
        whole.or_else(|| tool_list::matches_lines(text).then_some(Self::ToolList))
    }

    /// The first format that matches wins.
    fn of_tree(Parsed { value: tree, syntax, .. }: &Parsed) -> Option<Self> {
        match tree {
            _ if openapi::matches(tree) => Some(Self::Openapi),
            _ if mcp_config::matches(tree) => Some(Self::McpConfig),
            _ if *syntax == Syntax::Json && tool_list::matches(tree) => Some(Self::ToolList),
            _ => None,
        }
    }
}

/// Reads `content` in whichever format it has. It is the content of `file`, whose
/// overlays are applied, and whose id is that of the tools that name no server.
pub(crate) fn read(
    content: Vec<u8>,
    file: &SourceFile,
    files: &dyn Files,
    options: Options,
) -> Result<Content, Error> {
    let text = decode(&content)?;
    let parsed = parse(&text);
    match Format::of_text(&text, parsed.as_ref().ok()) {
        // The OpenAPI reader can best say what is wrong with a file of no known format.
        Some(Format::Openapi) | None => {
            // Emending takes the most memory, and has no use for the text.
            drop(text);
            drop(content);
            convert_parsed(parsed?, &file.overlays, files, options).map(Content::Spec)
        }
        Some(Format::McpConfig) => Err(mcp_config::refusal()),
        Some(Format::ToolList) => {
            drop(parsed);
            tool_list::read(&content, &file.server, &file.overlays).map(Content::Tools)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Format::*;
    use super::*;

    #[test]
    fn only_the_structure_decides() {
        #[rustfmt::skip]
        let cases = [
            (r#"{"openapi": "3.1.0", "servers": {}, "tools": []}"#, Some(Openapi)),
            ("swagger: 2.0", Some(Openapi)),
            ("tools: []", None),
            (r#"{"openapi": "3.1.0", "x-example": {"mcpServers": {}}}"#, Some(Openapi)),
            (r#"{"mcpServers": {"a": {"env": {"openapi": "3.json"}}}}"#, Some(McpConfig)),
            (r#"{"servers": {"a": {"env": {"inputSchema": "x"}}}}"#, Some(McpConfig)),
            (r#"{"mcpServers": {}, "tools": []}"#, Some(McpConfig)),
            (r#"{"servers": {}, "tools": [{"name": "a"}]}"#, Some(ToolList)),
            (r#"{"result": {"tools": []}}"#, Some(ToolList)),
            (r#"[{"name": "a", "inputSchema": {"properties": {"servers": {}}}}]"#, Some(ToolList)),
            ("oops\n{\"name\": \"a\"}\n{\"name\": \"b\", \"parameters\": {}}", Some(ToolList)),
            ("{\n\"x\": [\n{\"name\": \"a\", \"inputSchema\": {}}\n", None),
            (r#"{"name": "a-package", "tools": ["lint"]}"#, None),
            (r#"{"openapi": "3.1.0", "paths": {"#, None),
        ];
        for (text, format) in cases {
            assert_eq!(Format::of(text.as_bytes()), format, "{text}");
        }
    }
}
