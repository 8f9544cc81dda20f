//! The stored form of one tool.

use serde::{Deserialize, Serialize};
use toolvane_spec::json::Object;

/// One tool, without what it shares with the rest of its API.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// What lists and search results show.
    pub card: Card,
    /// The emended operation of an HTTP tool, or else the tool as MCP lists it.
    pub record: Object,
}

/// How a tool is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolKind {
    /// An operation of an HTTP API.
    Http,
    /// A tool of an MCP server.
    Mcp,
    /// A function in the caller's process. It is described like an MCP tool, and is never stored.
    Function,
}

impl ToolKind {
    /// The name in lower case.
    pub fn as_str(self) -> &'static str {
        match self {
            ToolKind::Http => "http",
            ToolKind::Mcp => "mcp",
            ToolKind::Function => "function",
        }
    }
}

/// What a call may do, in the terms of MCP's tool annotations.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hints {
    /// It changes nothing.
    pub read_only: bool,
    /// It may overwrite or remove something, rather than only add.
    pub destructive: bool,
    /// Repeating it has no further effect.
    pub idempotent: bool,
}

/// The metadata of a tool that is read without loading its record.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Card {
    /// Unique within its API.
    pub name: String,
    /// The spec's `operationId`, when it differs from the name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation_id: Option<String>,
    /// The HTTP method, in lower case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// The path template as the spec spells it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// One short line: the spec's summary, or else the description's first sentence.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub summary: String,
    /// The groups that the spec files the tool under.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// Requests in users' words, from `x-toolvane-examples`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<String>,
    /// Whether the spec advises against using it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub deprecated: bool,
    /// Whether it is a read: a GET, HEAD or QUERY that does not ask for a change.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub read_only: bool,
}

impl Card {
    /// The kind of a stored tool. The catalog format records it as the presence of a method.
    pub fn kind(&self) -> ToolKind {
        if self.method.is_some() { ToolKind::Http } else { ToolKind::Mcp }
    }
}
