//! The query string: the server's own, the path template's, and then the arguments.

use toolvane_spec::json::Json;

use super::escape::Escape;
use super::path::{Template, fill, fills};
use super::style::{Style, join, plain};
use super::{Call, Result, refuse};
use crate::http::{Parameter, is_selector, variables};

pub(super) fn build(call: Call, template: &Template, base: &str) -> Result<String> {
    let mut given = call.given("query");
    let mut parts = vec![base.to_owned()];
    // TypeSpec adds `_overload` only to make a key of `x-ms-paths` unique.
    let pairs = || template.query.split('&').filter(|pair| name_of(pair) != "_overload");
    let written = || pairs().map(|pair| (pair, name_of(pair)));

    for (pair, name) in written() {
        if variables(pair).next().is_some() {
            parts.extend(filled(call, pair)?);
            given.retain(|(parameter, _)| !variables(pair).any(|v| fills(*parameter, &v)));
        } else if let Some(&(parameter, value)) = given.iter().find(|(p, _)| p.name == name) {
            keep_operation(parameter, value, pair.split_once('=').map(|(_, value)| value))?;
        } else {
            parts.push(Escape::Literal.apply(pair));
        }
    }
    if let Some(action) = template.in_suffix("Action")
        && given.iter().all(|(parameter, _)| parameter.name != "Action")
    {
        parts.push(format!("Action={}", Escape::Value.apply(action)));
    }

    for (parameter, value) in given {
        keep_operation(parameter, value, template.in_suffix(parameter.name))?;
        let style = Style::of_pairs(parameter.fields);
        let taken = |key: &str| {
            let key = key.split('[').next().unwrap_or(key);
            let declared = call.operation.parameters().filter(|other| other.place == "query");
            let others = declared.map(|other| other.name).filter(|name| *name != parameter.name);
            let written = written().map(|(_, name)| name).chain(base.split('&').map(name_of));
            let mut names = others.chain(written).chain(["_method"]);
            key == "Action"
                || names.any(|name| name.eq_ignore_ascii_case(key))
                || template.in_suffix(key).is_some()
        };
        if let (true, Json::Object(members)) = (style.spreads(), value)
            && let Some(key) = members.keys().find(|key| taken(key))
        {
            let reason = "would be sent as a query parameter that has another meaning";
            return Err(refuse(["query", parameter.name, key], reason));
        }
        // OpenAPI 3.2 lets one parameter's content be the whole query.
        let is_whole = parameter.fields.string("x-oai-in") == Some("querystring");
        parts.push(match is_whole && parameter.fields.contains("content") {
            true => style.text(parameter.name, value),
            false => join(&style.pairs(parameter.name, value), "&"),
        });
    }
    parts.retain(|part| !part.is_empty());
    Ok(parts.join("&"))
}

fn name_of(pair: &str) -> &str {
    pair.split('=').next().unwrap_or(pair)
}

/// A pair like `q={text}`, unless a value for it is missing.
fn filled(call: Call, pair: &str) -> Result<Option<String>> {
    let mut complete = true;
    let text = fill(pair, |variable, _| {
        let mut given = call.given("path").into_iter().chain(call.given("query"));
        let found = given.find(|(parameter, _)| fills(*parameter, variable));
        complete &= found.is_some();
        let text = |(parameter, value): (Parameter, _)| {
            Style::new(parameter.fields, "simple", Escape::Value).text(parameter.name, value)
        };
        Ok(found.map(text).unwrap_or_default())
    })?;
    Ok(complete.then_some(text))
}

/// Policy judged the operation by what its path `pins`, so no argument may pick another.
pub(super) fn keep_operation(parameter: Parameter, value: &Json, pins: Option<&str>) -> Result<()> {
    let selects =
        is_selector(parameter.name) || parameter.name.eq_ignore_ascii_case("x-amz-target");
    match pins {
        Some(pinned) if selects && plain(value) != pinned => {
            Err(refuse([parameter.place, parameter.name], format!("must be {pinned:?} here")))
        }
        _ => Ok(()),
    }
}
