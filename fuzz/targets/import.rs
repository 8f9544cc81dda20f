//! A collection, a Discovery document or a tool list gives usable tools, or is refused in words.

#![no_main]

use std::sync::{Arc, LazyLock};

use toolvane_fuzz::splicing::Splicer;
use toolvane_ingest::{SourceFile, load};
use toolvane_spec::files::NoFiles;
use toolvane_spec::json::{self, Json};
use toolvane_spec::validate::{Severity, validate};
use toolvane_spec::{Code, Options, convert, import, read};
use toolvane_tools::{Dialect, Error, Schemas, Tool};

/// Nothing in its looks gives it away.
const SECRET: &str = "hunter2pw";

#[rustfmt::skip]
const TOKENS: &[&str] = &[
    "{{", "}}", "{", "}", "{+", "{id}", "{+name}", ":id", "{{baseUrl}}", "{{version}}", "{{host}}",
    "{{canary}}", "{{$guid}}", SECRET, "://", "@", ":", "=", "&", ",", "[]", "//", "/*", "*/", "<",
    ">", "'", "\n", "\u{200b}", "Bearer ", "token", "raw", "file", "formdata", "inherit", "implicit",
    "integer", "array", "any", "path", "QUERY", "function", "application/json", "Tree",
];

static SPLICER: LazyLock<Splicer> = LazyLock::new(|| {
    let examples = [
        include_str!("../seeds/import/discovery.json"),
        include_str!("../seeds/import/discovery-base-url.yaml"),
        include_str!("../seeds/import/mcp-config.json"),
        include_str!("../seeds/import/openai.json"),
        include_str!("../seeds/import/postman.json"),
        include_str!("../seeds/import/postman-2.0.yaml"),
        include_str!("../seeds/import/tools.json"),
    ];
    Splicer::new(&examples, TOKENS)
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    SPLICER.mutate(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(init: toolvane_fuzz::use_one_thread(), |source: &[u8]| {
    let made = check_tools(source);
    let Ok(parsed) = read::decode(source).and_then(|text| read::parse(&text)) else { return };
    if let Some(made) = made.filter(|_| import::is_importable(&parsed.value)) {
        check_document(source, &parsed.value, made);
        check_secrecy(parsed.value);
    }
});

/// How many operations became a tool or were reported as skipped, unless the file is refused.
fn check_tools(source: &[u8]) -> Option<usize> {
    let file =
        SourceFile { server: "api".into(), content: Some(source.into()), ..Default::default() };
    let loaded = load::load_file(&file, source.to_vec(), &file.ref_loader());
    let servers = loaded.inspect_err(|error| assert!(error.to_string().contains(' '))).ok()?;
    let (mut rng, mut made) = (toolvane_fuzz::choices(source), 0);
    for (id, api, _) in servers {
        made += api.entries.len() + api.skipped.len();
        let schemas: Arc<dyn Schemas> = Arc::new(api.schemas);
        let Some(entry) = rng.choice(api.entries) else { continue };
        let tool = Tool::new(&id, entry, api.context, schemas);
        let definition = tool.definition(Dialect::new("openai", rng.bool()).unwrap(), 16 << 10);
        assert!(matches!(definition, Ok(_) | Err(Error::Limit(_))), "{definition:?}");
    }
    Some(made)
}

/// What is imported is valid OpenAPI in the emended form, and no request is lost in silence.
fn check_document(source: &[u8], tree: &Json, made: usize) {
    validate(source, &NoFiles).unwrap();
    let document = convert(source, Options::default()).unwrap();
    let dropped = document.notes.iter().filter(|it| it.code == Code::RequestDropped).count();
    let given = match is_discovery(tree) {
        true => methods(tree),
        false => requests(tree.get("collection").unwrap_or(tree)),
    };
    assert!(made + dropped >= given, "a request is lost");

    let emended = Json::from(document.root).to_string();
    let problems = validate(emended.as_bytes(), &NoFiles).unwrap();
    if let Some(error) = problems.iter().find(|it| it.severity == Severity::Error) {
        panic!("{:?}: {} at {}", error.code, error.message, error.pointer);
    }
    let again = convert(emended.as_bytes(), Options::default()).unwrap();
    assert_eq!(Json::from(again.root).to_string(), emended);
}

fn is_discovery(tree: &Json) -> bool {
    let text = |key| tree.get(key).and_then(Json::as_str);
    text("kind").map_or(text("discoveryVersion").is_some(), |it| it == "discovery#restDescription")
}

fn requests(folder: &Json) -> usize {
    let items = folder.get("item").and_then(Json::as_array).unwrap_or_default();
    items.iter().map(|it| if it.get("item").is_some() { requests(it) } else { 1 }).sum()
}

fn methods(resource: &Json) -> usize {
    let members = |key| resource.get(key).and_then(Json::as_object).into_iter().flatten();
    members("methods").count() + members("resources").map(|it| methods(&it.1)).sum::<usize>()
}

/// Once a collection declares a value secret, it is not copied, wherever else it stands.
fn check_secrecy(mut tree: Json) -> Option<()> {
    tree.get("info").filter(|_| tree.get("item").is_some() && !is_discovery(&tree))?;
    let variables = tree.as_object_mut()?.get_mut("variable")?.as_array_mut()?;
    let secret = format!(r#"{{"key": "canary", "value": "{SECRET}", "type": "secret"}}"#);
    variables.insert(0, json::parse(secret.as_bytes()).unwrap());
    let document = Json::from(convert(&tree.to_bytes(), Options::default()).ok()?.root).to_string();
    if let Some(at) = document.find(SECRET) {
        panic!(
            "a secret follows {}",
            &document[document.floor_char_boundary(at.saturating_sub(40))..at]
        );
    }
    Some(())
}
