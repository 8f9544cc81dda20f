//! Whether the credentials that sufficed for an operation still do.

use std::collections::{BTreeMap, BTreeSet};

use toolvane_spec::json::{Json, Object};

use super::change::{list, was_now};
use crate::http::Operation;

/// The schemes, by name, that together let a caller in. With none, anybody may call.
type Requirement = BTreeMap<String, Scheme>;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Scheme {
    /// How the credential is sent, in words.
    kind: String,
    scopes: BTreeSet<String>,
    /// Each OAuth flow with its addresses.
    flows: BTreeSet<String>,
}

/// Whether the difference breaks a caller, and its message. Each side has its API's context.
pub(super) fn compare(
    old: (Operation, &Object),
    new: (Operation, &Object),
) -> Option<(bool, String)> {
    let (old, new) = (requirements(old.0, old.1), requirements(new.0, new.1));
    if old == new {
        return None;
    }
    let breaking = !old.iter().all(|held| new.iter().any(|needed| meets(held, needed)));
    let mut texts = [&old, &new].map(|it| describe(it, false));
    if texts[0] == texts[1] {
        texts = [&old, &new].map(|it| describe(it, true));
    }
    Some((breaking, was_now("the security", &texts[0], &texts[1])))
}

fn meets(held: &Requirement, needed: &Requirement) -> bool {
    needed.iter().all(|(name, needed)| {
        held.get(name).is_some_and(|held| {
            held.kind == needed.kind
                && held.scopes.is_superset(&needed.scopes)
                && held.flows.is_subset(&needed.flows)
        })
    })
}

fn requirements(operation: Operation, context: &Object) -> BTreeSet<Requirement> {
    let given = operation.0.get("security").or(context.get("security")).and_then(Json::as_array);
    let requirement = |names: &Object| {
        let defined = |name| context.object("securitySchemes")?.object(name);
        let schemes = names.iter().map(|(name, it)| (name.to_string(), scheme(defined(name), it)));
        schemes.collect::<Requirement>()
    };
    let found = given.unwrap_or_default().iter().filter_map(Json::as_object).map(requirement);
    let found: BTreeSet<_> = found.collect();
    if found.is_empty() { [Requirement::new()].into() } else { found }
}

fn scheme(definition: Option<&Object>, scopes: &Json) -> Scheme {
    let text = |key| definition.and_then(|it| it.string(key)).unwrap_or_default();
    let kind = match (text("type"), text("in")) {
        ("apiKey", "header") => format!("header {}", text("name").to_ascii_lowercase()),
        ("apiKey", place) => format!("{place} {}", text("name")),
        ("http", _) => text("scheme").to_ascii_lowercase(),
        ("openIdConnect", _) => format!("OpenID Connect at {}", text("openIdConnectUrl")),
        ("", _) => "undefined".to_owned(),
        (other, _) => other.to_owned(),
    };
    let flows = definition.and_then(|it| it.object("flows")).into_iter().flatten();
    let flows = flows.filter(|(name, _)| !name.starts_with("x-")).map(|(name, flow)| {
        let urls = ["authorizationUrl", "tokenUrl"].map(|key| flow.get(key)?.as_str());
        format!("{name} at {}", list(urls.into_iter().flatten()))
    });
    let scopes = scopes.as_array().unwrap_or_default().iter().filter_map(Json::as_str);
    Scheme { kind, scopes: scopes.map(str::to_owned).collect(), flows: flows.collect() }
}

fn describe(requirements: &BTreeSet<Requirement>, with_flows: bool) -> String {
    let scheme = |(name, scheme): (&String, &Scheme)| {
        let details = if with_flows { &scheme.flows } else { &scheme.scopes };
        match details.is_empty() {
            true => format!("{name} ({})", scheme.kind),
            false => format!("{name} ({}: {})", scheme.kind, list(details)),
        }
    };
    let one = |schemes: &Requirement| match schemes.is_empty() {
        true => "none".to_owned(),
        false => schemes.iter().map(scheme).collect::<Vec<_>>().join(" and "),
    };
    requirements.iter().map(one).collect::<Vec<_>>().join(" or ")
}
