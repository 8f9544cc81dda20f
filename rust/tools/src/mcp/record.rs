//! Turns an MCP tool into an entry.

use toolvane_spec::json::{Json, Object};
use toolvane_spec::{Note, Options, object};

use super::{INPUT_KEYS, McpTool, OUTPUT_KEYS, text};
use crate::schema::{Reachable, as_object};
use crate::{Card, Entry, Hints, prose};

/// What a schema is called while it is emended. The emender leaves this word out of the names
/// that it gives, so `#/$defs/Address` stays `Address`.
const ROOT: &str = "schema";

/// Returns the entry and the notes on its schemas, or the reason why it cannot be called.
pub(super) fn entry(McpTool { pointer, tool }: &McpTool) -> Result<(Entry, Vec<Note>), String> {
    let name = tool.string("name").filter(|name| !name.trim().is_empty());
    let name = name.ok_or("the tool has no name")?;
    let mut notes =
        Vec::from_iter(prose::note_on_examples(tool.get(prose::EXAMPLES), || pointer.clone()));
    let mut schema = |keys: &[&str]| {
        let mut given = keys.iter().filter_map(|&key| Some((key, tool.get(key)?)));
        match given.find(|(_, schema)| !matches!(schema, Json::Null | Json::Bool(true))) {
            None => Ok(None),
            Some((key, Json::Object(schema))) => {
                let emended = emend(schema.clone(), &format!("{pointer}/{key}"), &mut notes);
                emended.map(Some).map_err(|error| format!("the {key} of {name:?}: {error}"))
            }
            Some((key, other)) => {
                Err(format!("the {key} of {name:?} should be an object, not {}", other.type_name()))
            }
        }
    };

    let input = schema(&INPUT_KEYS)?.unwrap_or_default();
    if let Some(kind @ ("string" | "number" | "integer" | "boolean" | "array" | "null")) =
        input.string("type")
    {
        return Err(format!("the arguments of {name:?} should be an object, not {kind}"));
    }
    let description = text(tool, "description");
    let annotations = tool.object("annotations").cloned().unwrap_or_default();
    let titles = [text(tool, "title"), text(&annotations, "title")];
    let title = titles.into_iter().find(|title| !title.is_empty()).unwrap_or_default();
    let mut record = object! { "description" => description, "inputSchema" => input };
    if description.is_empty() {
        record.insert("summary", title);
    }
    record.extend(schema(&OUTPUT_KEYS)?.map(|output| ("outputSchema".into(), output.into())));
    let card = Card {
        name: name.to_owned(),
        summary: prose::summary(title, description),
        examples: prose::examples(tool),
        deprecated: tool.flag("deprecated"),
        read_only: annotations.flag("readOnlyHint"),
        ..Card::default()
    };
    if !annotations.is_empty() {
        record.insert("annotations", annotations);
    }
    Ok((Entry { card, record }, notes))
}

/// What a tool's annotations claim, with MCP's defaults.
pub(crate) fn hints(Entry { card, record }: &Entry) -> Hints {
    let name_request = |key| record.object("annotations")?.get(key)?.as_bool();
    Hints {
        read_only: card.read_only,
        destructive: !card.read_only && name_request("destructiveHint").unwrap_or(true),
        idempotent: card.read_only || name_request("idempotentHint").unwrap_or(false),
    }
}

/// The named schemas that a record's input or output schema refers to.
pub(crate) fn definitions(schema: Option<&Json>) -> Object {
    schema.and_then(|schema| schema.get("$defs")?.as_object()).cloned().unwrap_or_default()
}

fn emend(
    mut schema: Object,
    at: &str,
    notes: &mut Vec<Note>,
) -> Result<Object, toolvane_spec::Error> {
    // With an identifier, `#` means the schema rather than the document around it.
    if schema.string("$id").is_none_or(|id| id.is_empty() || id.starts_with('#')) {
        schema.insert("$id", "tool.schema");
    }
    let components = object! { "schemas" => object! { ROOT => schema } };
    let document = Json::from(object! { "openapi" => "3.1.0", "components" => components });
    let document = toolvane_spec::convert(&document.to_bytes(), Options::default())?;

    let prefix = format!("/components/schemas/{ROOT}");
    notes.extend(document.notes.into_iter().filter_map(|note| {
        let pointer = [at, note.pointer.strip_prefix(&prefix)?].concat();
        note.code.is_repair().then_some(Note { pointer, ..note })
    }));
    let named = document.root.object("components").and_then(|all| all.object("schemas"));
    let named = named.cloned().unwrap_or_default();
    let mut root = as_object(named.get(ROOT));
    let reach = Reachable::new(&named);
    reach.mark_from(named.get(ROOT).into_iter());
    let reached = reach.finish();
    if !reached.is_empty() {
        root.insert("$defs", reached);
    }
    Ok(root)
}
