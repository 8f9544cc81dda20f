//! Specs that are spread over files.

use toolvane_spec::files::{Files, ReadError};
use toolvane_spec::json::Json;
use toolvane_spec::{Code, Document, Error, Options, convert, convert_with_files, pointer};

/// The first file is the spec.
struct Folder<'a>(&'a [(&'a str, &'a str)]);

impl Files for Folder<'_> {
    fn address(&self) -> &str {
        self.0[0].0
    }

    fn read(&self, address: &str) -> Result<Vec<u8>, ReadError> {
        let found = self.0.iter().find(|(name, _)| *name == address);
        found
            .map(|(_, content)| content.as_bytes().to_vec())
            .ok_or(ReadError::Failed("gone".into()))
    }
}

fn bundle(files: &[(&str, &str)]) -> Result<Document, Error> {
    let document = convert_with_files(files[0].1.as_bytes(), &Folder(files), Options::default())?;
    let again = convert(&Json::from(document.root.clone()).to_bytes(), Options::default());
    assert_eq!(again.unwrap().root, document.root);
    Ok(document)
}

fn at(document: &Document, place: &str) -> String {
    let text = pointer::get(&document.root.clone().into(), place).unwrap().to_string();
    text.replace('"', "'").replace("#/components/schemas/", "@")
}

#[test]
fn schemas_keep_their_names_and_stay_apart() {
    let document = bundle(&[
        ("api.yaml", "{openapi: 3.0.0, components: {schemas: {$ref: m/index.yaml}}}"),
        ("m/index.yaml", "{Pet: {$ref: animal.yaml}, Word: {type: string}}"),
        (
            "m/animal.yaml",
            "{oneOf: [$ref: '#', $ref: a.yaml#/Id, $ref: ../b.yaml#/Id, $ref: index.yaml#/Word],
            discriminator: {mapping: {a: a.yaml#/Id, w: Word}}}",
        ),
        ("m/a.yaml", "Id: {$ref: '../api.yaml#/components/schemas/Word'}"),
        ("b.yaml", "{Id: {$ref: '#n'}, N: {$anchor: n}}"),
    ])
    .unwrap();
    let expected = "{'Pet':{'oneOf':[{'$ref':'@Pet'},{'$ref':'@Id'},{'$ref':'@b_Id'},{'$ref':'@Word'}],\
        'discriminator':{'mapping':{'a':'@Id','w':'Word'}}},'Word':{'type':'string'},\
        'Id':{'$ref':'@Word'},'b_Id':{'$ref':'@N'},'N':{}}";
    assert_eq!((at(&document, "/components/schemas"), document.notes), (expected.into(), vec![]));
}

#[test]
fn anything_else_is_inlined_but_literals_are_left() {
    let document = bundle(&[
        (
            "api.yaml",
            "{swagger: 2.0, info: {$ref: a.yaml#/info}, paths: {/a: {get: {$ref: a.yaml#/get}}}}",
        ),
        (
            "a.yaml",
            "{info: {title: {$ref: '#/t'}}, t: T, p: {in: query, default: {$ref: '#/t'}},
            get: {parameters: [$ref: '#/p'], x-a: [$ref: '#/t', $ref: no.yaml]}}",
        ),
    ])
    .unwrap();
    let expected = "{'openapi':'3.1.0','info':{'title':'T'},'paths':{'/a':{'get':{'parameters':\
        [{'in':'query','schema':{'default':{'$ref':'#/t'}}}],'x-a':['T',{'$ref':'no.yaml'}]}}}}";
    assert_eq!((at(&document, ""), document.notes), (expected.into(), vec![]));
}

#[test]
fn notes_name_the_file_and_the_cause() {
    let document = bundle(&[
        ("api.yaml", "{openapi: 3.1.0, paths: {/a: {$ref: p/a.yaml}}}"),
        ("p/a.yaml", "get: {parameters: [$ref: no.yaml, schema: {$ref: bad.yaml}], k: 1, k: 2}"),
        ("p/bad.yaml", "<html>"),
    ])
    .unwrap();
    let found =
        document.notes.iter().map(|it| (it.code, it.file.as_deref().unwrap(), &*it.pointer));
    let expected = [
        (Code::RepeatedKey, "p/a.yaml", "/get/k"),
        (Code::DanglingRef, "p/a.yaml", "/get/parameters/0"),
        (Code::DanglingRef, "p/a.yaml", "/get/parameters/1/schema"),
    ];
    assert_eq!(Vec::from_iter(found), expected);
    assert!(
        document.notes[2]
            .message
            .ends_with("bad.yaml (not an API description: this is an HTML or XML page)")
    );
    assert_eq!(at(&document, "/paths/~1a/get/x-toolvane-unresolved"), "['no.yaml']");
}

#[test]
fn cycles_are_cut_and_bombs_refused() {
    let spec = (
        "api.yaml",
        "{openapi: 3.1.0, components: {schemas: {A: {properties: {$ref: a.yaml#/0}}}}}",
    );
    let document = bundle(&[spec, ("a.yaml", "- b: {properties: {$ref: '#/0'}}")]).unwrap();
    assert_eq!(document.notes[0].code, Code::RefCycle);

    let long = "x".repeat(5000);
    let level =
        |n| format!("- {{a: &a {{title: {long}, properties: {{$ref: '#/{n}'}}}}, b: *a}}\n");
    let bomb = String::from_iter((1..60).map(level));
    assert_eq!(bundle(&[spec, ("a.yaml", &bomb)]).unwrap_err(), Error::TooLarge { megabytes: 64 });
}
