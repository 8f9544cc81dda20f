//! The options of a search.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::search::retrieve::filter::Filter;

/// How to search.
#[derive(Deserialize)]
pub struct Options {
    /// The most hits to return.
    pub k: usize,
    /// Whether the embedder should read the best tools itself.
    pub rerank: bool,
    /// Whether hits should carry an explanation.
    pub explain: bool,
    /// What a hint does.
    pub strategy: Strategy,
    /// Which tools may be found.
    pub filter: Filter,
    /// Texts that are searched as part of servers' descriptions, by server id.
    #[serde(default)]
    pub descriptions: BTreeMap<String, String>,
}

/// How servers and tools are weighed against each other.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Strategy {
    /// All tools compete, and their server's fit is part of their score.
    Soft,
    /// Only the tools of the few best servers compete, as in MCP-Zero (arXiv:2506.01056).
    McpZero,
}
