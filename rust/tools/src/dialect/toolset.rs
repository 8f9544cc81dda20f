//! The tools of one request to a model, and the way back from that model's calls.

use foldhash::HashMap;
use rayon::prelude::*;
use toolvane_spec::json::{self, Json, Object};

use super::definition::Definition;
use super::envelope::Envelope;
use super::rules::Rules;
use super::usage::Usage;
use super::{Dialect, Path, hide};
use crate::name::{self, Claim};
use crate::{Error, Problem, Tool};

/// Fewer tools than this are not worth handing to another thread.
const BATCH: usize = 32;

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
        let members = named.with_min_len(BATCH).map(|((name, tool), hidden)| {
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
        hide::human_half(&self.members[at].tool, &self.members[at].hidden)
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
        problems.extend(hide::trespasses(&arguments, hidden));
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

/// A distinct name for each tool, whatever their order. Those that share one gain their server's.
pub(super) fn names(tools: &[Tool], rules: &Rules) -> Result<Vec<String>, Error> {
    let mut claimants: HashMap<&str, usize> = HashMap::default();
    for tool in tools {
        *claimants.entry(&tool.card().name).or_default() += 1;
    }
    let is_alone = |tool: &Tool| claimants[tool.card().name.as_str()] == 1;
    let stems: Vec<String> = tools
        .iter()
        .map(|it| if is_alone(it) { it.card().name.clone() } else { it.id() })
        .collect();
    let ids: Vec<String> = tools.iter().map(Tool::id).collect();
    let claims =
        stems.iter().zip(&ids).map(|(stem, id)| Claim { id: Some(stem), method: "", path: id });
    let assigned = name::assign(&claims.collect::<Vec<_>>());
    let name = |(tool, safe): (&Tool, Option<String>)| {
        let own = &tool.card().name;
        if rules.envelope == Envelope::Mcp && is_alone(tool) && is_only_for_mcp(own) {
            return Ok(own.clone());
        }
        safe.ok_or_else(|| Error::Usage(format!("two of the tools have the id {}", tool.id())))
    };
    tools.iter().zip(assigned).map(name).collect()
}

/// Whether MCP takes a name that others would not, so that no stand-in can clash with it.
fn is_only_for_mcp(name: &str) -> bool {
    let is_allowed = |it: char| it.is_ascii_alphanumeric() || matches!(it, '_' | '-' | '.');
    name.len() <= 128
        && name.chars().all(is_allowed)
        && (name.len() > 64
            || name.contains('.')
            || name.starts_with(|it: char| it.is_ascii_digit()))
}
