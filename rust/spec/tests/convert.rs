//! Whole documents: thread counts, limits and refusals.

use toolvane_spec::{Code, Document, Error, Options, convert};

fn numbered(count: usize, member: impl Fn(usize) -> String) -> String {
    (1..count).map(member).collect::<Vec<_>>().join(",")
}

fn emend(paths: &str, schemas: &str) -> Result<Document, Error> {
    let source = format!(
        "{{'openapi':'3.0.0','paths':{{{paths}}},
          'components':{{'schemas':{{'S0':{{'type':'object'}},{schemas}}}}}}}"
    );
    let source = source.replace('\'', "\"").replace('@', "#/components/schemas/S");
    convert(source.as_bytes(), Options::default())
}

fn extend(base: usize) -> String {
    format!("{{'allOf':[{{'$ref':'@{base}'}},{{'minProperties':{base}}}]}}")
}

#[test]
fn the_result_does_not_depend_on_the_thread_count() {
    let paths = numbered(600, |n| {
        let schema = format!("{{'anyOf':[{},{{'$ref':'@{n}/allOf/1'}}]}}", extend(n));
        format!("'/{n}':{{'parameters':[{{'schema':{schema}}}],'get':{{}}}}")
    });
    let schemas = numbered(600, |n| format!("'S{n}':{}", extend(n * 7 % 640)));
    let [one, four] = [1, 4].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        format!("{:?}", pool.install(|| emend(&paths, &schemas)).unwrap())
    });
    assert!(one.contains("AllOfKept") && one.contains("DanglingRef"));
    assert!(one == four);
}

#[test]
fn a_long_line_of_inheritance_is_merged() {
    let schemas = numbered(20_000, |n| format!("'S{n}':{}", extend(n - 1)));
    let Document { root, notes } = emend("", &schemas).unwrap();
    let last = root.object("components").unwrap().object("schemas").unwrap().get("S19999");
    assert_eq!(last.unwrap().to_string(), r#"{"type":"object","minProperties":19998}"#);
    assert_eq!(notes, []);
}

#[test]
fn schemas_that_double_stop_being_inlined() {
    let double = |n| format!("'S{n}':{{'properties':{{'a':{0},'b':{0}}}}}", extend(n - 1));
    let Document { root, notes } = emend("", &numbered(60, double)).unwrap();
    assert!(notes.iter().any(|note| note.code == Code::AllOfKept));
    assert!(format!("{root:?}").len() < 30 << 20);
}

#[test]
fn references_that_double_are_refused() {
    let paths = numbered(60, |n| {
        let previous = format!("{{'$ref':'#/paths/~1{}'}}", n - 1);
        format!("'/{n}':{{'get':{{'callbacks':{{'c':{{'a':{previous},'b':{previous}}}}}}}}}")
    });
    assert_eq!(emend(&paths, "'S1':{}").unwrap_err(), Error::TooLarge { megabytes: 512 });
}

#[test]
fn a_schema_for_the_rest_that_multiplies_is_refused() {
    let names = numbered(9, |n| format!("'{n}':true"));
    let nest = |inner, _| {
        format!("{{'allOf':[{{'additionalProperties':{inner}}},{{'properties':{{{names}}}}}]}}")
    };
    let schema = (0..40).fold("{'type':'null'}".to_owned(), nest);
    assert_eq!(
        emend("", &format!("'S1':{schema}")).unwrap_err(),
        Error::TooLarge { megabytes: 512 }
    );
}

#[test]
fn what_could_not_be_read_again_is_refused() {
    let chain = numbered(9000, |n| {
        format!("'/{n}':{{'get':{{'callbacks':{{'c':{{'a':{{'$ref':'#/paths/~1{}'}}}}}}}}}}", n - 1)
    });
    assert_eq!(emend(&chain, "'S1':{}").unwrap_err(), Error::TooDeep);
    let nullable = "{'type':'array','nullable':true,'items':".repeat(100) + "{}" + &"}".repeat(100);
    assert_eq!(emend("", &format!("'S1':{nullable}")).unwrap_err(), Error::TooDeep);
}

#[test]
fn the_manual_lists_every_note_code() {
    let manual = include_str!("../../../docs/converting.md");
    for code in Code::ALL {
        let kind = if code.is_repair() { "repair" } else { "remark" };
        assert!(manual.contains(&format!("| `{code}` | {kind} |")), "{code}");
    }
}
