//! The objects that consumers expect around a name, a description and a schema.

use toolvane_spec::json::{Json, Object};
use toolvane_spec::object;

use crate::{Error, Tool};

#[derive(Clone, Copy)]
pub(super) enum Envelope {
    /// An item of `tools` in OpenAI's Chat Completions.
    ChatCompletions,
    /// An item of MCP's `tools/list`.
    Mcp,
    /// All that is known, for consumers that have no envelope of their own.
    Plain,
}

impl Envelope {
    pub fn wrap(self, tool: &Tool, description: String, input: Object) -> Result<Object, Error> {
        let card = tool.card();
        let mut definition = object! { "name" => card.name.as_str(), "description" => description };
        match self {
            Envelope::ChatCompletions => {
                definition.extend(object! { "parameters" => input, "strict" => false });
                return Ok(object! { "type" => "function", "function" => definition });
            }
            Envelope::Mcp => {
                if !card.summary.is_empty() {
                    definition.insert("title", card.summary.as_str());
                }
                definition.insert("inputSchema", input);
                // Clients of revisions up to 2025-11-25 refuse any other root.
                let is_object = |schema: &Object| schema.string("type") == Some("object");
                if let Some(output) = tool.output_schema()?.filter(is_object) {
                    definition.insert("outputSchema", output);
                }
                let hints = tool.hints();
                let annotations = object! {
                    "readOnlyHint" => hints.read_only,
                    "destructiveHint" => hints.destructive,
                    "idempotentHint" => hints.idempotent,
                };
                definition.insert("annotations", annotations);
            }
            Envelope::Plain => {
                definition.insert("parameters", input);
                if let Some(output) = tool.output_schema()? {
                    definition.insert("output", output);
                }
                let tags: Vec<Json> = card.tags.iter().map(|tag| tag.as_str().into()).collect();
                definition.extend(object! { "tags" => tags, "deprecated" => card.deprecated });
            }
        }
        Ok(definition)
    }
}
