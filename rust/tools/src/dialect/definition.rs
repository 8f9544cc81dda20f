//! One tool's definition, and how its parts share the budget.
//!
//! The arguments come first, then the description, which is guaranteed a quarter, then the output
//! schema.

use std::borrow::Cow;

use toolvane_spec::json::Object;

use super::Dialect;
use super::engine::{self, Rendering};
use super::envelope::{Contents, Envelope};
use super::rules::{Grammar, Rules};
use super::unfold::OUTPUT;
use super::usage::{Usage, size, text_size};
use crate::{Error, Tool, ToolKind, prose};

pub(super) struct Definition {
    pub json: Object,
    pub input: Rendering,
    /// The pointers to what is missing, if any schema had to shrink. Only prose may be missing.
    pub folded: Option<Vec<String>>,
}

impl Definition {
    pub fn new(
        tool: &Tool,
        name: &str,
        rules: &'static Rules,
        budget: usize,
    ) -> Result<Self, Error> {
        let wrap = |description: &str, input: Object| {
            rules.envelope.wrap(tool, Contents { name, description, input, strict: rules.strict })
        };
        let description = tool.description();
        let description = prose::shorten(&description, rules.description_chars);
        let frame = size(&wrap("", Object::new())) - r#"""{}"#.len();

        let (root, mut source) = tool.open_input(false);
        let room = budget.saturating_sub(frame + text_size(&description).min(budget / 4));
        let place = engine::Place { pointer: "", grouped: tool.kind() == ToolKind::Http };
        let input = engine::render(&root, &mut source, rules.grammar, room, place);
        source.close()?;

        let mut least = input.usage;
        least.bytes += frame + text_size("");
        let limits = Usage { bytes: budget, ..rules.grammar.limits };
        if let Some((noun, count, limit)) = least.excess(limits) {
            let owner = if noun == "bytes" { "the budget" } else { rules.name };
            return Err(Error::Limit(format!(
                "{} needs {count} {noun} for its required arguments alone, and {owner} allows {limit}",
                tool.id()
            )));
        }
        let description = cut(&description, budget - frame - input.usage.bytes);
        let json = wrap(&description, input.schema.clone());
        let room = budget - frame - input.usage.bytes - text_size(&description);
        let mut definition = Definition { json, folded: input.folded(), input };
        definition.add_output(tool, rules, room)?;
        Ok(definition)
    }

    fn add_output(&mut self, tool: &Tool, rules: &Rules, room: usize) -> Result<(), Error> {
        let Some(key) = rules.envelope.output_key() else { return Ok(()) };
        let Some((root, mut source)) = tool.open_output() else { return Ok(()) };
        // MCP clients of revisions up to 2025-11-25 refuse any other root.
        if rules.envelope == Envelope::Mcp && root.string("type") != Some("object") {
            return source.close();
        }
        let room = room.saturating_sub(text_size(key) + ",:".len());
        let place = engine::Place { pointer: OUTPUT, grouped: false };
        let grammar = Grammar { plain: false, ..rules.grammar };
        let output = engine::render(&root, &mut source, grammar, room, place);
        let mut folded = Some(vec![OUTPUT.to_owned()]);
        if output.usage.bytes <= room {
            folded = output.folded();
            self.json.insert(key, output.schema);
        }
        if let Some(pointers) = folded {
            self.folded.get_or_insert_default().extend(pointers);
        }
        source.close()
    }
}

/// As much of `text` as takes at most `bytes` as a JSON string.
fn cut(text: &str, bytes: usize) -> Cow<'_, str> {
    let mut kept = Cow::Borrowed(text);
    while text_size(&kept) > bytes {
        match kept.chars().count() * bytes / text_size(&kept) {
            0 | 1 => return "".into(),
            characters => kept = prose::shorten(text, characters),
        }
    }
    kept
}

impl Tool {
    /// The definition that a consumer's SDK takes, in at most `budget` bytes of compact JSON.
    pub fn definition(&self, dialect: Dialect, budget: usize) -> Result<Object, Error> {
        let name = super::names::names(std::slice::from_ref(self), dialect.0)?.remove(0);
        Ok(Definition::new(self, &name, dialect.0, budget)?.json)
    }
}
