//! A stored entry, joined to its API.

use std::sync::Arc;

use toolvane_spec::json::Object;
use toolvane_spec::object;

use crate::http::{self, Format, Operation};
use crate::{Card, Entry, Error, Omitted, Schemas};

/// Something that a model can call. Its schemas are derived each time they are asked for.
#[derive(Clone)]
pub struct Tool {
    server: String,
    entry: Entry,
    context: Object,
    schemas: Arc<dyn Schemas>,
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

impl Tool {
    /// Joins `entry` to the `context` and `schemas` of its [`Api`](crate::Api). Loads nothing.
    pub fn new(server: &str, entry: Entry, context: Object, schemas: Arc<dyn Schemas>) -> Tool {
        Tool { server: server.to_owned(), entry, context, schemas }
    }

    /// `server/name`.
    pub fn id(&self) -> String {
        format!("{}/{}", self.server, self.card().name)
    }

    /// The id of the API that it belongs to.
    pub fn server(&self) -> &str {
        &self.server
    }

    /// Its name, route, summary and tags.
    pub fn card(&self) -> &Card {
        &self.entry.card
    }

    /// What a model is told about it. An HTTP tool without any prose is described by its route.
    pub fn description(&self) -> String {
        let Entry { card, record } = &self.entry;
        let text = |key| record.string(key).unwrap_or_default().trim();
        let (summary, details) = (text("summary"), text("description"));
        let mut paragraphs = Vec::new();
        if card.deprecated {
            paragraphs.push("Deprecated.".to_owned());
        }
        if !details.starts_with(summary.trim_end_matches('.')) {
            paragraphs.push(summary.to_owned());
        }
        if !details.is_empty() {
            paragraphs.push(details.to_owned());
        } else if let ("", Some(method), Some(path)) = (summary, &card.method, &card.path) {
            paragraphs.push(format!("{} {path}", method.to_ascii_uppercase()));
        }
        if let Some((_, media)) = self.operation().and_then(Operation::body)
            && media.format == Format::Xml
        {
            paragraphs.push("Give the body as XML text.".to_owned());
        }
        paragraphs.join("\n\n")
    }

    /// What a call may do. Where that is unknown, the hints assume the worst.
    pub fn hints(&self) -> Hints {
        http::hints(self.card())
    }

    /// The self-contained JSON Schema 2020-12 of its arguments.
    pub fn input_schema(&self) -> Result<Object, Error> {
        let Some(operation) = self.operation() else {
            let given = self.entry.record.object("inputSchema").cloned();
            return Ok(given.unwrap_or_else(|| object! { "type" => "object" }));
        };
        http::input_schema(operation, &self.context, &*self.schemas)
    }

    /// The self-contained JSON Schema 2020-12 of a successful result, if that is known.
    pub fn output_schema(&self) -> Result<Option<Object>, Error> {
        match self.operation() {
            Some(operation) => http::output_schema(operation, &*self.schemas),
            None => Ok(self.entry.record.object("outputSchema").cloned()),
        }
    }

    /// The declared parameters that the input schema leaves out, and why.
    pub fn omitted(&self) -> Vec<Omitted> {
        self.operation().map(|found| http::omitted(found, &self.context)).unwrap_or_default()
    }

    fn operation(&self) -> Option<Operation<'_>> {
        self.card().method.as_ref().map(|_| Operation(&self.entry.record))
    }
}
