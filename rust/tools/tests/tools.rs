//! From emended documents to entries, schemas and definitions.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use toolvane_spec::json::{Json, Object, parse};
use toolvane_tools::{Api, Dialect, Error, Field, Schemas, Tool};

fn api(document: Value) -> Api {
    let root = parse(document.to_string().as_bytes()).unwrap();
    Api::from_document(root.as_object().unwrap().clone())
}

/// The API whose only operation is `POST /pets`.
fn post(operation: Value, schemas: Value) -> Api {
    api(json!({"paths": {"/pets": {"post": operation}}, "components": {"schemas": schemas}}))
}

fn tool(api: &Api, at: usize) -> Tool {
    Tool::new("zoo", api.entries[at].clone(), api.context.clone(), Arc::new(api.schemas.clone()))
}

fn value(object: Object) -> Value {
    serde_json::from_slice(&Json::from(object).to_bytes()).unwrap()
}

fn input(api: &Api) -> Value {
    value(tool(api, 0).input_schema().unwrap())
}

fn define(api: &Api, dialect: &str) -> Value {
    value(tool(api, 0).definition(Dialect::new(dialect, false).unwrap(), usize::MAX).unwrap())
}

fn named(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

fn content(schema: Value) -> Value {
    json!({"content": {"application/json": {"schema": schema}}})
}

#[test]
fn a_broken_operation_is_skipped_alone() {
    let api = api(json!({"paths": {
        "/a": {"get": {}, "put": "soon", "post": {"parameters": [{"in": "query"}]}},
        "/b": {"get": {"parameters": [{"name": "q", "in": "matrix"}]}},
        "/c": {"get": {"x-toolvane-unresolved": ["#/gone"]}},
        "/d": 7,
        "/e": {"x-oai-additionalOperations": {"QUERY": {}, "PURGE": []}},
        "x-note": "no path",
    }}));
    let names: Vec<_> = api.entries.iter().map(|entry| &entry.card.name).collect();
    assert_eq!(names, ["get_a", "query_e"]);
    assert!(api.entries[1].card.read_only);
    let mut skipped: Vec<_> =
        api.skipped.iter().map(|skip| format!("{}: {}", skip.pointer, skip.reason)).collect();
    skipped.sort();
    assert_eq!(
        skipped,
        [
            "/paths/~1a/post: a parameter has no name",
            "/paths/~1a/put: the operation should be an object, not string",
            r#"/paths/~1b/get: parameter "q" is in "matrix", where it cannot be sent"#,
            r##"/paths/~1c/get: a parameter or the body refers to "#/gone", which cannot be found"##,
            "/paths/~1d: the path item should be an object, not number",
            "/paths/~1e/x-oai-additionalOperations/PURGE: the operation should be an object, not array",
        ]
    );
}

#[test]
fn every_path_variable_becomes_a_required_argument() {
    let api = api(json!({"paths": {"/{a}/{+b}/{c+}/{d}/{d}?q={q}#{e}": {"get": {"parameters": [
        {"name": "a"}, {"name": "b", "in": "Path"}, {"name": "c+", "in": "path"},
        {"name": "d", "in": "query"}, {"name": "q", "in": "query"},
    ]}}}}));
    let schema = input(&api);
    assert_eq!(schema["properties"]["path"]["required"], json!(["a", "b", "c+", "d"]));
    assert_eq!(schema["properties"]["query"]["properties"], json!({"d": {}, "q": {}}));
    assert_eq!(schema["required"], json!(["path"]));
}

#[test]
fn habits_of_swagger_2_keep_their_meaning() {
    let body = json!({"name": "pet", "in": "body", "required": true, "schema": named("Pet")});
    let ids = json!({"name": "ids", "in": "query", "type": "array", "items": {"type": "integer"}});
    let schema = input(&post(json!({"parameters": [body, ids]}), json!({"Pet": {"const": 1}})));
    assert_eq!(schema["properties"]["body"], json!({"const": 1}));
    assert_eq!(schema["required"], json!(["body"]));
    let ids = json!({"ids": {"type": "array", "items": {"type": "integer"}}});
    assert_eq!(schema["properties"]["query"]["properties"], ids);

    let photo = json!({"name": "photo", "in": "formData", "type": "file", "required": true});
    let record = value(post(json!({"parameters": [photo]}), json!({})).entries.remove(0).record);
    let form = json!({
        "type": "object", "required": ["photo"],
        "properties": {"photo": {"type": "string", "format": "binary"}},
    });
    assert_eq!(record["requestBody"]["content"], json!({"multipart/form-data": {"schema": form}}));
    assert_eq!(post(json!({"parameters": [photo, body]}), json!({})).skipped.len(), 1);
}

#[test]
fn a_record_keeps_what_shapes_a_request() {
    let parameter = json!({
        "name": "key", "in": "path", "required": true, "style": "label", "explode": true,
        "allowReserved": true, "x-ms-skip-url-encoding": true, "x-multi-segment": true,
    });
    let form = json!({"schema": named("Form"), "encoding": {"tags": {"style": "deepObject"}}});
    let body = json!({"content": {"multipart/form-data": form, "text/csv": {}}});
    let api = api(json!({
        "paths": {"/{key}": {"servers": [{"url": "/v2"}], "put": {
            "operationId": "store", "parameters": [parameter], "requestBody": body, "security": [],
            "x-codeSamples": ["curl"], "callbacks": {},
            "responses": {"200": content(named("Base")), "404": content(named("Problem"))},
        }}},
        "components": {"schemas": {
            "Base": {"discriminator": {"mapping": {"sub": "#/components/schemas/Sub"}}},
            "Form": {"example": named("Unused")}, "Problem": {}, "Sub": {}, "Unused": {},
        }},
    }));
    let expected = json!({
        "parameters": [parameter], "requestBody": body, "security": [], "servers": [{"url": "/v2"}],
        "responses": {"200": content(named("Base"))},
    });
    assert_eq!(value(api.entries[0].record.clone()), expected);
    assert_eq!(api.schemas.keys().collect::<Vec<_>>(), ["Base", "Form", "Sub"]);
}

#[test]
fn only_what_security_or_the_transport_sets_is_left_out() {
    let parameters = json!([
        {"name": "x-key", "in": "header"}, {"name": "X-Key", "in": "query"},
        {"name": "Content-Type", "in": "header"}, {"name": "accept", "in": "query"},
    ]);
    let api = api(json!({
        "security": [{"key": []}],
        "paths": {"/": {
            "get": {"parameters": parameters}, "put": {"parameters": parameters, "security": []},
        }},
        "components": {"securitySchemes": {"key": {"type": "apiKey", "in": "header", "name": "X-Key"}}},
    }));
    let omitted = |at| -> Vec<_> {
        let all = tool(&api, at).omitted().into_iter();
        all.map(|left| format!("{}.{} {}", left.group, left.name, left.reason)).collect()
    };
    let by_transport = "header.Content-Type set by the transport";
    assert_eq!(omitted(0), [r#"header.x-key set by the security scheme "key""#, by_transport]);
    assert_eq!(omitted(1), [by_transport]);
    let query = json!({
        "type": "object", "properties": {"X-Key": {}, "accept": {}}, "additionalProperties": false,
    });
    assert_eq!(input(&api)["properties"], json!({"query": query}));
}

#[test]
fn a_parameter_lends_its_remarks_to_its_schema() {
    let parameter = json!({
        "name": "size", "in": "query", "description": "Of the cage.", "deprecated": true,
        "example": "big", "content": {"application/json": {"schema": named("Size")}},
    });
    let size = json!({"type": "string", "description": "A size.", "x-ms-enum": {}, "xml": {}});
    let api = post(json!({"parameters": [parameter]}), json!({"Size": size}));
    let expected = json!({
        "type": "string", "description": "Of the cage.\n\nA size.", "deprecated": true,
        "examples": ["big"],
    });
    assert_eq!(input(&api)["properties"]["query"]["properties"]["size"], expected);
}

fn kennel() -> Api {
    let pet = json!({"type": "object", "required": ["id", "pin"], "properties": {
        "id": named("Id"),
        "born": {"oneOf": [named("Id"), {"type": "null"}]},
        "owner": {"readOnly": true, "$ref": "#/components/schemas/Owner"},
        "pin": {"writeOnly": true, "description": "Opens the door.", "enum": ["left", 2]},
        "toy": named("a/b «c»"),
    }});
    let operation = json!({
        "operationId": "pets.add", "description": "Adds a pet. Really.", "tags": ["zoo"],
        "parameters": [{"name": "dry", "in": "query"}],
        "requestBody": content(named("Pet")), "responses": {"201": content(named("Pet"))},
    });
    let toy = json!({"properties": {"spare": named("a/b «c»")}});
    post(operation, json!({"Pet": pet, "Id": {"readOnly": true}, "Owner": {}, "a/b «c»": toy}))
}

#[test]
fn each_direction_has_its_own_properties() {
    let api = kennel();
    let keys = |object: &Value| {
        let mut keys: Vec<_> = object.as_object().unwrap().keys().cloned().collect();
        keys.sort();
        keys
    };
    let request = input(&api);
    assert_eq!(keys(&request["properties"]["body"]["properties"]), ["pin", "toy"]);
    assert_eq!(request["properties"]["body"]["required"], json!(["pin"]));
    let spare = json!({"$ref": "#/$defs/a~1b%20%C2%ABc%C2%BB"});
    assert_eq!(request["$defs"], json!({"a/b «c»": {"properties": {"spare": spare}}}));

    let response = value(tool(&api, 0).output_schema().unwrap().unwrap());
    assert_eq!(keys(&response["properties"]), ["born", "id", "owner", "toy"]);
    assert_eq!(response["required"], json!(["id"]));
}

#[test]
fn a_read_only_property_is_not_required_by_a_neighbour() {
    let body = json!({"allOf": [named("Base"), {"required": ["id", "name"]}]});
    let base = json!({"properties": {"id": {"readOnly": true}}});
    let api = post(json!({"requestBody": content(body)}), json!({"Base": base}));
    assert_eq!(input(&api)["properties"]["body"]["allOf"][1], json!({"required": ["name"]}));
}

#[test]
fn only_reached_schemas_are_loaded_and_a_failure_is_reported() {
    struct Store(Object, Mutex<Vec<String>>);
    impl Schemas for Store {
        fn get(&self, name: &str) -> Result<Option<Json>, Error> {
            self.1.lock().unwrap().push(name.to_owned());
            match name {
                "Owner" => Err(Error::Storage("torn page".into())),
                _ => Schemas::get(&self.0, name),
            }
        }
    }
    let api = kennel();
    let store = Arc::new(Store(api.schemas, Mutex::default()));
    let tool = Tool::new("zoo", api.entries[0].clone(), api.context, store.clone());
    tool.input_schema().unwrap();
    assert_eq!(*store.1.lock().unwrap(), ["Pet", "Id", "a/b «c»"]);
    assert_eq!(tool.output_schema().unwrap_err().to_string(), "torn page");
}

#[test]
fn cycles_of_references_end() {
    let schemas = json!({"A": named("B"), "B": {"allOf": [named("A"), named("B"), named("A")]}});
    let body = json!({"properties": {"a": named("A"), "c": named("Missing")}});
    let api = post(json!({"requestBody": content(body)}), schemas);
    assert_eq!(input(&api)["$defs"]["A"], json!({"$ref": "#/$defs/B"}));
    assert_eq!(input(&api)["properties"]["body"]["properties"]["c"], json!({}));
    let mut fields = Vec::new();
    api.entries[0].visit_text(&api.schemas, |field, _| fields.push(field));
    assert_eq!(fields, [Field::Name, Field::Path, Field::Body, Field::Body]);
}

#[test]
fn an_xml_body_is_text() {
    let body = json!({"content": {"text/xml": {"schema": {"type": "object"}}}});
    let api = post(json!({"requestBody": body, "deprecated": true}), json!({}));
    let expected = json!({
        "type": "string", "contentMediaType": "text/xml", "contentSchema": {"type": "object"},
    });
    assert_eq!(input(&api)["properties"]["body"], expected);
    let description = "Deprecated.\n\nPOST /pets\n\nGive the body as XML text.";
    assert_eq!(tool(&api, 0).description(), description);
}

#[test]
fn search_sees_each_part_under_its_field() {
    let api = kennel();
    let mut seen = Vec::new();
    api.entries[0].visit_text(&api.schemas, |field, text| seen.push((field, text.to_owned())));
    let expected = [
        (Field::Summary, "Adds a pet."),
        (Field::Description, "Adds a pet. Really."),
        (Field::Name, "pets.add"),
        (Field::Path, "/pets"),
        (Field::Tags, "zoo"),
        (Field::Parameters, "dry"),
        (Field::Body, "pin"),
        (Field::Body, "Opens the door."),
        (Field::Body, "left"),
        (Field::Body, "spare"),
        (Field::Response, "owner"),
    ];
    for (field, text) in expected {
        assert!(seen.contains(&(field, text.to_owned())), "{text} is not in {seen:?}");
    }
    assert!(!seen.contains(&(Field::Body, "owner".to_owned())));
    assert!(!seen.contains(&(Field::Response, "spare".to_owned())));
}

#[test]
fn openai_gets_items_on_every_array_and_a_short_description() {
    let body = json!({"properties": {
        "any": {"type": "array", "default": {"type": "array"}},
        "pair": {"type": "array", "prefixItems": [{"type": "array"}, {}], "items": false},
    }});
    let operation = json!({"description": "word ".repeat(300), "requestBody": content(body)});
    let function = &define(&post(operation, json!({})), "chatgpt")["function"];
    let expected = json!({
        "any": {"type": "array", "default": {"type": "array"}, "items": {}},
        "pair": {
            "type": "array", "prefixItems": [{"type": "array", "items": {}}, {}], "items": {},
            "maxItems": 2,
        },
    });
    assert_eq!(function["parameters"]["properties"]["body"]["properties"], expected);
    assert_eq!(function["description"], format!("{}word…", "word ".repeat(203)));
    assert_eq!(function["strict"], false);
}

#[test]
fn mcp_gets_only_an_object_as_output() {
    assert_eq!(define(&kennel(), "mcp")["outputSchema"]["type"], "object");
    let responses = json!({"200": content(json!({"type": "array"})), "202": content(json!({}))});
    let api = post(json!({"responses": responses}), json!({}));
    assert_eq!(define(&api, "mcp").get("outputSchema"), None);
    assert_eq!(define(&api, "openapi-3.1")["output"], json!({"anyOf": [{"type": "array"}, {}]}));
}
