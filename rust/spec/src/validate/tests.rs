use super::*;
use crate::files::{NoFiles, ReadError};

/// Each problem as `code pointer`, after a `?` for a warning and before any `> suggestion`.
fn outline(problems: &[Problem]) -> Vec<String> {
    let line = |problem: &Problem| {
        let mark = if problem.severity == Severity::Warning { "?" } else { "" };
        let meant = problem.suggestion.as_ref().map(|it| format!(" > {it}")).unwrap_or_default();
        format!("{mark}{} {}{meant}", Fault::NAMES[problem.code as usize], problem.pointer)
    };
    problems.iter().map(line).collect()
}

fn check(head: &str, cases: &[(&str, &[&str])]) {
    for (body, expected) in cases {
        let paths = if body.contains("paths:") { "" } else { "paths: {}" };
        let text = format!("{head}\ninfo: {{title: t, version: '1'}}\n{body}\n{paths}");
        let text = text.replace("OK", "responses: {200: {description: d}}");
        assert_eq!(outline(&validate(text.as_bytes(), &NoFiles).unwrap()), *expected, "{body}");
    }
}

#[test]
#[rustfmt::skip]
fn fields_follow_their_version() {
    check("openapi: 3.0.3", &[
        ("severs: []", &["unknown-field /severs > servers"]),
        ("webhooks: {}", &["unknown-field /webhooks"]),
        ("paths: {pets: {get: {}}}", &["invalid-name /paths/pets > /pets", "missing-field /paths/pets/get"]),
        ("paths: {/a: {get: {responses: {2xx: {description: d}}}}}", &["invalid-name /paths/~1a/get/responses/2xx > 2XX"]),
        ("components: {schemas: {A: {type: strnig, minLength: -1}}}", &["invalid-value /components/schemas/A/type > string", "invalid-value /components/schemas/A/minLength"]),
        ("components: {schemas: {A: {type: array, default: 1}}}", &["?missing-field /components/schemas/A", "?invalid-default /components/schemas/A/default"]),
        ("components: {schemas: {A: {required: [a, a], example: {type: 1}}}}", &["duplicate-item /components/schemas/A/required/1"]),
        ("components: {schemas: {A B: true}}", &["wrong-type /components/schemas/A B", "?invalid-name /components/schemas/A B"]),
        ("components: {parameters: {p: {name: p, in: qeury, style: form, schema: {}}}}", &["invalid-value /components/parameters/p/in > query"]),
        ("components: {securitySchemes: {s: {type: http, scheme: basic, bearerFormat: a}}}", &["misplaced-field /components/securitySchemes/s/bearerFormat"]),
        ("tags: []\ntags: []", &["?duplicate-key /tags"]),
    ]);
    check("openapi: 3.1", &[
        ("", &["?unquoted-version /openapi > 3.1.0"]),
    ]);
    check("openapi: 3.1.1", &[
        ("components: {schemas: {A: {nullable: true, requierd: [], mine: 1}}}", &["?ignored-field /components/schemas/A/nullable", "?ignored-field /components/schemas/A/requierd > required"]),
        ("components: {schemas: {A: {items: [{}]}}}", &["wrong-type /components/schemas/A/items"]),
        ("components: {schemas: {A: {$schema: 'http://json-schema.org/draft-07/schema#', items: [{}]}}}", &[]),
    ]);
    check("swagger: '2.0'", &[
        ("host: https://example.com/v1", &["invalid-value /host > example.com"]),
        ("responses: {r: {description: d, schema: {type: file}}}", &[]),
        ("parameters: {p: {name: p, in: query, type: file}}", &["invalid-value /parameters/p/type"]),
        ("parameters: {p: {name: p, in: body, type: string}}", &["missing-field /parameters/p", "misplaced-field /parameters/p/type"]),
    ]);
}

#[test]
#[rustfmt::skip]
fn references_lead_to_the_right_kind() {
    check("openapi: 3.0.3", &[
        ("components: {schemas: {Pet: {}, B: {$ref: '#/components/schema/Pte'}}}", &["dangling-ref /components/schemas/B/$ref > #/components/schemas/Pet"]),
        ("components: {schemas: {Pet: {}, B: {$ref: '#/definitions/Pet'}}}", &["dangling-ref /components/schemas/B/$ref > #/components/schemas/Pet"]),
        ("components: {schemas: {A: {$ref: '#/components/schemas/A'}}}", &["ref-cycle /components/schemas/A/$ref"]),
        ("components: {schemas: {A: {items: {$ref: '#/components/schemas/A', minimum: 1}}}}", &["?ignored-field /components/schemas/A/items/minimum"]),
        ("components: {schemas: {A: {}}, headers: {h: {$ref: '#/components/schemas/A'}}}", &["wrong-ref-target /components/headers/h/$ref"]),
        ("components: {schemas: {A: {$ref: '#/x-a'}}}\nx-a: {type: 1}", &["wrong-type /x-a/type"]),
        ("components: {schemas: {A: {$ref: 'https://example.com/a'}}}", &["?unchecked-ref /components/schemas/A/$ref"]),
        ("components: {schemas: {A: {properties: {$ref: {}}, example: {$ref: gone}}}}", &[]),
        ("externalDocs: {$ref: '#/x-a'}\nx-a: {url: u}", &["misplaced-ref /externalDocs/$ref"]),
    ]);
    check("openapi: 3.1.0", &[
        ("components: {schemas: {A: {$anchor: a}, B: {$ref: '#a'}, C: {$ref: '#c'}}}", &["dangling-ref /components/schemas/C/$ref"]),
        ("components: {schemas: {A: {$id: 'https://example.com/a', $defs: {d: {}}, not: {$ref: '#/$defs/d'}}, B: {$ref: 'https://example.com/a'}}}", &[]),
        ("components: {schemas: {A: {$defs: {d: {}}, not: {$ref: '#/$defs/d'}}}}", &["dangling-ref /components/schemas/A/not/$ref"]),
    ]);
}

#[test]
#[rustfmt::skip]
fn names_are_declared_once_and_before_use() {
    check("openapi: 3.2.0", &[
        ("paths: {/a: {get: {operationId: a}, query: {operationId: a}}}", &["duplicate-operation-id /paths/~1a/query/operationId"]),
        ("paths: {'/{id}': {get: {parameters: [{name: ID, in: path, required: true, schema: {}}]}}}", &["?undeclared-path-parameter /paths/~1{id}/get", "?unused-path-parameter /paths/~1{id}/get/parameters/0 > id"]),
        ("paths: {'/{id}': {get: {}, parameters: [$ref: '#/x-p']}}\nx-p: {name: id, in: path, required: true, schema: {}}", &[]),
        ("paths: {'/{id}': {get: {parameters: [$ref: '#/gone']}}}", &["dangling-ref /paths/~1{id}/get/parameters/0/$ref"]),
        ("paths: {'/{a}': {}, '/{b}': {}}", &["?duplicate-path /paths/~1{b}"]),
        ("paths: {/a: {parameters: [&p {name: p, in: query, schema: {}}, *p], get: {parameters: [*p]}}}", &["duplicate-parameter /paths/~1a/parameters/1"]),
        ("security: [{oauht: []}, {oauth: [raed]}]\ncomponents: {securitySchemes: {oauth: {type: oauth2, flows: {password: {tokenUrl: u, scopes: {read: r}}}}}}", &["?unknown-security-scheme /security/0/oauht > oauth", "?unknown-scope /security/1/oauth/0 > read"]),
        ("components: {links: {l: {operationId: gone}, m: {operationRef: '#/gone'}}}", &["?unknown-operation /components/links/l/operationId", "?unknown-operation /components/links/m/operationRef"]),
        ("components: {schemas: {Cat: {discriminator: {mapping: {a: Cat, b: Cta}}}}}", &["?unknown-schema /components/schemas/Cat/discriminator/mapping/b > Cat"]),
        ("tags: [{name: a, parent: zoo}, {name: a}]", &["?unknown-tag /tags/0/parent", "?duplicate-tag /tags/1/name"]),
        ("servers: [{url: 'https://{host}'}]", &["?unknown-variable /servers/0/url"]),
    ]);
    check("swagger: '2.0'", &[
        ("paths: {/a: {parameters: [{name: b, in: body, schema: {}}], put: {OK, parameters: [{name: f, in: formData, type: file}]}}}", &["conflicting-parameters /paths/~1a/put/parameters/0"]),
        ("paths: {/a: {parameters: [{name: b, in: body, schema: {}}], put: {OK, parameters: [{name: b, in: body, schema: {}}]}}}", &[]),
    ]);
}

struct Folder(&'static [(&'static str, &'static str)]);

impl Files for Folder {
    fn address(&self) -> &str {
        self.0[0].0
    }

    fn read(&self, address: &str) -> Result<Vec<u8>, ReadError> {
        let found = self.0.iter().find(|(name, _)| *name == address);
        found
            .map(|(_, text)| text.as_bytes().to_vec())
            .ok_or(ReadError::Failed("no such file".into()))
    }
}

#[test]
fn positions_are_found_across_files_and_through_aliases() {
    let root = "openapi: 3.0.3\r\nx-base: &base\r\n  titel: é\r\n\
        info: {<<: [*base], title: é, version: '1', é: 1}\r\npaths:\r\n  /a:\r\n    get:\r\n\
        \x20     $ref: parts/get.json\r\n";
    let get = "{\"responses\": {\n \"200\": {\"$ref\": \"../cut.yaml\"}, \"201\": {\"$ref\": \"gone.yaml\"}},\n\
        \"tags\": [\"é\", 1], \"x\": {\"$ref\": \"../api.yaml#/info\"}}";
    let files = vec![("api.yaml", root), ("parts/get.json", get), ("cut.yaml", "a: 1\nb: 'c")];
    let problems = validate(root.as_bytes(), &Folder(files.leak())).unwrap();
    let places: Vec<_> = problems
        .iter()
        .map(|it| (it.code, it.file.as_deref(), it.line.zip(it.column).unwrap()))
        .collect();
    let part = Some("parts/get.json");
    assert_eq!(
        places,
        [
            (Fault::UnknownField, None, (3, 3)),
            (Fault::UnknownField, None, (4, 45)),
            (Fault::MisplacedRef, None, (8, 7)),
            (Fault::DanglingRef, part, (2, 42)),
            (Fault::WrongType, part, (3, 15)),
            (Fault::UnknownField, part, (3, 19)),
            (Fault::Unparsable, Some("cut.yaml"), (2, 4)),
        ]
    );
    assert_eq!(problems[0].excerpt, Some(("  ".into(), "titel: é".into())));
}

#[test]
fn the_docs_list_every_code() {
    let docs = include_str!("../../../../docs/validating.md");
    for name in Fault::NAMES {
        assert!(docs.contains(&format!("| `{name}` |")), "{name}");
    }
}
