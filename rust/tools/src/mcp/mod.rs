//! Tools from an MCP `tools/list` result: a name, a description, schemas and annotations.
//!
//! Their schemas are emended like a spec's. Each one carries the named schemas that it reaches
//! under its own `$defs`, since two tools of one server may give one name different meanings.

mod read;
mod record;

use foldhash::HashMap;
use rayon::prelude::*;
use toolvane_spec::Note;
use toolvane_spec::json::{Json, Object};

use crate::{About, Api, Skipped};
use read::McpTool;
pub(crate) use record::{definitions, hints};

/// MCP's key for the schema of the arguments, then those that the providers use.
const INPUT_KEYS: [&str; 3] = ["inputSchema", "input_schema", "parameters"];
const OUTPUT_KEYS: [&str; 2] = ["outputSchema", "output_schema"];

impl Api {
    /// Reads a saved `tools/list` result, with or without its JSON-RPC envelope, or JSON Lines of
    /// tools or of such results. `None` if `source` is not text.
    ///
    /// Gives at least one server, each with its id and the notes on its schemas. Tools that name no
    /// `server` belong to `default`. What cannot be read is among the first server's `skipped`.
    pub fn from_tool_list(source: &[u8], default: &str) -> Option<Vec<(String, Api, Vec<Note>)>> {
        let (tools, unread) = read::read(source)?;
        let mut groups: Vec<(String, Vec<McpTool>)> = Vec::new();
        let mut positions = HashMap::default();
        for mcp_tool in tools {
            let named = Some(text(&mcp_tool.tool, "server")).filter(|id| !id.is_empty());
            let at =
                *positions.entry(named.unwrap_or(default).to_owned()).or_insert_with_key(|id| {
                    groups.push((String::clone(id), Vec::new()));
                    groups.len() - 1
                });
            groups[at].1.push(mcp_tool);
        }
        if groups.is_empty() {
            groups.push((default.to_owned(), Vec::new()));
        }
        let mut servers: Vec<_> = groups.into_par_iter().map(server).collect();
        servers[0].1.skipped.extend(unread);
        Some(servers)
    }

    /// Where each tool of such a list stands, by its server's id and its name.
    pub fn tool_pointers(source: &[u8], default: &str) -> HashMap<(String, String), String> {
        let tools = read::read(source).map(|(tools, _)| tools).unwrap_or_default();
        let places = tools.into_iter().rev().filter_map(|McpTool { pointer, tool }| {
            let server = Some(text(&tool, "server")).filter(|id| !id.is_empty());
            Some(((server.unwrap_or(default).into(), tool.string("name")?.into()), pointer))
        });
        places.collect()
    }
}

fn server((id, tools): (String, Vec<McpTool>)) -> (String, Api, Vec<Note>) {
    let mut descriptions = tools.iter().map(|mcp_tool| text(&mcp_tool.tool, "server_description"));
    let description = descriptions.find(|text| !text.is_empty()).unwrap_or_default().to_owned();
    let mut api = Api {
        about: About { description, ..About::default() },
        context: Object::new(),
        entries: Vec::with_capacity(tools.len()),
        schemas: Object::new(),
        skipped: Vec::new(),
    };
    let mut notes = Vec::new();
    let mut first_named: HashMap<String, &Object> = HashMap::default();
    let made: Vec<_> = tools.par_iter().map(record::entry).collect();
    for (McpTool { pointer, tool }, made) in tools.iter().zip(made) {
        let mut skip = |reason| api.skipped.push(Skipped { pointer: pointer.clone(), reason });
        match made {
            Err(reason) => skip(reason),
            Ok((entry, more)) => match first_named.get(&entry.card.name) {
                // Pages of a list that changed meanwhile may overlap.
                Some(&first) if first == tool => {}
                Some(_) => skip(format!("an earlier tool is called {:?} too", entry.card.name)),
                None => {
                    first_named.insert(entry.card.name.clone(), tool);
                    api.entries.push(entry);
                    notes.extend(more);
                }
            },
        }
    }
    (id, api, notes)
}

fn text<'a>(tool: &'a Object, key: &str) -> &'a str {
    tool.get(key).and_then(Json::as_str).unwrap_or_default().trim()
}
