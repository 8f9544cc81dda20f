//! Turns findings into messages for a model.

use toolvane_spec::json::{Json, Object, Text};
use toolvane_spec::{pointer, suggest};

use super::finding::{Choices, Fault, Finding};
use super::shape::{Shape, Shapes};
use super::wording::{self, quoted, shown};
use crate::Problem;

/// How many branches of a union are listed, and how many faults of each.
const MAX_BRANCHES: usize = 4;
const MAX_FAULTS: usize = 3;
/// How many problems say what the schema has instead, for which all its names are read.
const MAX_ADVISED: usize = 64;

const ALTERNATIVES: &str = "a value that fits one of its alternatives";
const MISSING: &str = "this is required and missing";

pub(super) fn problems(
    findings: &[Finding],
    arguments: &Json,
    shapes: &mut Shapes,
) -> Vec<Problem> {
    let mut writer = Writer { arguments, shapes };
    let (first, rest) = findings.split_at(findings.len().min(MAX_ADVISED));
    let mut problems = Vec::from_iter(first.iter().map(|finding| writer.problem(finding)));
    problems.extend(rest.iter().map(|finding| writer.brief(finding)));
    problems
}

struct Writer<'a, 'b> {
    arguments: &'a Json,
    shapes: &'a mut Shapes<'b>,
}

impl Writer<'_, '_> {
    fn problem(&mut self, Finding { pointer: at, fault }: &Finding) -> Problem {
        let value = pointer::get(self.arguments, at).unwrap_or(&Json::Null);
        let mismatch = |code, expected| Problem::mismatch(code, at, expected, shown(value));
        match fault {
            Fault::TypeOrEnum(choices) => type_or_enum(choices, value, at),
            Fault::Missing => self.missing(at),
            Fault::Forbidden => self.unknown(at, None),
            Fault::Misspelt(meant) => self.unknown(at, Some(meant)),
            Fault::Breaks { code, expected, found: None } => mismatch(code, expected.clone()),
            Fault::Breaks { code, expected, found: Some(found) } => {
                Problem::mismatch(code, at, expected.clone(), found.clone())
            }
            Fault::Union(_) => mismatch("no-alternative", ALTERNATIVES.into()),
            Fault::NoBranch(branches) => {
                let mut problem = mismatch("no-alternative", ALTERNATIVES.into());
                let mut remedies: Vec<_> =
                    branches.iter().take(MAX_BRANCHES).map(|it| self.branch(it, at)).collect();
                remedies.dedup();
                problem.message += &format!("; mend one of these: {}", remedies.join(" | "));
                problem
            }
        }
    }

    fn brief(&mut self, finding: &Finding) -> Problem {
        let at = &finding.pointer;
        match finding.fault {
            Fault::Missing => Problem::new("missing", at, MISSING),
            Fault::Forbidden | Fault::Misspelt(_) if self.is_member(at) => self.unlisted(at).0,
            _ => self.problem(finding),
        }
    }

    fn is_member(&self, at: &str) -> bool {
        let parent = at.rfind('/').and_then(|end| pointer::get(self.arguments, &at[..end]));
        matches!(parent, Some(Json::Object(_)))
    }

    /// That the member at `at` is unknown, and the word for such a member.
    fn unlisted(&self, at: &str) -> (Problem, &'static str) {
        let checker = self.shapes.checker;
        let (code, noun) = match checker.group_of(at).is_some() || at.rfind('/') == Some(0) {
            _ if checker.is_group(at) => ("unknown-group", "group"),
            true => ("unknown-parameter", "parameter"),
            false => ("unknown-property", "property"),
        };
        let name = quoted(&pointer::steps(at).last().unwrap_or_default());
        (Problem::new(code, at, format!("unknown {noun} {name}")), noun)
    }

    fn branch(&mut self, findings: &[Finding], at: &str) -> String {
        let faults = findings.iter().take(MAX_FAULTS).map(|finding| {
            let Problem { pointer, message, .. } = self.problem(finding);
            if pointer == at { message } else { format!("{}: {message}", pointer.escape_debug()) }
        });
        faults.collect::<Vec<_>>().join(", and ")
    }

    fn missing(&mut self, at: &str) -> Problem {
        let shape = self.shapes.at(at, self.arguments);
        let mut expected = describe_choices(&shape.choices());
        if expected.is_empty() {
            expected = "a value".into();
        }
        let required = shape.required();
        if !required.is_empty() {
            expected +=
                &format!(" with {}", wording::list(required.into_iter().map(quoted), "and"));
        }
        let message = format!("{MISSING}; expected {expected}");
        let (expected, found) = (Some(expected), Some("nothing".into()));
        Problem { expected, found, ..Problem::new("missing", at, message) }
    }

    fn unknown(&mut self, at: &str, meant: Option<&Text>) -> Problem {
        let parent = &at[..at.rfind('/').unwrap_or(0)];
        let name = pointer::steps(at).last().unwrap_or_default();
        let checker = self.shapes.checker;
        let shape = self.shapes.at(parent, self.arguments);
        if !self.is_member(at) || shape.names().any(|listed| listed == name) {
            let found = shown(pointer::get(self.arguments, at).unwrap_or(&Json::Null));
            return Problem::mismatch("not-allowed", at, "nothing here".into(), found);
        }

        let group = checker.group_of(at);
        let (mut problem, noun) = self.unlisted(at);
        let names: Object = shape.names().map(|name| (name.into(), Json::Null)).collect();
        let expected = match names.is_empty() {
            true => format!("no {noun} at all"),
            false => wording::list(names.keys().map(|name| quoted(name)), "or"),
        };
        let omitted = checker.omitted.iter().flatten().find(|omitted| {
            group.is_some_and(|it| it == omitted.group) && omitted.name.eq_ignore_ascii_case(&name)
        });
        let meant = meant.map(Text::as_str).or_else(|| suggest::nearest(&name, shape.names()));
        if let Some(omitted) = omitted {
            problem.message = format!("leave out {}, which is {}", quoted(&name), omitted.reason);
        } else if shape.is_left_out(&name) {
            problem.message = format!("leave out {}, which is read-only", quoted(&name));
        } else if let Some(declaring_group) = self.declaring_group(at, &name) {
            problem.message += &format!("; it belongs in {}", quoted(&declaring_group));
            problem.suggestion = Some(pointer::join([declaring_group.as_str(), &name]));
        } else if meant.is_some() {
            problem = problem.suggesting(meant);
        } else {
            problem.message += &format!("; expected {expected}");
        }
        Problem { expected: Some(expected), found: Some(quoted(&name)), ..problem }
    }

    /// The group that lists `name`, which was given in another or outside them all.
    fn declaring_group(&mut self, at: &str, name: &str) -> Option<Text> {
        let checker = self.shapes.checker;
        if !checker.is_group(at) && checker.group_of(at).is_none() {
            return None;
        }
        let mut groups = checker.root.get("properties")?.as_object()?.iter();
        let lists = |shape: Shape| shape.names().any(|listed| listed == name);
        groups.find(|(_, schema)| lists(self.shapes.of([schema]))).map(|(group, _)| group.clone())
    }
}

fn type_or_enum(choices: &Choices, value: &Json, at: &str) -> Problem {
    let code = if choices.values.is_empty() { "wrong-type" } else { "wrong-value" };
    let expected = Some(describe_choices(choices)).filter(|words| !words.is_empty());
    let names = choices.values.iter().filter_map(Json::as_str);
    let meant = value.as_str().and_then(|given| suggest::nearest(given, names));
    Problem::mismatch(code, at, expected.unwrap_or("nothing here".into()), shown(value))
        .suggesting(meant)
}

/// `an integer, "auto" or null`.
fn describe_choices(choices: &Choices) -> String {
    let types = choices.types.iter().map(|name| match name.as_str() {
        "null" => "null".to_owned(),
        "integer" | "array" | "object" => format!("an {name}"),
        _ => format!("a {name}"),
    });
    let mut all: Vec<_> = types.chain(choices.values.iter().map(shown)).collect();
    all.sort_by_key(|choice| choice == "null");
    wording::list(all.into_iter(), "or")
}

impl Problem {
    fn suggesting(mut self, meant: Option<&str>) -> Self {
        if let Some(meant) = meant {
            self.message += &format!("; did you mean {}?", quoted(meant));
            self.suggestion = Some(meant.to_owned());
        }
        self
    }
}
