//! Runs the passes' test tables through the whole of `convert`.

use crate::json::parse;
use crate::{Code, Options, convert, pointer};

/// A source, what it becomes and the codes of its notes. `'` stands for `"`, and `@` for the
/// prefix of a schema reference.
pub(crate) type Case<'a> = (&'a str, &'a str, &'a [Code]);

/// Puts each source in place of `HERE` in `frame`, and compares what ends up at `at`.
pub(crate) fn check(frame: &str, at: &str, options: Options, cases: &[Case]) {
    let spell = |text: &str| text.replace('\'', "\"").replace('@', crate::SCHEMA_PREFIX);
    for &(source, expected, codes) in cases {
        let first = convert(spell(&frame.replace("HERE", source)).as_bytes(), options).unwrap();
        let document = crate::json::Json::from(first.root);
        let expected = parse(spell(expected).as_bytes()).unwrap().to_string();
        assert_eq!(pointer::get(&document, at).unwrap().to_string(), expected, "{source}");
        assert_eq!(Vec::from_iter(first.notes.iter().map(|note| note.code)), codes, "{source}");

        let second = convert(&document.to_bytes(), options).unwrap();
        assert_eq!(format!("{:?}", second.root), document.to_string(), "rerun of {source}");
        assert!(second.notes.iter().all(|note| !note.code.is_repair()), "rerun of {source}");
    }
}

/// Checks each source as the component `It`, beside a few others that it may refer to.
pub(super) fn schemas(version: &str, cases: &[Case]) {
    let frame = "{'openapi':'VERSION','components':{'schemas':{'It':HERE,
        'Word':{'type':'string'},
        'Loose':{'required':['a']},
        'Pet':{'type':'object','properties':{'id':{'type':'integer'}}},
        'MaybePet':{'oneOf':[{'$ref':'@Pet'},{'type':'null'}]}}}}";
    check(&frame.replace("VERSION", version), "/components/schemas/It", Options::default(), cases);
}

/// Checks each source as the whole of `components.schemas`.
pub(super) fn components(cases: &[Case]) {
    let frame = "{'openapi':'3.1.0','components':{'schemas':HERE}}";
    check(frame, "/components/schemas", Options::default(), cases);
}
