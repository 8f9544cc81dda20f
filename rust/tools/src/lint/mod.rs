//! What makes an API's tools hard for a model to find, to tell apart or to call.

mod body;
mod intent;
mod satisfiable;
mod twins;

use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;
use toolvane_spec::json::{Json, Object};
use toolvane_spec::validate::Severity;
use toolvane_spec::{Code, Note};

use crate::dialect::OUTPUT;
use crate::{Api, Dialect, Entry, Error, Memo, Schemas, Tool, ToolKind, Toolset, name};
use satisfiable::Contradiction;

/// Repairs that change nothing about a tool, or only what the standard itself prescribes.
const HARMLESS: [Code; 4] =
    [Code::SchemaRenamed, Code::ComponentRenamed, Code::RefSiblingIgnored, Code::UnionNotInherited];

/// What authors and generators write where a description is missing.
const PLACEHOLDERS: [&str; 9] =
    ["", "todo", "tbd", "fixme", "n/a", "none", "summary", "description", "no description"];

/// One flaw of a tool or of its spec.
#[derive(Clone, Debug, Serialize)]
pub struct Flaw {
    /// An error means that something cannot be called at all.
    pub severity: Severity,
    /// The rule, or the code of a repair's note.
    pub code: &'static str,
    /// The whole finding as a sentence.
    pub message: String,
    /// A JSON Pointer into the source. It is empty for an MCP tool, whose entry has no place.
    pub pointer: String,
    /// The address of the file that `pointer` leads into, unless that is the spec's own.
    pub file: Option<String>,
    /// The name of the tool that has it.
    pub tool: Option<String>,
}

impl Flaw {
    /// A flaw that belongs to no tool.
    pub fn new(severity: Severity, code: &'static str, pointer: &str, message: String) -> Self {
        Self { severity, code, message, pointer: pointer.to_owned(), file: None, tool: None }
    }
}

/// The flaws of `api`, whose conversion left `notes`. A definition may take `budget` bytes.
pub fn lint(server: &str, api: &Api, notes: &[Note], budget: usize) -> Result<Vec<Flaw>, Error> {
    let named: Arc<dyn Schemas> = Arc::new(Memoized(api.schemas.clone(), Memo::default()));
    let tool = |it: &Entry| Tool::new(server, it.clone(), api.context.clone(), Arc::clone(&named));
    let tools: Vec<_> = api.entries.par_iter().map(tool).collect();
    let roots: Vec<_> = tools.par_iter().map(|tool| tool.open_input(false).0).collect();
    let (contradictions, twins) = (contradictions(&tools, &roots)?, twins::find(&tools, &roots));
    let by_tool = tools.par_iter().enumerate().map(|(at, tool)| {
        let mut flaws = Flaws { tool, found: Vec::new() };
        flaws.check_wording(twins[at].map(|twin| &tools[twin]));
        flaws.check_arguments(&roots[at], contradictions[at].as_ref());
        flaws.check_size(budget)?;
        Ok(flaws.found)
    });
    let by_tool = by_tool.collect::<Result<Vec<_>, Error>>()?.into_iter().flatten();
    let skipped = api.skipped.iter().map(|it| {
        let message = format!("this gives no tool: {}", it.reason);
        Flaw::new(Severity::Error, "not-a-tool", &it.pointer, message)
    });
    let repairs =
        notes.iter().filter(|note| note.code.is_repair() && !HARMLESS.contains(&note.code));
    let repairs = repairs.map(|note| Flaw {
        file: note.file.clone(),
        ..Flaw::new(Severity::Warning, note.code.as_str(), &note.pointer, note.message.clone())
    });
    Ok(by_tool.chain(skipped).chain(repairs).chain(intent::repairs(&tools)?).collect())
}

fn contradictions(tools: &[Tool], roots: &[Object]) -> Result<Vec<Option<Contradiction>>, Error> {
    // An API's operations share their named schemas, and each MCP tool has its own.
    let shared = tools.iter().all(|tool| tool.kind() == ToolKind::Http);
    let size = if shared { tools.len().max(1) } else { 1 };
    let groups = tools.par_chunks(size).zip(roots.par_chunks(size));
    let groups =
        groups.map(|(tools, roots)| satisfiable::check(roots, tools[0].open_input(false).1));
    Ok(groups.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

/// The flaws of one tool.
struct Flaws<'a> {
    tool: &'a Tool,
    found: Vec<Flaw>,
}

impl Flaws<'_> {
    /// `what` goes on from the tool's name, and `below` from its pointer.
    fn add(&mut self, severity: Severity, code: &'static str, below: &str, what: &str) {
        let name = &self.tool.card().name;
        let pointer = self.tool.entry.pointer().unwrap_or_default() + below;
        let flaw = Flaw::new(severity, code, &pointer, format!("{name} {what}"));
        self.found.push(Flaw { tool: Some(name.clone()), ..flaw });
    }

    fn check_wording(&mut self, twin: Option<&Tool>) {
        let (prose, card) = (self.tool.prose(), self.tool.card());
        let names = [card.name.as_str(), card.operation_id.as_deref().unwrap_or_default()];
        let says_nothing = |paragraph: &str| {
            let paragraph = paragraph.trim().trim_end_matches(['.', ':', '…', '-']);
            names.iter().chain(&PLACEHOLDERS).any(|it| it.eq_ignore_ascii_case(paragraph))
        };
        if prose.is_empty() {
            self.add(Severity::Warning, "no-description", "", "has no summary and no description");
        } else if prose.lines().all(says_nothing) {
            let what = "is described only by its own name or by a placeholder";
            self.add(Severity::Warning, "placeholder-description", "", what);
        }
        if let Some(whole) = name::before_hash(self.tool.card()) {
            let cause = if whole.len() > name::MAX_LENGTH { "too long" } else { "not unique" };
            let what = format!("has a hash in its name, because {whole} is {cause}");
            self.add(Severity::Warning, "hashed-name", "", &what);
        }
        if let Some(twin) = twin {
            let what = format!("has the same description and arguments as {}", twin.card().name);
            self.add(Severity::Warning, "twin-tools", "", &what);
        }
    }

    fn check_arguments(&mut self, root: &Object, contradiction: Option<&Contradiction>) {
        if body::is_untyped(self.tool, root) {
            let what = "does not say what its body holds";
            self.add(Severity::Warning, "untyped-body", "/requestBody", what);
        }
        if let Some(Contradiction { pointer, reason, fatal }) = contradiction {
            let severity = if *fatal { Severity::Error } else { Severity::Warning };
            let place = if pointer.is_empty() { "its arguments" } else { pointer };
            let what = format!("takes no value for {place}: {reason}");
            self.add(severity, "unsatisfiable-schema", "", &what);
        }
    }

    fn check_size(&mut self, budget: usize) -> Result<(), Error> {
        let dialect = Dialect::new("mcp", false)?;
        match Toolset::new(vec![self.tool.clone()], vec![Vec::new()], dialect, budget) {
            Ok(set) if set.folded().flatten().flatten().any(|it| !it.starts_with(OUTPUT)) => {
                let what = format!("has arguments that must be folded to fit in {budget} bytes");
                self.add(Severity::Warning, "folded-definition", "", &what);
            }
            Ok(_) => {}
            Err(Error::Limit(why)) => {
                let what = format!("has no definition: {why}");
                self.add(Severity::Error, "oversized-definition", "", &what);
            }
            Err(other) => return Err(other),
        }
        Ok(())
    }
}

/// Named schemas that are adapted once for all of an API's tools.
struct Memoized(Object, Memo);

impl Schemas for Memoized {
    fn get(&self, name: &str) -> Result<Option<Json>, Error> {
        Ok(self.0.get(name).cloned())
    }

    fn memo(&self) -> Option<&Memo> {
        Some(&self.1)
    }
}
