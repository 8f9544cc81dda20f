//! Keeping the credentials of URLs out of catalogs.
//!
//! A key can have any name (`code`, `sig`, `k`), and a catalog needs no query to tell its sources
//! apart. So every value is hidden unless its parameter is known to select a document.

use serde_json::Value;

pub(super) const HIDDEN: &str = "***";

#[rustfmt::skip]
const PUBLIC_PARAMETERS: &[&str] = &[
    "api-version", "api_version", "apiversion", "branch", "download", "env", "file", "format",
    "group", "inline", "lang", "language", "locale", "name", "output", "page", "path", "pretty",
    "raw", "ref", "resolved", "rev", "service", "spec", "tag", "type", "v", "version",
];

/// `text`, in which each URL has lost its login and the values that may be keys.
pub fn redact_urls(text: &str) -> String {
    let redact = |piece: &str| {
        let word = piece.trim_end();
        redact_url(word) + &piece[word.len()..]
    };
    text.split_inclusive(char::is_whitespace).map(redact).collect()
}

/// The same for one URL, whole or relative, which may hold spaces.
pub fn redact_url(url: &str) -> String {
    let (url, fragment) = url.split_at(url.find('#').unwrap_or(url.len()));
    let (address, query) = url.split_once('?').map_or((url, None), |(a, b)| (a, Some(b)));
    let mut redacted = match address.split_once("://") {
        Some((scheme, rest)) => {
            let login = rest[..rest.find('/').unwrap_or(rest.len())].rfind('@');
            format!("{scheme}://{}", &rest[login.map_or(0, |at| at + 1)..])
        }
        None => address.to_owned(),
    };
    if let Some(query) = query {
        redacted.push('?');
        redacted += &Vec::from_iter(query.split('&').map(redact_parameter)).join("&");
    }
    redacted + fragment
}

fn redact_parameter(parameter: &str) -> String {
    let selects = |name: &str| PUBLIC_PARAMETERS.iter().any(|it| name.eq_ignore_ascii_case(it));
    match parameter.split_once('=') {
        Some((name, value)) if selects(name) && !value.contains(['=', ';']) => parameter.into(),
        // Without a value, the name may be the key, and `=` its base64 padding.
        Some((name, value)) if !value.trim_matches('=').is_empty() => format!("{name}={HIDDEN}"),
        _ if parameter.len() < 8 || selects(parameter) => parameter.into(),
        _ => HIDDEN.into(),
    }
}

/// Redacts every string in `value`.
pub(super) fn redact_strings(value: &mut Value, redact: fn(&str) -> String) {
    match value {
        Value::String(text) => *text = redact(text),
        Value::Array(items) => items.iter_mut().for_each(|it| redact_strings(it, redact)),
        Value::Object(members) => members.values_mut().for_each(|it| redact_strings(it, redact)),
        _ => {}
    }
}

/// An origin's source or reference as it is stored. A path may hold a `?` of its own.
pub(crate) fn redact_address(address: &str) -> String {
    if toolvane_spec::files::is_url(address) { redact_url(address) } else { address.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_selects_a_document_stays() {
        for (text, redacted) in [
            ("https://a.test/x?code=k3y&format=json", "https://a.test/x?code=***&format=json"),
            ("https://ann:p@ss@a.test/@x#/y", "https://a.test/@x#/y"),
            ("https://a.test/x?0123456789abcdef==&raw", "https://a.test/x?***&raw"),
            ("https://a.test/x?v=1;key=k3y", "https://a.test/x?v=***"),
            ("lost b.json?sig=k3y#/Pet (404). Why?\n", "lost b.json?sig=***#/Pet (404). Why?\n"),
        ] {
            assert_eq!(redact_urls(text), redacted);
            assert_eq!(redact_urls(redacted), redacted);
        }
    }
}
