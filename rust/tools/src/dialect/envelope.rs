//! The objects that consumers expect around a name, a description and a schema.

use toolvane_spec::json::{Json, Object};
use toolvane_spec::object;

use crate::Tool;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Envelope {
    /// An item of `tools` in OpenAI's Chat Completions.
    ChatCompletions,
    /// An item of `tools` in OpenAI's Responses.
    Responses,
    /// An item of `tools` in Anthropic's Messages.
    Anthropic,
    /// An item of Gemini's `functionDeclarations`.
    Gemini,
    /// An item of MCP's `tools/list`.
    Mcp,
    /// All that is known, for consumers that have no envelope of their own.
    Plain,
}

/// What goes into an envelope, besides facts about the tool.
pub(super) struct Contents<'a> {
    pub name: &'a str,
    pub description: &'a str,
    pub input: Object,
    pub strict: bool,
}

impl Envelope {
    pub fn wrap(self, tool: &Tool, contents: Contents) -> Object {
        let Contents { name, description, input, strict } = contents;
        let card = tool.card();
        let mut definition = object! { "name" => name, "description" => description };
        match self {
            Envelope::ChatCompletions => {
                definition.extend(object! { "parameters" => input, "strict" => strict });
                return object! { "type" => "function", "function" => definition };
            }
            // Without `strict`, Responses would try it and change the schema.
            Envelope::Responses => definition.extend(
                object! { "type" => "function", "parameters" => input, "strict" => strict },
            ),
            Envelope::Anthropic => {
                definition.insert("input_schema", input);
                definition.extend(strict.then(|| ("strict".into(), true.into())));
            }
            // Gemini refuses an empty `properties`, and takes a tool without `parameters`.
            Envelope::Gemini if input.object("properties").is_some_and(Object::is_empty) => {}
            Envelope::Gemini => _ = definition.insert("parameters", input),
            Envelope::Mcp => {
                if !card.summary.is_empty() {
                    definition.insert("title", card.summary.as_str());
                }
                definition.insert("inputSchema", input);
                definition.insert("annotations", tool.annotations());
            }
            Envelope::Plain => {
                let tags: Vec<Json> = card.tags.iter().map(|tag| tag.as_str().into()).collect();
                definition.insert("parameters", input);
                definition.extend(object! { "tags" => tags, "deprecated" => card.deprecated });
            }
        }
        definition
    }

    /// The key of the output schema, if there is a place for one.
    pub fn output_key(self) -> Option<&'static str> {
        match self {
            Envelope::Mcp => Some("outputSchema"),
            Envelope::Plain => Some("output"),
            _ => None,
        }
    }
}
