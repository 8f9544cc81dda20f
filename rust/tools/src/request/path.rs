//! The path template, and its variables filled in.

use percent_encoding::percent_decode_str;
use toolvane_spec::json::Json;

use super::escape::Escape;
use super::style::{Style, plain};
use super::{Call, Result, refuse};
use crate::Error;
use crate::http::{Parameter, Variable, split_outside_variables, variables};
use crate::schema::pattern;

/// The parts of a key under `paths`, which real specs stretch to `/route?query#suffix`.
pub(super) struct Template<'a> {
    pub route: &'a str,
    pub query: &'a str,
    /// Tells operations at one route apart, and is not sent as it stands.
    pub suffix: &'a str,
}

impl<'a> Template<'a> {
    pub fn parse(path: &'a str) -> Self {
        let (sent, suffix) = split_outside_variables(path, b"#");
        // RFC 6570's `{?page,size}` only repeats the declared query parameters.
        let sent = sent.split("{?").next().unwrap_or(sent);
        let sent = sent.split("{&").next().unwrap_or(sent);
        let (route, query) = split_outside_variables(sent, b"?");
        Template { route, query, suffix }
    }

    /// The value that the suffix gives `name`, as in `/#Action=DescribeInstances`.
    pub fn in_suffix(&self, name: &str) -> Option<&'a str> {
        let mut pairs = self.suffix.split('&').filter_map(|pair| pair.split_once('='));
        pairs.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }
}

/// Returns a path that starts with `/`, so that it cannot continue the host's name.
pub(super) fn expand(call: Call, route: &str, multi_segment: &[String]) -> Result<String> {
    let route = format!("/{}", route.strip_prefix('/').unwrap_or(route));
    if has_dot_segment(&route) {
        return Err(Error::Unsendable(format!("the path {route:?} has a dot segment")));
    }
    let mut last = "";
    let path = fill(&route, |variable, before| {
        let (parameter, value) = argument(call, variable)?;
        let refusal = |reason| Err(refuse([parameter.place, parameter.name], reason));
        last = parameter.name;
        let spans = spans_segments(variable, parameter, multi_segment);
        let escape = if spans { Escape::Segments } else { Escape::Value };
        let text = Style::new(parameter.fields, "simple", escape).text(variable.name, value);
        // Azure's `/{scope}/providers` is given scopes both with and without a first slash.
        let text = if before.ends_with('/') { text.trim_start_matches('/') } else { &text };
        if is_path_traversal(value) {
            refusal(DOT_SEGMENT)
        } else if text.is_empty() && before.ends_with('/') {
            refusal("cannot be empty, since the path would then name another resource")
        } else {
            Ok(text.to_owned())
        }
    })?;
    // Harmless pieces can still add up to a dot segment, as in `.{extension}`.
    if has_dot_segment(&path) {
        return Err(refuse(["path", last], DOT_SEGMENT));
    }
    Ok(path)
}

const DOT_SEGMENT: &str = "cannot hold `.` or `..` as a path segment";

/// Replaces each variable of `template` with what `value` makes of it and of the text before it.
pub(super) fn fill(
    template: &str,
    mut value: impl FnMut(&Variable, &str) -> Result<String>,
) -> Result<String> {
    let (mut filled, mut rest) = (String::new(), template);
    for variable in variables(template) {
        if let Some((literal, after)) = rest.split_once(&format!("{{{}}}", variable.spelling)) {
            filled += &Escape::Literal.apply(literal);
            filled += &value(&variable, &filled)?;
            rest = after;
        }
    }
    Ok(filled + &Escape::Literal.apply(rest))
}

/// Whether `parameter` is the one that `variable` stands for.
pub(super) fn fills(parameter: Parameter, variable: &Variable) -> bool {
    parameter.name == variable.name || parameter.name == variable.spelling
}

fn argument<'a>(call: Call<'a>, variable: &Variable) -> Result<(Parameter<'a>, &'a Json)> {
    let declared = call.operation.parameters().filter(|parameter| fills(*parameter, variable));
    let parameter = declared.min_by_key(|parameter| parameter.place != "path");
    let given = parameter.and_then(|parameter| Some((parameter, call.value(parameter)?)));
    given.ok_or_else(|| refuse(["path", variable.name], "is required"))
}

fn spans_segments(variable: &Variable, parameter: Parameter, named: &[String]) -> bool {
    let (marked, rest) = variable
        .spelling
        .split_at(variable.spelling.find(['=', ':', '<']).unwrap_or(variable.spelling.len()));
    let (glob, constraint) = (rest.strip_prefix('='), rest.strip_prefix(':').map(str::trim));
    let declared = parameter.schema().and_then(|schema| schema.get("pattern")?.as_str());
    let flags =
        ["allowReserved", "x-oai-allowReserved", "x-ms-skip-url-encoding", "x-multi-segment"];
    marked.contains(['+', '*'])
        || marked.ends_with("...")
        || glob.is_some_and(|it| it.contains('/') || it == "**")
        || matches!(constraint, Some("path" | ".*" | ".+"))
        || constraint.into_iter().chain(declared).any(is_resource_name)
        || flags.iter().any(|flag| parameter.fields.flag(flag))
        || named.iter().any(|name| name == parameter.name)
}

/// Whether `pattern` spells segments, as `shelves/[^/]+/books/[^/]+` does.
///
/// An ARN's pattern has slashes too, and yet its whole value is one segment.
fn is_resource_name(pattern: &str) -> bool {
    let pattern = pattern::literal(pattern).map_or(pattern, |(source, _)| source);
    let pattern = pattern.replace("\\/", "/").replace("(?:", "(");
    let mut segments = pattern::segments(pattern.trim_start_matches('^'));
    let is_collection = |segment: &str| {
        !segment.is_empty()
            && segment.chars().all(|it| it.is_ascii_alphanumeric() || "_-(|)".contains(it))
    };
    let mut outside_classes = pattern.split('[').filter_map(|part| part.rsplit(']').next());
    segments.next().is_some_and(|first| is_collection(first) || first.starts_with("[^/]+"))
        && segments.next().is_some()
        && !outside_classes.any(|part| part.contains(':'))
}

fn is_path_traversal(value: &Json) -> bool {
    match value {
        Json::Array(items) => items.iter().any(is_path_traversal),
        Json::Object(members) => {
            members.iter().any(|(k, v)| has_dot_segment(k) || is_path_traversal(v))
        }
        _ => has_dot_segment(&plain(value)),
    }
}

/// Some servers decode a path before they resolve it, take `\` for `/`, or ignore `;...`.
fn has_dot_segment(text: &str) -> bool {
    let decoded = percent_decode_str(text).decode_utf8_lossy();
    decoded.split(['/', '\\']).any(|segment| matches!(segment.split(';').next(), Some("." | "..")))
}
