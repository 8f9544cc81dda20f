use std::sync::Arc;

use toolvane_spec::json::parse;

use super::*;
use crate::Api;

/// The request of a document's only operation, or why there is none.
fn plan(path: &str, operation: &str, arguments: &str) -> std::result::Result<Request, String> {
    let document = format!(
        r#"{{"servers":[{{"url":"https://h/v1/"}}],"paths":{{"{path}":{{"post":{{{operation}}}}}}}}}"#
    );
    let Ok(Json::Object(root)) = parse(document.as_bytes()) else { panic!("{document}") };
    let mut api = Api::from_document(root);
    let tool = Tool::new("s", api.entries.remove(0), api.context, Arc::new(api.schemas));
    let arguments = parse(arguments.as_bytes()).unwrap();
    tool.request(&arguments, RequestOptions::default()).map_err(|error| match error {
        Error::Arguments(found) => format!("{}: {}", found[0].pointer, found[0].message),
        other => other.to_string(),
    })
}

/// The same, for one parameter `c` with more `fields`.
fn with(
    path: &str,
    place: &str,
    fields: &str,
    value: &str,
) -> std::result::Result<Request, String> {
    let comma = if fields.is_empty() { "" } else { "," };
    let operation = format!(r#""parameters":[{{"name":"c","in":"{place}"{comma}{fields}}}]"#);
    plan(path, &operation, &format!(r#"{{"{place}":{{"c":{value}}}}}"#))
}

fn target(request: std::result::Result<Request, String>) -> String {
    request.unwrap().url.strip_prefix("https://h/v1").unwrap().to_owned()
}

fn body(media_type: &str, media: &str, value: &str) -> (String, Vec<u8>) {
    let operation = format!(r#""requestBody":{{"content":{{"{media_type}":{{{media}}}}}}}"#);
    let mut request = plan("/", &operation, &format!(r#"{{"body":{value}}}"#)).unwrap();
    (request.headers.remove(0).1, request.body.unwrap())
}

#[test]
fn every_style_is_spelt_as_in_the_standard() {
    let values = [r#""blue""#, r#"["blue","black"]"#, r#"{"R":100,"G":200}"#];
    #[rustfmt::skip]
    let cases = [
        ("path",  "simple",         false, ["blue",    "blue,black",       "R,100,G,200"]),
        ("path",  "simple",         true,  ["blue",    "blue,black",       "R=100,G=200"]),
        ("path",  "label",          false, [".blue",   ".blue,black",      ".R,100,G,200"]),
        ("path",  "label",          true,  [".blue",   ".blue.black",      ".R=100.G=200"]),
        ("path",  "matrix",         false, [";c=blue", ";c=blue,black",    ";c=R,100,G,200"]),
        ("path",  "matrix",         true,  [";c=blue", ";c=blue;c=black",  ";R=100;G=200"]),
        ("query", "form",           false, ["?c=blue", "?c=blue,black",    "?c=R,100,G,200"]),
        ("query", "form",           true,  ["?c=blue", "?c=blue&c=black",  "?R=100&G=200"]),
        ("query", "spaceDelimited", false, ["?c=blue", "?c=blue%20black",  "?c=R%20100%20G%20200"]),
        ("query", "pipeDelimited",  false, ["?c=blue", "?c=blue%7Cblack",  "?c=R%7C100%7CG%7C200"]),
        ("query", "pipeDelimited",  true,  ["?c=blue", "?c=blue&c=black",  "?R=100&G=200"]),
        ("query", "deepObject",     true,  ["?c=blue", "?c%5B0%5D=blue&c%5B1%5D=black", "?c%5BR%5D=100&c%5BG%5D=200"]),
    ];
    for (place, style, explode, expected) in cases {
        let fields = format!(r#""style":"{style}","explode":{explode}"#);
        let path = if place == "path" { "/{c}" } else { "/" };
        let found = values.map(|value| target(with(path, place, &fields, value))[1..].to_owned());
        assert_eq!(found, expected, "{fields}");
    }
}

#[test]
fn paths_and_queries_take_the_liberties_of_real_specs() {
    let json = r#""content":{"application/json":{"schema":{}}}"#;
    #[rustfmt::skip]
    let cases = [
        ("/{c}",             "path",  "",                                 r#""a/b:c""#,  "/a%2Fb%3Ac"),
        ("/{+c}:go",         "path",  "",                                 r#""a/b?c""#,  "/a/b%3Fc:go"),
        ("/{c+}",            "path",  "",                                 r#""a/b#""#,   "/a/b%23"),
        ("/{c=p/*}",         "path",  "",                                 r#""p/b""#,    "/p/b"),
        ("/{c}",             "path",  r#""allowReserved":true"#,          r#""a/b""#,    "/a/b"),
        ("/{c}",             "path",  r#""x-multi-segment":true"#,        r#""a/b""#,    "/a/b"),
        ("/{c}/x",           "path",  r#""x-ms-skip-url-encoding":true"#, r#""/a/b""#,   "/a/b/x"),
        ("/{c}",             "path",  "",                  "18446744073709551615", "/18446744073709551615"),
        ("/{c}",             "path",  "",                                 "2.0",         "/2"),
        ("/{c}",             "path",  "",                                 r#""a..b""#,   "/a..b"),
        ("/a b/{c}#tagging", "path",  "",                                 "1",           "/a%20b/1"),
        ("@evil/{c}",        "path",  "",                                 "1",           "/@evil/1"),
        ("/#Action=List",    "query", "",                                 "1",           "/?Action=List&c=1"),
        ("/s?v=2&q={c}",     "query", "",                                 r#""a&b""#,    "/s?v=2&q=a%26b"),
        ("/s?v=2&q={c}",     "query", "",                                 "null",        "/s?v=2"),
        ("/s?c=1",           "query", "",                                 "2",           "/s?c=2"),
        ("/s{?c,d}",         "query", "",                                 "2",           "/s?c=2"),
        ("/",                "query", json,                               "[]",          "/?c=%5B%5D"),
        ("/",                "query", r#""required":true"#,               "null",        "/?c="),
        ("/",                "query", "",                                 r#"[{"a":1}]"#, "/?c%5B0%5D%5Ba%5D=1"),
        ("/",                "query", r#""allowReserved":true"#,     r#""a/b:%2F%&#+""#, "/?c=a/b:%2F%25%26%23%2B"),
        ("/",                "query", json,                               r#"{"a":[1]}"#, "/?c=%7B%22a%22%3A%5B1%5D%7D"),
    ];
    for (path, place, fields, value, expected) in cases {
        assert_eq!(target(with(path, place, fields, value)), expected, "{path} {fields} {value}");
    }
}

#[test]
fn a_value_stays_a_value() {
    #[rustfmt::skip]
    let cases = [
        ("/{c}",          "path",   "",                    r#""..""#,           "/path/c"),
        ("/{c}",          "path",   "",                    r#"".""#,            "/path/c"),
        ("/{c}",          "path",   "",                    r#""a/../b""#,       "/path/c"),
        ("/{c}",          "path",   "",                    r#""..\\b""#,        "/path/c"),
        ("/{c}",          "path",   "",                    r#""%2e%2E""#,       "/path/c"),
        ("/{c}",          "path",   "",                    r#"["a",".."]"#,     "/path/c"),
        ("/{+c}",         "path",   "",                    r#""a/..;/b""#,      "/path/c"),
        ("/a/.{c}",       "path",   "",                    r#""""#,             "/path/c"),
        ("/{c}",          "path",   r#""style":"label""#,  r#""""#,             "/path/c"),
        ("/a/{c}",        "path",   "",                    r#""""#,             "/path/c"),
        ("/a/{+c}",       "path",   "",                    r#""/""#,            "/path/c"),
        ("/",             "header", "",                    r#""a\r\nX-Y: z""#,  "/header/c"),
        ("/",             "cookie", r#""x-oai-style":"cookie""#, r#""a; admin=1""#,   "/cookie/c"),
        ("/",             "query",  "",                    r#"{"_method":"DELETE"}"#, "/query/c/_method"),
        ("/#Action=List", "query",  "",                    r#"{"action":"Drop"}"#,    "/query/c/action"),
    ];
    for (path, place, fields, value, pointer) in cases {
        let error = with(path, place, fields, value).unwrap_err();
        assert!(error.starts_with(&format!("{pointer}: ")), "{path} {value}: {error}");
    }
    let cookie = with("/", "cookie", "", r#""a; b=\r\n""#).unwrap().headers;
    assert_eq!(cookie, [("cookie".into(), "c=a%3B%20b%3D%0D%0A".into())]);
    assert!(plan("/../admin", "", "{}").unwrap_err().contains("dot segment"));
}

#[test]
fn an_argument_cannot_pick_another_operation() {
    let operation = r#""parameters":[{"name":"Action","in":"query"}]"#;
    for path in ["/#Action=List", "/?Action=List"] {
        let call =
            |action| plan(path, operation, &format!(r#"{{"query":{{"Action":"{action}"}}}}"#));
        assert_eq!(target(call("List")), "/?Action=List");
        assert_eq!(call("Drop").unwrap_err(), r#"/query/Action: must be "List" here"#);
    }
    let headers = plan("/#X-Amz-Target=Db.Scan", "", "{}").unwrap().headers;
    assert_eq!(headers, [("x-amz-target".into(), "Db.Scan".into())]);
}

#[test]
fn headers_that_no_model_is_asked_for_follow_the_spec() {
    let operation = r#""parameters":[{"name":"Content-Type","in":"header","required":true},
        {"name":"Accept","in":"header","schema":{"default":"application/v2+json"}}]"#;
    let expected = [("accept", "application/v2+json"), ("content-type", "application/json")];
    let expected = expected.map(|(name, value)| (name.to_owned(), value.to_owned()));
    assert_eq!(plan("/", operation, "{}").unwrap().headers, expected);
}

#[test]
fn an_operations_server_may_be_relative() {
    for (server, expected) in [("/v2", "https://h/v2/a"), ("//g/", "https://g/a")] {
        let request = plan("/a", &format!(r#""servers":[{{"url":"{server}"}}]"#), "{}");
        assert_eq!(request.unwrap().url, expected);
    }
}

#[test]
fn bodies_follow_their_media_type() {
    const FORM: &str = "application/x-www-form-urlencoded";
    let deep = r#""encoding":{"a":{"style":"deepObject"}}"#;
    let as_json = r#""encoding":{"a":{"contentType":"application/json"}}"#;
    #[rustfmt::skip]
    let cases: &[(&str, &str, &str, &str, &[u8])] = &[
        ("application/x+json", "",  "[9007199254740993,1.10]", "application/x+json", b"[9007199254740993,1.10]"),
        ("*/*", r#""schema":{}"#,   "null",                    "application/json",   b"null"),
        (FORM, "",      r#"{"a":[1,2],"b":{"c":"d e"}}"#,      FORM, b"a=1&a=2&b=%7B%22c%22%3A%22d%20e%22%7D"),
        (FORM, deep,    r#"{"a":[{"b":true}],"c":null}"#,      FORM, b"a%5B0%5D%5Bb%5D=true&c="),
        (FORM, as_json, r#"{"a":[1]}"#,                        FORM, b"a=%5B1%5D"),
        ("text/xml",  "", r#""<a/>""#,                         "text/xml",  b"<a/>"),
        ("text/csv",  "", r#""data:,a""#,                      "text/csv",  b"data:,a"),
        ("image/*",   "", r#""data:image/png;base64,AP8=""#,   "image/png", b"\0\xff"),
        ("image/gif", "", r#""file:///etc/passwd""#,           "image/gif", b"file:///etc/passwd"),
    ];
    for &(offered, media, value, media_type, bytes) in cases {
        assert_eq!(body(offered, media, value), (media_type.into(), bytes.into()), "{value}");
    }
}

#[test]
fn parts_cannot_break_out_of_their_place() {
    let schema = r#""schema":{"properties":{"f":{"items":{"format":"binary"}}}}"#;
    let value =
        r#"{"f":["data:text/csv;name=../a%22%0D%0A.csv,1%2C2","@/etc/passwd"],"m":{"k":1},"n":2}"#;
    let (media_type, bytes) = body("multipart/form-data", schema, value);
    let boundary = media_type.strip_prefix("multipart/form-data; boundary=").unwrap();
    let expected = "--B\nContent-Disposition: form-data; name=\"f\"; filename=\"a%22%0D%0A.csv\"\n\
        Content-Type: text/csv\n\n1,2\n\
        --B\nContent-Disposition: form-data; name=\"f\"; filename=\"f\"\n\
        Content-Type: application/octet-stream\n\n@/etc/passwd\n\
        --B\nContent-Disposition: form-data; name=\"m\"\nContent-Type: application/json\n\n{\"k\":1}\n\
        --B\nContent-Disposition: form-data; name=\"n\"\n\n2\n--B--\n";
    let found = String::from_utf8(bytes).unwrap().replace(boundary, "B");
    assert_eq!(found, expected.replace('\n', "\r\n"));
}
