//! Bytes to a tree and its OpenAPI version, or the reason why they hold no spec.

use crate::Error;
use crate::json::{self, Json, Object};

/// The versions that can be emended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Version {
    V3_0,
    V3_1,
}

pub(crate) fn read(source: &[u8]) -> Result<(Object, Version), Error> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(source);
    if malformed {
        let clean = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        return Err(Error::Encoding { line: clean.split('\n').count() });
    }
    match json::parse(text.as_bytes()).map_err(|error| diagnose(&text, error))? {
        Json::Object(root) => version(&root).map(|version| (root, version)),
        other => {
            let found = other.type_name();
            Err(Error::NotASpec(format!("expected a JSON object, found a JSON {found}")))
        }
    }
}

/// Says what a text that is not JSON is instead.
fn diagnose(text: &str, error: json::SyntaxError) -> Error {
    let text = text.trim_start();
    let names_a_version = |line: &str| {
        let key = line.split_once(':').map(|(key, _)| key.trim_matches(['"', '\'']));
        matches!(key, Some("openapi" | "swagger"))
    };
    match text.chars().next() {
        None => Error::Empty,
        Some('{' | '[') if error.reason.starts_with("EOF") => Error::Truncated(error),
        Some('{' | '[') => Error::Syntax(error),
        Some('<') => Error::NotASpec("this is an HTML or XML page".into()),
        _ if text.starts_with("version https://git-lfs") => {
            Error::NotASpec("this is a Git LFS pointer; run `git lfs pull` to get the file".into())
        }
        _ if text.lines().any(names_a_version) => Error::Unsupported("YAML".into()),
        _ => Error::Syntax(error),
    }
}

fn version(root: &Object) -> Result<Version, Error> {
    let spelling = |value: &Json| value.as_str().map_or_else(|| value.to_string(), Into::into);
    let Some(declared) = root.get("openapi").map(spelling) else {
        return Err(match root.get("swagger").or(root.get("swaggerVersion")) {
            Some(declared) => Error::Unsupported(format!("Swagger {}", spelling(declared))),
            None => Error::NotASpec("it has no top-level \"openapi\" field".into()),
        });
    };
    let mut parts = declared.trim().split(['.', '-']).map(str::parse::<u32>);
    match (parts.next(), parts.next()) {
        (Some(Ok(3)), None | Some(Ok(0))) => Ok(Version::V3_0),
        (Some(Ok(3)), Some(Ok(1))) => Ok(Version::V3_1),
        (Some(Ok(_)), _) => Err(Error::Unsupported(format!("OpenAPI {declared:.20}"))),
        _ => Err(Error::NotASpec("its \"openapi\" field is not a version number".into())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_read_however_they_are_saved() {
        let utf16 = "\u{feff}{\"openapi\":\"3.1.1\"}".encode_utf16().flat_map(u16::to_le_bytes);
        let cases: &[(&[u8], Version)] = &[
            (br#"{"openapi":"3.0.3"}"#, Version::V3_0),
            (br#"{"openapi":"3.1.0-rc1"}"#, Version::V3_1),
            (b"\xef\xbb\xbf{\r\n\"openapi\": 3.0\r\n}", Version::V3_0),
            (&utf16.collect::<Vec<_>>(), Version::V3_1),
        ];
        for &(source, version) in cases {
            assert_eq!(read(source).unwrap().1, version);
        }
    }

    #[test]
    fn refusals_name_their_cause() {
        let cases: &[(&[u8], &str)] = &[
            (b" \n", "the file is empty"),
            (b"{\n\"title\":\"caf\xe9\"}", "bad bytes at line 2"),
            (br#"{"openapi":"3.0.0","paths":{"#, "truncated"),
            (br#"{"openapi":"3.0.0",}"#, "trailing comma at line 1"),
            (b"<!DOCTYPE html>", "HTML"),
            (b"version https://git-lfs.github.com/spec/v1", "Git LFS"),
            (b"[]", "found a JSON array"),
            (br#"{"name":"a-package"}"#, "no top-level \"openapi\""),
            (br#"{"openapi":{}}"#, "not a version number"),
            (br#"{"openapi":"3.10.0"}"#, "OpenAPI 3.10.0 is not supported"),
            (br#"{"swagger":2.0}"#, "Swagger 2.0 is not supported"),
            (b"---\nopenapi: 3.0.0\n", "YAML is not supported"),
        ];
        for &(source, cause) in cases {
            let message = read(source).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
