//! `schemes`, `host` and `basePath`, or Azure's template for the host, become `servers`.

use crate::json::{Json, Object};
use crate::{object, pointer};

pub(super) const HOST_TEMPLATE: &str = "x-ms-parameterized-host";

/// One server for each of the `schemes` of `holder`, which is the root or an operation.
pub(super) fn of(root: &Object, holder: &Object) -> Option<Json> {
    let server = |url: String| Json::from(object! { "url" => url });
    let base = root.string("basePath").unwrap_or_default().trim_matches('/');
    let base = if base.is_empty() { String::new() } else { format!("/{base}") };
    let host = root.string("host").filter(|host| !host.is_empty());
    let fixed = host.into_iter().flat_map(|host| urls(host, &base, root, holder)).map(server);
    let servers = match templated(&base, root, holder) {
        Some((servers, true)) => servers,
        // Without a value for each variable, only `host` can be called as it stands.
        Some((servers, false)) => fixed.chain(servers).collect(),
        None if host.is_none() && !base.is_empty() => vec![server(base.clone())],
        None => fixed.collect(),
    };
    (!servers.is_empty()).then(|| servers.into())
}

fn urls(host: &str, base: &str, root: &Object, holder: &Object) -> Vec<String> {
    let (written, host) = host.split_once("://").unwrap_or(("https", host));
    let listed = [holder, root].map(|it| it.items("schemes")).into_iter().find(|it| !it.is_empty());
    let is_listed = |scheme: &&str| match listed {
        Some(listed) => {
            listed.iter().filter_map(Json::as_str).any(|it| it.eq_ignore_ascii_case(scheme))
        }
        None => *scheme == written,
    };
    // Clients take the first server, and Swagger gives its list no order.
    let mut schemes = Vec::from_iter(["https", "http", "wss", "ws"].into_iter().filter(is_listed));
    if schemes.is_empty() {
        schemes.push(written);
    }
    let url = |scheme| format!("{scheme}://{}{base}", host.trim_end_matches('/'));
    schemes.into_iter().map(url).collect()
}

/// The servers of the host's template, and whether all its variables have a value.
fn templated(base: &str, root: &Object, holder: &Object) -> Option<(Vec<Json>, bool)> {
    let extension = root.object(HOST_TEMPLATE)?;
    let template = extension.string("hostTemplate").filter(|it| !it.is_empty())?;
    let parameters = extension.items("parameters").iter().filter_map(|it| resolved(it, root));
    let parameters: Object =
        parameters.filter_map(|it| Some((it.string("name")?.into(), it.clone().into()))).collect();
    let (mut variables, mut is_complete) = (Object::new(), true);
    for (name, _) in template.split('{').skip(1).filter_map(|rest| rest.split_once('}')) {
        let mut variable = parameters.object(name).map(variable).unwrap_or_default();
        if !variable.contains("default") {
            // OpenAPI requires a default. This one leaves the gap in the URL visible.
            variable.insert("default", format!("{{{name}}}"));
            is_complete = false;
        }
        variables.insert(name, variable);
    }
    let first = template.strip_prefix('{').and_then(|rest| rest.split_once('}'));
    let first = first.and_then(|(name, _)| variables.object(name)?.string("default"));
    let has_scheme = extension.get("useSchemePrefix") == Some(&Json::Bool(false))
        || first.is_some_and(|value| value.contains("://"));
    let urls = match has_scheme {
        true => vec![format!("{}{base}", template.trim_end_matches('/'))],
        false => urls(template, base, root, holder),
    };
    let server = |url: String| object! { "url" => url, "variables" => variables.clone() }.into();
    Some((urls.into_iter().map(server).collect(), is_complete))
}

fn resolved<'a>(parameter: &'a Json, root: &'a Object) -> Option<&'a Object> {
    let Some(reference) = parameter.get("$ref") else { return parameter.as_object() };
    let name = pointer::steps(reference.as_str()?.strip_prefix("#/parameters")?).next()?;
    root.object("parameters")?.object(&name)
}

/// A shared parameter has been emended, and so has its keywords in `schema`.
fn variable(parameter: &Object) -> Object {
    let schema = parameter.object("schema").unwrap_or(parameter);
    let text = |value: &Json| match value {
        Json::String(_) => Some(value.clone()),
        Json::Number(number) => Some(number.as_str().into()),
        _ => None,
    };
    let choices = Vec::from_iter(schema.items("enum").iter().filter_map(text));
    let default = parameter.get("x-ms-client-default").or(schema.get("default")).and_then(text);
    let fields = [
        ("default", default.or(choices.first().cloned())),
        ("enum", (!choices.is_empty()).then(|| choices.into())),
        ("description", parameter.get("description").and_then(text)),
    ];
    fields.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect()
}
