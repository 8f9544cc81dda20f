//! The texts that a model or a search reads. They break no caller, but can mislead a model.

use std::collections::BTreeSet;

use toolvane_spec::json::{Json, Object};

use super::change::{list, rewritten, was_now};
use crate::schema::Bundle;
use crate::{Api, Tool, ToolKind, normal_form};

/// The keywords that hold text, with what messages call a value's own and those of its branches.
const KEYWORDS: [(&str, &str, &str); 3] = [
    ("description", "the description", "a branch's description"),
    ("title", "the title", "a branch's title"),
    ("examples", "the example", "a branch's example"),
];

/// A message for each rewritten text of the API as a whole.
pub(super) fn of_api(old: &Api, new: &Api) -> Vec<String> {
    let (old, new) = (&old.about, &new.about);
    let title = rewritten("the API's title", &old.title, &new.title);
    let description = rewritten("the API's description", &old.description, &new.description);
    title.into_iter().chain(description).collect()
}

/// A message for each rewritten text of a tool, outside its schemas.
pub(super) fn of_tool(old: &Tool, new: &Tool) -> Vec<String> {
    let (before, after) = (old.card(), new.card());
    let messages = [
        rewritten("the description", &old.prose(), &new.prose()),
        rewritten("the title", &title(old), &title(new)),
        replaced("a tag", &before.tags, &after.tags),
        replaced("an example request", &before.examples, &after.examples),
    ];
    messages.into_iter().flatten().collect()
}

/// A message for each rewritten text of one value. `named` has the old and the new named schemas.
pub(super) fn of_value(old: &[Object], new: &[Object], named: &mut [Bundle; 2]) -> Vec<String> {
    let [before, after] = named;
    let branches = [normal_form::branches(old, before), normal_form::branches(new, after)];
    let mut messages = Vec::new();
    for (keyword, own, of_branch) in KEYWORDS {
        let (was, is) = (text(old, keyword, before), text(new, keyword, after));
        messages.extend(rewritten(own, &was, &is));
        let texts = |branches: &[Object], named: &mut Bundle| {
            Vec::from_iter(branches.chunks(1).map(|branch| text(branch, keyword, named)))
        };
        let (was, is) = (texts(&branches[0], before), texts(&branches[1], after));
        messages.extend(replaced(of_branch, &was, &is));
    }
    messages
}

fn text(schemas: &[Object], keyword: &str, named: &mut Bundle) -> String {
    match normal_form::annotation(schemas, keyword, named) {
        Some(Json::String(text)) => text.to_string(),
        Some(Json::Array(examples)) => {
            let mut examples = Vec::from_iter(examples.iter().map(|it| sorted(it).to_string()));
            examples.sort_unstable();
            examples.join(", ")
        }
        _ => String::new(),
    }
}

/// `value` with its keys in order, since their order is no difference.
fn sorted(value: &Json) -> Json {
    match value {
        Json::Array(items) => Vec::from_iter(items.iter().map(sorted)).into(),
        Json::Object(members) => {
            let mut members = Vec::from_iter(members.iter().map(|(k, v)| (k.clone(), sorted(v))));
            members.sort_by(|a, b| a.0.as_str().cmp(b.0.as_str()));
            Object::from_iter(members).into()
        }
        other => other.clone(),
    }
}

/// An MCP tool's titles, without one that is only the start of its description.
fn title(tool: &Tool) -> String {
    if tool.kind() == ToolKind::Http {
        return String::new();
    }
    let annotated = tool.entry.record.object("annotations").and_then(|it| it.string("title"));
    let mut titles = vec![tool.card().summary.as_str(), annotated.unwrap_or_default()];
    titles.dedup();
    let prose = tool.prose();
    titles.retain(|title| !prose.starts_with(title.trim_end_matches(['.', '…'])));
    titles.join(" ")
}

/// The message for texts in no order, which quotes those that only one side has.
fn replaced(what: &str, old: &[String], new: &[String]) -> Option<String> {
    if old == new {
        return None;
    }
    let [old, new] = [old, new].map(|texts| {
        let tidy = texts.iter().map(|it| Vec::from_iter(it.split_whitespace()).join(" "));
        BTreeSet::from_iter(tidy.filter(|it| !it.is_empty()))
    });
    let [lost, gained] = [old.difference(&new), new.difference(&old)].map(Vec::from_iter);
    let quote = |texts: &[&String]| list(texts.iter().map(|it| format!("\"{it}\"")));
    match (&lost[..], &gained[..]) {
        ([], []) => None,
        ([old], [new]) => rewritten(what, old, new),
        _ => Some(was_now(what, &quote(&lost), &quote(&gained))),
    }
}
