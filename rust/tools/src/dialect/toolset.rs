//! The tools of one request to a model, and the way back from that model's calls.

use rayon::prelude::*;
use toolvane_spec::json::{self, Json, Object};

use super::definition::Definition;
use super::names::names;
use super::rules::Rules;
use super::usage::Usage;
use super::{Dialect, hide};
use crate::{Error, Path, Problem, Tool};

/// Fewer tools than this are not worth handing to another thread.
const MIN_TASK_SIZE: usize = 32;

/// Tools under distinct names, within a consumer's limits for one request.
///
/// Methods take a tool's position in the list that the set was made from.
pub struct Toolset {
    members: Vec<Member>,
}

struct Member {
    name: String,
    tool: Tool,
    /// The tool without its hidden arguments.
    shown: Tool,
    hidden: Vec<Path>,
    definition: Definition,
}

impl Toolset {
    /// Renders each tool, without the arguments at its paths, in at most `budget` bytes.
    pub fn new(
        tools: Vec<Tool>,
        hidden: Vec<Vec<Path>>,
        dialect: Dialect,
        budget: usize,
    ) -> Result<Toolset, Error> {
        let rules = dialect.0;
        if tools.len() > rules.tools {
            return Err(exceeded(rules, ("tools", tools.len(), rules.tools), ""));
        }
        let named = names(&tools, rules)?.into_par_iter().zip(tools).zip(hidden);
        let members = named.with_min_len(MIN_TASK_SIZE).map(|((name, tool), hidden)| {
            let shown = tool.hiding(&hidden);
            let definition = Definition::new(&shown, &name, rules, budget)?;
            Ok(Member { name, tool, shown, hidden, definition })
        });
        let members = members.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>, Error>>()?;

        // These two are counted over the whole request, and the other limits for each tool.
        let Usage { optional, unions, .. } = rules.grammar.limits;
        let limits = Usage { optional, unions, ..Usage::UNLIMITED };
        let total =
            members.iter().fold(Usage::default(), |sum, it| sum + it.definition.input.usage);
        match total.excess(limits) {
            Some(excess) => Err(exceeded(rules, excess, ", or turn strict off")),
            None => Ok(Toolset { members }),
        }
    }

    /// What the model calls each tool.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.members.iter().map(|member| member.name.as_str())
    }

    /// The definitions, ready for the consumer's SDK.
    pub fn definitions(&self) -> impl Iterator<Item = &Object> {
        self.members.iter().map(|member| &member.definition.json)
    }

    /// For each tool that had to shrink, the pointers to its folded parts.
    pub fn folded(&self) -> impl Iterator<Item = Option<&[String]>> {
        self.members.iter().map(|member| member.definition.folded.as_deref())
    }

    /// The schema of a tool's arguments as the model sees it.
    pub fn schema(&self, at: usize) -> &Object {
        &self.members[at].definition.input.schema
    }

    /// The schema of the arguments that are hidden from the model.
    pub fn hidden_schema(&self, at: usize) -> Result<Object, Error> {
        hide::hidden_schema(&self.members[at].tool, &self.members[at].hidden)
    }

    /// [`Tool::unfold`] without the hidden arguments.
    pub fn unfold(&self, at: usize, pointer: &str, budget: usize) -> Result<Object, Error> {
        self.members[at].shown.unfold(pointer, budget)
    }

    /// A model's arguments, as an object or as JSON text, in the tool's own form and valid.
    pub fn resolve(&self, at: usize, given: Json) -> Result<Json, Error> {
        let Member { shown, hidden, definition, .. } = &self.members[at];
        let given = match given {
            Json::Null => Object::new().into(),
            Json::String(text) if text.trim().is_empty() => Object::new().into(),
            Json::String(text) => json::parse(text.as_bytes()).map_err(|error| {
                let message = format!("the arguments are not valid JSON: {error}");
                Error::Arguments(vec![Problem::new("invalid-json", "", message)])
            })?,
            given => given,
        };
        let (mut arguments, mut problems) = definition.input.decode(given);
        let mut later = shown.repair(&mut arguments)?;
        // Only now can a hidden argument no longer lie inside JSON text.
        problems.extend(hide::forbidden_arguments(&arguments, hidden));
        later.retain(|it| problems.iter().all(|earlier| earlier.pointer != it.pointer));
        problems.extend(later);
        checked(arguments, problems)
    }

    /// How the model would say `arguments`, which are in the tool's own form.
    pub fn express(&self, at: usize, arguments: Json) -> Json {
        self.members[at].definition.input.encode(arguments)
    }

    /// Resolved arguments joined with the hidden ones, and valid as a whole.
    pub fn merge(&self, at: usize, mut arguments: Json, hidden: Json) -> Result<Json, Error> {
        hide::merge(&mut arguments, hidden);
        let problems = self.members[at].tool.validate(&arguments)?;
        checked(arguments, problems)
    }
}

fn checked(arguments: Json, problems: Vec<Problem>) -> Result<Json, Error> {
    if problems.is_empty() { Ok(arguments) } else { Err(Error::Arguments(problems)) }
}

fn exceeded(rules: &Rules, (noun, count, limit): (&str, usize, usize), or: &str) -> Error {
    let (name, mode) = (rules.name, if rules.strict { " in strict mode" } else { "" });
    Error::Limit(format!(
        "{name}{mode} takes at most {limit} {noun} in one request, and this set has {count}; \
         send fewer tools{or}"
    ))
}
