use super::{offsets, read};
use crate::json::{Json, MAX_DEPTH};

/// Each text gives its JSON, whichever breaks its lines end with.
fn check(cases: &[(&str, &str)]) {
    for (yaml, json) in cases {
        for line_break in ["\n", "\r\n", "\r"] {
            let yaml = yaml.replace('\n', line_break);
            let parsed = read(&yaml).unwrap_or_else(|error| panic!("{yaml:?}: {error}"));
            assert_eq!((&*parsed.value.to_string(), parsed.repeated), (*json, vec![]), "{yaml:?}");
        }
    }
}

#[test]
#[rustfmt::skip]
fn block_collections_follow_their_indentation() {
    check(&[
        ("200: no\n1.10: '1'\nnull:\n", r#"{"200":"no","1.10":"1","null":null}"#),
        ("a:\n- 1\n-\n- - 2\n  - b: 3\n    c:\nd:\n   - e", r#"{"a":[1,null,[2,{"b":3,"c":null}]],"d":["e"]}"#),
        ("  a : 1 # one\n# two\n\n  \"b\":\t2\n\t\n", r#"{"a":1,"b":2}"#),
        ("? a\n: - 1\n? |\n  b\n? c\n: d: 2", r#"{"a":[1],"b\n":null,"c":{"d":2}}"#),
        ("-\ta: 1\n-\t-1", r#"[{"a":1},-1]"#),
        ("a:\n \tb\nc:\n  [d]", r#"{"a":"b","c":["d"]}"#),
    ]);
}

#[test]
#[rustfmt::skip]
fn flow_collections_take_any_indentation() {
    check(&[
        ("a: [b c, [], {}, d: 1, ? e, 'f':2,]", r#"{"a":["b c",[],{},{"d":1},{"e":null},{"f":2}]}"#),
        ("{a, b:, c:d, \"e\":[1], f # g\n : h\n i}", r#"{"a":null,"b":null,"c:d":null,"e":[1],"f":"h i"}"#),
        ("a:\n  b: {\n\t\"c\": [1,\n2]\n}\n  d: 3", r#"{"a":{"b":{"c":[1,2]},"d":3}}"#),
    ]);
}

#[test]
#[rustfmt::skip]
fn scalars_are_folded_and_unescaped() {
    check(&[
        ("- a:b#c [d], e \t\n  - f\n\n\n  g # h\n- -i\n- ?j", r#"["a:b#c [d], e - f\n\ng","-i","?j"]"#),
        ("- 'a''b\\ \n\n c\nd '", r#"["a'b\\\nc d "]"#),
        ("- \"a\\t \n b \\\n  c\\x41\\u00e9\\ud83d\\ude00\\U0001F600\\/\\\"\"", r#"["a\t b cAé😀😀/\""]"#),
        ("a: |\n  x\n   y\n\n  # z\n\n # no\nb: |-\n x\n\nc: |+\n x\n\nd: |\ne: |\n x", r##"{"a":"x\n y\n\n# z\n","b":"x","c":"x\n\n","d":"","e":"x\n"}"##),
        ("a: > # no\n\n  b\n  c\n\n  d\n   e\n  f\ng: >2-\n    h\n  i", r#"{"a":"\nb c\nd\n e\nf\n","g":"  h\ni"}"#),
        ("a\u{92}: [it\u{92}s, '\u{7f}\u{85}\u{9f}\u{fdd0}'] # \u{80}", "{\"a\u{92}\":[\"it\u{92}s\",\"\u{7f}\u{85}\u{9f}\u{fdd0}\"]}"),
    ]);
}

#[test]
#[rustfmt::skip]
fn tags_anchors_and_merge_keys_are_applied() {
    check(&[
        ("a: !!str 1\nb: !!float '1e3'\nc: ! 2\nd: !!str\ne: !x [1]", r#"{"a":"1","b":1e3,"c":"2","d":"","e":[1]}"#),
        ("%YAML 1.2\n%TAG !y! tag:yaml.org,2002:\n--- [!y!int '1', !<tag:yaml.org,2002:bool> 'true']", "[1,true]"),
        ("- &a {x: 1, y: 2}\n- {y: 3, <<: *a}\n- {<<: *a, x: 4}\n- *a", r#"[{"x":1,"y":2},{"y":3,"x":1},{"x":4,"y":2},{"x":1,"y":2}]"#),
        ("<<: [{a: 1}, {a: 2, b: 2}]\n'<<': 3", r#"{"a":1,"b":2,"<<":3}"#),
        ("- &m\n  &k a: &v 1\n- *v : *k\n- *m\n- &m 2\n- *m", r#"[{"a":1},{"1":"a"},{"a":1},2,2]"#),
        ("---\n---\na: 1\n...\n\u{feff}---\n", r#"{"a":1}"#),
    ]);
}

#[test]
fn refusals_name_the_cause_and_the_place() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    let bomb = format!("a0: &a0 lol\n{}", String::from_iter((1..30).map(level)));
    let nest = |inner: &str| format!("{}{inner}{}", "[".repeat(200), "]".repeat(200));
    let deep_alias = format!("a: &a {}\nb: {}", nest("1"), nest("*a"));
    #[rustfmt::skip]
    let cases = [
        (&*bomb, "aliases expand to more than 64 MB", (8, 18)),
        (&deep_alias, "deeper than 256 levels", (2, 204)),
        (&"- ".repeat(9000), "deeper than 256 levels", (1, 513)),
        (&": ".repeat(9000), "deeper than 256 levels", (1, 513)),
        (&"[a: ".repeat(9000), "deeper than 256 levels", (1, 513)),
        (&"? ".repeat(9000), "a key is a list or a mapping", (1, 1)),
        ("a: &a\n  b: *a", "inside its own anchor; use $ref", (2, 6)),
        ("a: *.txt", "no earlier anchor", (1, 4)),
        ("a: &a 1\nb: &b *a", "an alias cannot have an anchor", (2, 7)),
        ("a: 1\n---\nb: 2", "a second document starts", (3, 1)),
        ("a: 1\nb: {{name}}", "quote text that starts with `{` or `[`", (2, 5)),
        ("[a]: 1", "a key is a list or a mapping", (1, 1)),
        ("&a\n&b [c]: 1", "a key is a list or a mapping", (2, 4)),
        ("&a\n&b [c]", "two anchors", (2, 4)),
        ("a: !include b.yaml", "the tag !include has no meaning here", (1, 4)),
        ("a: !e!b c", "declares the handle !e!", (1, 4)),
        ("<<: 1", "`<<` needs a mapping", (1, 1)),
        ("a:\n\tb: 1", "a tab is used for indentation", (2, 2)),
        ("a:\n    b: 1\n  c: 2", "indentation fits no list or mapping", (3, 3)),
        ("a: 1\r\n  b: 2", "`: ` is inside a value", (2, 4)),
        ("é: Note: this", "`: ` is inside a value", (1, 8)),
        ("a: 1\nb:2\nc: 3", "a key needs `: `", (2, 1)),
        ("a:\n  b:2\n  c: 3", "a key needs `: `", (2, 3)),
        ("a:\n  b：查询\r\n\r\n  c:", "a key needs `: `", (2, 3)),
        ("a: http://b\n  http://c\n  d: 3", "`: ` is inside a value", (3, 4)),
        ("a:\n  b: 1\n\u{3000}c: 2\n  d: 3", "only ASCII spaces", (3, 1)),
        ("a: - b", "a list item cannot start here", (1, 4)),
        ("-\t- a", "a list item cannot start here", (1, 3)),
        ("? a\n:\t- b", "a list item cannot start here", (2, 3)),
        ("? a\n:\tb: c", "`: ` is inside a value", (2, 4)),
        ("a: @b", "`@` cannot start a key or value", (1, 4)),
        ("a: 'it's'", "text follows the end of a value", (1, 8)),
        ("a: 'b'# c", "a comment needs a space", (1, 7)),
        ("a: \"b\nc: d", "a quote is never closed", (1, 4)),
        ("a: \"\\d+\"", "an unknown escape", (1, 5)),
        ("a: \"C:\\users\"", "4 hexadecimal digits", (1, 7)),
        ("a: \"\\ud83d\"", "half a surrogate pair", (1, 5)),
        ("a: [b,\n  c", "a `[` is never closed", (1, 4)),
        ("a: [b\nc: d", "the bracket from line 1 needs `,` or `]`", (2, 2)),
        ("a: [b,,c]", "a comma has no entry", (1, 7)),
        ("a: > b", "starts on the next line", (1, 6)),
        ("a: |4\n  b", "indented less than its header", (2, 3)),
        ("a: 1\nb: \u{1b}", "the control character \\u{1b}", (2, 4)),
        ("a: 1\n\u{feff}b: 2", "a byte order mark", (2, 1)),
        ("%YAML 2.0\n---", "not for YAML 1", (1, 1)),
    ];
    for (yaml, cause, (line, column)) in cases {
        let error = read(yaml).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert_eq!(error.position(), Some((line, Some(column))), "{error}");
    }
}

/// Enough text that mappings seldom compete for a slot in the cache.
fn padded(yaml: &str) -> String {
    format!("#{}\n{yaml}", " ".repeat(1 << 20))
}

#[test]
fn a_repeated_mapping_is_shared() {
    let value = read(&padded("a:\n  x: 1\nb:\n  x: 1\nc:")).unwrap().value;
    let members = |key| value.get(key).and_then(Json::as_object).unwrap().as_slice();
    assert!(std::ptr::eq(members("a"), members("b")));
}

#[test]
fn a_mapping_that_only_starts_like_an_earlier_one_is_read_anew() {
    // Longer than what a mapping is looked up by.
    let start = "  p: 1\n  q: 1\n  r: 1\n  s: 1\n  x: |+\n   y\n";
    for rest in ["  z: 1\n", "   z\n", "\n", "# c\n  z: 1\n", "\t\n  z: 1\n", "   # z\n"] {
        let second = format!("b:\n{start}{rest}c:");
        let both = read(&padded(&format!("a:\n{start}{second}"))).unwrap().value;
        assert_eq!(both.get("b"), read(&second).unwrap().value.get("b"), "{rest:?}");
    }
}

#[test]
#[rustfmt::skip]
fn sharing_hides_no_anchor_no_repeated_key_and_no_depth() {
    check(&[
        (&padded("- &v 1\n- x: *v\n- &v 2\n- x: *v\n- 0"), r#"[1,{"x":1},2,{"x":2},0]"#),
        (&padded("- x: &v 1\n- &v 2\n- x: &v 1\n- *v"), r#"[{"x":1},2,{"x":1},1]"#),
        (&padded("-\n  x: 1\n- &m\n  x: 1\n- *m"), r#"[{"x":1},{"x":1},{"x":1}]"#),
    ]);
    let repeats = read(&padded("- b: 1\n  b: 2\n- b: 1\n  b: 2\n- 0")).unwrap();
    assert_eq!(repeats.repeated, ["/0/b", "/1/b"]);

    let mapping = format!("{}a: [[]]\n", " ".repeat(2 * MAX_DEPTH));
    let nested = |levels| padded(&format!("-\n{mapping}{}\n{mapping}- 0", "- ".repeat(levels)));
    assert!(read(&nested(MAX_DEPTH - 3)).is_ok());
    assert!(read(&nested(MAX_DEPTH - 2)).is_err());
}

#[test]
fn a_summary_covers_what_is_shared_or_aliased() {
    let yaml = "a: &a\n  x:\n    $ref: b\nb:\n  y:\n    $ref: b\nc:\n  z: *a\nd:\n  e: [[]]";
    let value = read(&padded(yaml)).unwrap().value;
    let summary = |key| value.get(key).and_then(Json::as_object).unwrap().summary();
    assert_eq!(["a", "b", "c", "d"].map(|key| summary(key).may_refer), [true, true, true, false]);
    assert_eq!(["a", "b", "d"].map(|key| summary(key).levels), [2, 2, 3]);
    assert!(summary("c").levels >= 3);
}

#[test]
fn pointers_lead_to_where_the_text_must_be_repaired() {
    let yaml = "---\n---\nbase: &base\n  &name one: [x, &list [y]]\n  two: 2\nuse:\n  <<: [{three: 3}, *base]\n  \
        two: own\n  '<<': quoted\nitems:\n- first\n- k: *list\n  *name : aliased\nold: {gone: 1}\nold: new";
    let cases = [
        ("", "base: &"),
        ("/base/one/0", "x,"),
        ("/use/one", "one:"),
        ("/use/two", "two: own"),
        ("/use/three", "three"),
        ("/use/<<", "'<<'"),
        ("/items/1", "k:"),
        ("/items/1/k/0", "y]"),
        ("/items/1/one", "*name"),
        ("/items/0/missing", "first"),
        ("/old/gone", "old: new"),
    ];
    let expected = cases.map(|(_, text)| yaml.find(text).unwrap());
    assert_eq!(offsets(yaml, cases.iter().map(|case| case.0)), expected);
    for ((pointer, _), offset) in cases.into_iter().zip(expected) {
        assert_eq!(offsets(yaml, [pointer].into_iter()), [offset], "{pointer}");
    }
}

#[test]
fn a_repeated_key_does_not_move_what_is_merged_in() {
    let parsed = super::read("a: 1\na: 2\n<<: {b: 3}\nc: 4").unwrap();
    assert_eq!(parsed.value.to_string(), r#"{"a":2,"b":3,"c":4}"#);
}
