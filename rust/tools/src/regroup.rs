//! Regrouping tools by server, so that tools which were loaded one by one can be indexed.

use std::collections::BTreeMap;

use toolvane_spec::json::{Json, Object};

use crate::http::Operation;
use crate::schema::{subschemas, target};
use crate::{Api, Error, Tool, ToolKind};

impl Api {
    /// Each server of `tools`, with those of its tools and the named schemas that they refer to.
    pub fn by_server(tools: &[Tool]) -> Result<Vec<(String, Api)>, Error> {
        let mut servers: BTreeMap<&str, Vec<&Tool>> = BTreeMap::new();
        for tool in tools {
            servers.entry(tool.server()).or_default().push(tool);
        }
        servers.into_iter().map(|(id, tools)| Ok((id.to_owned(), Api::of(&tools)?))).collect()
    }

    fn of(tools: &[&Tool]) -> Result<Api, Error> {
        let mut schemas = Object::new();
        for tool in tools.iter().filter(|tool| tool.kind() == ToolKind::Http) {
            let mut pending: Vec<Json> = Operation(&tool.entry.record).schemas().cloned().collect();
            while let Some(schema) = pending.pop() {
                let Json::Object(schema) = &schema else { continue };
                if let Some(name) = target(schema)
                    && !schemas.contains(name)
                    && let Some(named) = tool.schemas.get(name)?
                {
                    schemas.insert(name, named.clone());
                    pending.push(named);
                }
                subschemas(schema, |below| pending.push(below.clone()));
            }
        }
        let about = tools.iter().find_map(|tool| tool.about.as_deref());
        Ok(Api {
            about: about.cloned().unwrap_or_default(),
            context: tools.first().map(|tool| tool.context.clone()).unwrap_or_default(),
            entries: tools.iter().map(|tool| tool.entry.clone()).collect(),
            schemas,
            skipped: Vec::new(),
        })
    }
}
