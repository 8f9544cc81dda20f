//! Parses JSON or YAML bytes into a tree. The content decides the syntax, never a file's name.

use std::borrow::Cow;

use crate::{Error, foreign, json, yaml};

pub use json::{Parsed, Syntax};

/// The text in `source`, which is UTF-8 unless a byte order mark says otherwise.
pub fn decode(source: &[u8]) -> Result<Cow<'_, str>, Error> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(source);
    if malformed {
        let clean = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        return Err(Error::Encoding { line: clean.split('\n').count() });
    }
    Ok(text)
}

/// Parses JSON or YAML.
pub fn parse(text: &str) -> Result<Parsed, Error> {
    let start = text.trim_start();
    if start.bytes().take(4).any(|byte| byte == 0) {
        return Err(Error::Encoding { line: 1 });
    }
    if start.starts_with("version https://git-lfs") {
        let advice = "this is a Git LFS pointer; run `git lfs pull` to get the file";
        return Err(Error::NotASpec(advice.into()));
    }
    if let Some(format) = foreign::of_text(start) {
        return Err(Error::Unsupported(format.into()));
    }
    if start.starts_with('<') && !start.starts_with("<<") {
        return Err(Error::NotASpec("this is an HTML or XML page".into()));
    }
    if start.starts_with("```") {
        return Err(Error::NotASpec(
            "it starts with a Markdown code fence; remove the ``` lines".into(),
        ));
    }
    let parsed = match is_json(start) {
        true => json::read(text).map_err(|error| match error.reason.starts_with("EOF") {
            true => Error::Truncated(error),
            false => Error::Syntax(error),
        }),
        false => yaml::read(text),
    };
    parsed.map_err(|error| explain(error, text))
}

/// Syntax that other languages allow and JSON does not, by its first characters.
const NOT_JSON: [(&[&str], &str); 3] = [
    (&["//", "/*", "#"], "comments"),
    (&["NaN", "Infinity", "-Infinity"], "NaN or Infinity"),
    (&["'", "“"], "quotes other than \""),
];

/// Looks for a cause that a parser cannot see.
fn explain(mut error: Error, text: &str) -> Error {
    if let Some(index) = text.lines().position(|line| line.starts_with("<<<<<<< ")) {
        return Error::MergeConflict { line: index + 1 };
    }
    if let Error::Syntax(fault) | Error::Yaml(fault) = &mut error
        && text.lines().skip(fault.line.saturating_sub(2)).take(2).any(|it| it.contains('\u{a0}'))
    {
        fault.reason.push_str(" (a no-break space on this line or the last may be the cause)");
    }
    if let Error::Syntax(fault) = &mut error {
        let line = text.lines().nth(fault.line.saturating_sub(1)).unwrap_or_default();
        let rest = line.get(fault.column - 1..).unwrap_or_default();
        let construct =
            NOT_JSON.iter().find(|(starts, _)| starts.iter().any(|it| rest.starts_with(it)));
        fault.reason.extend(construct.map(|(_, what)| format!(" (JSON has no {what})")));
    }
    error
}

/// Parses a file that a spec refers to. Markdown, as for a long description, is one string.
pub fn parse_part(address: &str, text: &str) -> Result<Parsed, Error> {
    match address.ends_with(".md") {
        true => Ok(json::Observations::default()
            .into_parsed(text.replace("\r\n", "\n").into(), Syntax::Yaml)),
        false => parse(text),
    }
}

/// YAML could read most broken JSON too, but as something else: `tru` would become a string.
fn is_json(start: &str) -> bool {
    let is_yaml_key = |first: char| first.is_alphabetic() || "$#'".contains(first);
    let is_yaml_flow =
        start.trim_start_matches(['{', '[', ' ', '\t', '\r', '\n']).starts_with(is_yaml_key);
    start.starts_with(['{', '[']) && !is_yaml_flow
        || start.starts_with("//")
        || start.starts_with("/*")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Version;

    fn version(source: &[u8]) -> Result<Version, Error> {
        Version::of(&parse(&decode(source)?)?.value)
    }

    #[test]
    fn versions_are_read_however_they_are_saved() {
        let utf16 = "\u{feff}{\"openapi\":\"3.1.1\"}".encode_utf16().flat_map(u16::to_le_bytes);
        let cases: &[(&[u8], Version)] = &[
            (br#"{"openapi":"3.0.3"}"#, Version::V3_0),
            (br#"{"openapi":"3.1.0-rc1"}"#, Version::V3_1),
            (b"\xef\xbb\xbf{\r\n\"openapi\": 3.0\r\n}", Version::V3_0),
            (&utf16.collect::<Vec<_>>(), Version::V3_1),
            (b"---\r\nswagger: 2.0\r\n", Version::V2_0),
            (b"{openapi: 3.2.0}", Version::V3_2),
            (b"# a comment\n{\"openapi\": 3.1}", Version::V3_1),
        ];
        for &(source, expected) in cases {
            assert_eq!(version(source), Ok(expected));
        }
    }

    #[test]
    fn refusals_name_their_cause() {
        let cases: &[(&[u8], &str)] = &[
            (b" \n", "the file is empty"),
            (b"---\n# nothing\n", "the file is empty"),
            (b"{\n\"title\":\"caf\xe9\"}", "bad bytes at line 2"),
            (b"{\0}\0", "byte order mark"),
            (br#"{"openapi":"3.0.0","paths":{"#, "truncated"),
            (br#"{"openapi":"3.0.0",}"#, "trailing comma at line 1"),
            (b"// A note\n{}", "(JSON has no comments) at line 1"),
            (b"{\"a\": 1 /* one */}", "no comments"),
            ("{\"é\": NaN}".as_bytes(), "no NaN or Infinity"),
            (b"<!DOCTYPE html>", "HTML"),
            (b"version https://git-lfs.github.com/spec/v1", "Git LFS"),
            (b"a: 1\n<<<<<<< HEAD\nb: 2\n=======\nb: 3\n", "merge conflict at line 2"),
            (b"```yaml\nopenapi: 3.1.0\n```", "Markdown code fence"),
            (b"openapi:\xc2\xa03.1.0\ninfo: {}", "a no-break space"),
            (b"[]", "found a JSON array"),
            (b"Not Found", "plain text, starting \"Not Found\""),
            (br#"{"name":"a-package"}"#, "no top-level \"openapi\""),
            (br#"{"openapi":{}}"#, "not a version number"),
            (br#"{"openapi":"3.10.0"}"#, "OpenAPI 3.10.0 is not supported"),
            (br#"{"swaggerVersion":"1.2"}"#, "Swagger 1.2 is not supported"),
            (b"asyncapi: 3.0.0", "AsyncAPI is not supported"),
        ];
        for &(source, cause) in cases {
            let message = version(source).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }

    #[test]
    fn repeated_keys_are_listed_in_both_syntaxes() {
        for text in [r#"{"a/":[0,{"b":1,"c":2,"b":3}]}"#, "a/:\n- 0\n- b: 1\n  c: 2\n  b: 3"] {
            let parsed = parse(text).unwrap();
            assert_eq!(parsed.value.to_string(), r#"{"a/":[0,{"b":3,"c":2}]}"#);
            assert_eq!(parsed.repeated, ["/a~1/1/b"]);
        }
    }
}
