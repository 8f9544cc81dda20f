use super::*;

fn run(version: &str, actions: &str, document: &str) -> String {
    let text = format!("overlay: {version}\ninfo: {{title: t, version: v}}\nactions: [{actions}]");
    let mut tree = crate::json::parse(document.as_bytes()).unwrap();
    match Overlay::read("o.yaml", text.as_bytes()).and_then(|it| apply(&[it], &mut tree)) {
        Ok(notes) => notes.first().map_or(tree.to_string(), |note| note.message.clone()),
        Err(error) => error.to_string(),
    }
}

#[test]
fn actions_edit_the_tree_in_order() {
    #[rustfmt::skip]
    let cases = [
        ("{target: $, update: {b: {c: [2], d: 1.50}}}", r#"{"z":1,"b":{"c":[1]}}"#, r#"{"z":1,"b":{"c":[1,2],"d":1.50}}"#),
        ("{target: $.a, update: {b: 1}}", r#"{"a":[0]}"#, r#"{"a":[0,{"b":1}]}"#),
        ("{target: $.a, update: [1, 2]}", r#"{"a":[0]}"#, r#"{"a":[0,1,2]}"#),
        ("{target: $.a.*, update: null}", r#"{"a":[0,"x"]}"#, r#"{"a":[null,null]}"#),
        ("{target: $, update: {a: null}}", r#"{"a":[0]}"#, r#"{"a":[0]}"#),
        ("{target: '$[0,0]', update: 1}", "[[]]", "[[1]]"),
        ("{target: '$[?@ < 2.5]', remove: true}", "[1,3,2,0,4]", "[3,4]"),
        ("{target: '$..[?@.x]', remove: true}", r#"[{"x":1,"y":[{"x":1}]},[{"x":1},2]]"#, "[[2]]"),
        ("{target: $.b, copy: $.a}, {target: $.a, remove: true}", r#"{"a":{"x":1},"b":{}}"#, r#"{"b":{"x":1}}"#),
        ("{target: $, update: {a: [1]}}, {target: '$.a[0]', update: 2}", "{}", r#"{"a":[2]}"#),
        ("{target: $..x-a.200, remove: true}", r#"{"x-a":{"200":1}}"#, r#"{"x-a":{}}"#),
        ("{target: '$.b[?@ == $.a || $.a == length($.b)]', remove: true}", r#"{"a":1,"b":[1,2]}"#, r#"{"a":1,"b":[2]}"#),
        ("{target: '$.b[?$.b[?@ == $.a]]', remove: true}", r#"{"a":1,"b":[1,2]}"#, r#"{"a":1,"b":[]}"#),
        ("{target: '$[0,1,2,3,4][0,1,2,3,4][0,1,2,3,4]', update: 2}", "[[[1]]]", "[[[2]]]"),
        (r#"{target: "$['a.b-c']", update: 2}"#, r#"{"a.b-c":1}"#, r#"{"a.b-c":2}"#),
        (r#"{target: "$[?match(@, 'a.')]", remove: true}"#, r#"["ab","abc"]"#, r#"["abc"]"#),
    ];
    for (actions, document, expected) in cases {
        assert_eq!(run("1.1.0", actions, document), expected, "{actions}");
    }
    assert_eq!(run("1.0.0", "{target: $, update: {a: [1]}}", r#"{"a":0}"#), r#"{"a":[1]}"#);
}

#[test]
fn what_cannot_be_done_is_named() {
    let doubling = (0..40).map(|it| format!("{{target: $.b, copy: $.b, description: n{it}}},"));
    let doubling: String = doubling.collect();
    let cases = [
        ("{target: $.c, remove: true}", "matches nothing: $.c, in action 1 of o.yaml"),
        ("{target: $, update: {a: [1]}}", "#/a is a primitive, into which an array"),
        ("{target: $.*, update: 1}", "a mix of"),
        ("{target: $, remove: true}", "whole document"),
        ("{target: $.a, copy: $.*}", "selects 2 nodes"),
        ("{target: $, updates: {}}", "did you mean \"update\""),
        ("{target: a.b}", "not a JSONPath query"),
        ("{target: '$[?((((((((@))))))))]'}", "more than 8 deep"),
        ("{target: $..a..a..a..a..a}", "more than 4 times"),
        ("{target: '$[*,*][*,*][0,0][0,-1][0,0:1][*,0][?@,*]'}", "more than 64 times"),
        (r#"{target: '$["a","a","\u0061"]["a","a","a"]["a","a","a"]["a","a","a"]'}"#, "64 times"),
        ("{target: '$[?$.*[?$.*]]'}", "searches from `$`"),
        ("{target: $.a, remove: true, target: $.b}", "#/actions/0/target is given twice"),
        ("{target: '$[?count($.*[?(@.a && $..a)]) > 0]'}", "searches from `$`"),
        (doubling.as_str(), "more than 64 MB"),
    ];
    let document = format!(r#"{{"a":0,"b":["{}"]}}"#, "x".repeat(1000));
    for (actions, cause) in cases {
        let message = run("1.1.0", actions, &document);
        assert!(message.contains(cause), "{message}");
    }
}
