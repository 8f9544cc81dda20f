//! The server that the spec names for an operation.

use toolvane_spec::MAX_URL_BYTES;
use toolvane_spec::json::{Json, Object};

use super::style::plain;
use crate::http::Operation;

/// The first of the operation's servers, or else of the API's. Empty if there is none.
pub(crate) fn url(operation: Operation, context: &Object) -> String {
    let shared = first(context).unwrap_or_default();
    let Some(own) = first(operation.0) else { return shared };
    // A relative server is relative to the document, which is usually on the API's own host.
    match (own.starts_with('/'), shared.split_once("://")) {
        (true, Some((scheme, rest))) => {
            format!("{scheme}://{}{own}", rest.split('/').next().unwrap_or(rest))
        }
        _ => own,
    }
}

fn first(holder: &Object) -> Option<String> {
    let server = holder.items("servers").first()?.as_object()?;
    let mut url = server.string("url")?.trim().to_owned();
    for (name, variable) in server.object("variables").into_iter().flatten() {
        let listed = || variable.get("enum").and_then(Json::as_array)?.first();
        let Some(value) = variable.get("default").or_else(listed).map(plain) else { continue };
        let placeholder = format!("{{{name}}}");
        // A default may itself hold braces, so that each variable would multiply the length.
        if url.len() + url.matches(&placeholder).count() * value.len() > MAX_URL_BYTES {
            return None;
        }
        url = substitute(&url, &placeholder, &value);
    }
    url.truncate(url.find('#').unwrap_or(url.len()));
    Some(if url.starts_with("//") { format!("https:{url}") } else { url })
}

/// Fills in a variable. A slash that both the URL and the value have at a joint is written once.
fn substitute(url: &str, placeholder: &str, value: &str) -> String {
    let mut pieces = url.split(placeholder);
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces.flat_map(|after| [value, after]) {
        let is_doubled = filled.ends_with('/') && !filled.ends_with(":/");
        filled += if is_doubled { piece.strip_prefix('/').unwrap_or(piece) } else { piece };
    }
    filled
}
