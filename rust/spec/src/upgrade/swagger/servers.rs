//! `schemes`, `host` and `basePath` become `servers`.

use crate::json::{Json, Object};
use crate::object;

/// One server for each of the `schemes` of `holder`, which is the root or an operation.
pub(super) fn of(root: &Object, holder: &Object) -> Option<Json> {
    let server = |url: String| Json::from(object! { "url" => url });
    let base = root.string("basePath").unwrap_or_default().trim_matches('/');
    let base = if base.is_empty() { String::new() } else { format!("/{base}") };
    let Some(host) = root.string("host").filter(|host| !host.is_empty()) else {
        return (!base.is_empty()).then(|| vec![server(base)].into());
    };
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
    Some(Vec::from_iter(schemes.into_iter().map(url).map(server)).into())
}
