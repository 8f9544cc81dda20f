//! The names under which a model sees the tools of one request.

use foldhash::HashMap;

use super::envelope::Envelope;
use super::rules::Rules;
use crate::name::{self, NameRequest};
use crate::{Error, Tool};

/// A distinct name for each tool, whatever their order. Those that share one gain their server's.
pub(super) fn names(tools: &[Tool], rules: &Rules) -> Result<Vec<String>, Error> {
    let mut counts: HashMap<&str, usize> = HashMap::default();
    for tool in tools {
        *counts.entry(&tool.card().name).or_default() += 1;
    }
    let is_alone = |tool: &Tool| counts[tool.card().name.as_str()] == 1;
    let stems: Vec<String> = tools
        .iter()
        .map(|it| if is_alone(it) { it.card().name.clone() } else { it.id() })
        .collect();
    let ids: Vec<String> = tools.iter().map(Tool::id).collect();
    let name_requests = stems.iter().zip(&ids).map(|(stem, id)| NameRequest {
        id: Some(stem),
        method: "",
        path: id,
    });
    let assigned = name::assign(&name_requests.collect::<Vec<_>>());
    let name = |(tool, safe): (&Tool, Option<String>)| {
        let own = &tool.card().name;
        if rules.envelope == Envelope::Mcp && is_alone(tool) && is_only_for_mcp(own) {
            return Ok(own.clone());
        }
        safe.ok_or_else(|| Error::Usage(format!("two of the tools have the id {}", tool.id())))
    };
    tools.iter().zip(assigned).map(name).collect()
}

/// Whether MCP takes a name that others would not, so that no placeholder can clash with it.
fn is_only_for_mcp(name: &str) -> bool {
    let is_allowed = |it: char| it.is_ascii_alphanumeric() || matches!(it, '_' | '-' | '.');
    name.len() <= 128
        && name.chars().all(is_allowed)
        && (name.len() > 64
            || name.contains('.')
            || name.starts_with(|it: char| it.is_ascii_digit()))
}
