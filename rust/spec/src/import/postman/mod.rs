//! Postman collections, formats 2.0 and 2.1. Each request becomes an operation.
//!
//! A collection holds real values where a spec holds types, and some of them are credentials.
//! The document is therefore built anew from names and shapes, and `values` decides on the rest.

mod auth;
mod body;
mod entries;
mod schema;
mod secrecy;
mod url;
mod values;

use foldhash::HashMap;

use super::paths::{Paths, is_method, put};
use crate::json::{Json, Object};
use crate::walk::Path;
use crate::{Code, Error, Note, object};
use auth::Schemes;
use entries::{Entry, description, entries, text};
use url::{Url, server_object};
use values::Values;

/// Postman sends no body with these, unless `disableBodyPruning` is set.
const BODILESS: [&str; 5] = ["GET", "HEAD", "COPY", "PURGE", "UNLOCK"];

/// Headers that the body, the responses or the transport stand for.
#[rustfmt::skip]
const IMPLIED_HEADERS: [&str; 7] = [
    "accept", "accept-encoding", "connection", "content-length", "content-type", "host",
    "postman-token",
];

/// Query parameters that say which operation is meant.
const SELECTORS: [&str; 7] = ["action", "cmd", "command", "method", "_method", "op", "operation"];

/// How many characters of a folder's or a request's name are kept.
const MAX_NAME: usize = 200;

pub(super) fn matches(tree: &Json) -> bool {
    // Postman's own API wraps what it exports.
    let collection = tree.get("collection").unwrap_or(tree);
    let Some(info) = collection.get("info") else { return false };
    let schema = text(info.get("schema"));
    let has_items = collection.get("item").and_then(Json::as_array).is_some();
    has_items || schema.contains("postman.com/") || !text(info.get("_postman_id")).is_empty()
}

pub(super) fn import(source: &Object, notes: &mut Vec<Note>) -> Result<Object, Error> {
    let (collection, at) = match source.object("collection") {
        Some(inner) => (inner, &Path::Pointer("/collection")),
        None => (source, &Path::Pointer("")),
    };
    let about = collection.object("info").cloned().unwrap_or_default();
    let format =
        about.string("schema").and_then(|schema| schema.split("/v").nth(1)?.chars().next());
    if let Some(major @ ('1' | '3'..='9')) = format {
        return Err(Error::Unsupported(format!("a Postman collection in format {major}")));
    }
    if collection.get("item").and_then(Json::as_array).is_none() {
        return Err(Error::NotASpec("it is a Postman collection without an `item` list".into()));
    }
    let values = &Values::of(&collection.clone().into(), at, notes)?;
    let (schemes, tags, operations) = Default::default();
    let mut importer = Importer { values, notes, schemes, tags, operations };
    importer.item(collection, &Inherited::default(), at);
    let Importer { schemes, tags, operations, .. } = importer;

    let version = match about.get("version") {
        Some(parts @ Json::Object(_)) => {
            ["major", "minor", "patch"].map(|it| text(parts.get(it))).join(".")
        }
        other => text(other),
    };
    let title = values.prose(&text(about.get("name")));
    let mut info = object! { "title" => title, "version" => values.prose(&version) };
    put(&mut info, "description", values.prose(description(&about)));
    let mut document = object! { "openapi" => "3.1.0", "info" => info };

    let uses = schema::grouped(operations.iter().map(|it| (it.server.clone(), ())));
    let usual = uses.into_iter().rev().max_by_key(|(_, uses)| uses.len()).unwrap_or_default().0;
    if !usual.is_empty() {
        document.insert("servers", vec![server_object(&usual).into()]);
    }
    put(&mut document, "tags", Vec::from_iter(tags.values().cloned()));
    document.insert("paths", paths(operations, &usual));
    if !schemes.by_name.is_empty() {
        document.insert("components", object! { "securitySchemes" => schemes.by_name });
    }
    Ok(document)
}

fn paths(operations: Vec<Operation>, usual_server: &str) -> Object {
    let mut uses: HashMap<String, usize> = HashMap::default();
    for operation in &operations {
        *uses.entry(camel_case(&operation.name)).or_default() += 1;
    }
    let mut paths = Paths::default();
    for Operation { name, folder, method, server, path, mut fields } in operations {
        let mut id = camel_case(&name);
        // Many folders have a request called "List".
        if uses[&id] > 1 {
            id = camel_case(&format!("{folder} {name}"));
        }
        if server != usual_server && !server.is_empty() {
            fields.insert("servers", vec![server_object(&server).into()]);
        }
        paths.add(&method, &path, &id, false, fields);
    }
    paths.finish()
}

fn camel_case(name: &str) -> String {
    let mut id = String::new();
    for word in secrecy::words(&name.replace(['\'', '’'], "")) {
        let mut letters = word.chars();
        if !id.is_empty() {
            id.extend(letters.next().into_iter().flat_map(char::to_uppercase));
        }
        id.extend(letters);
    }
    id
}

struct Operation {
    name: String,
    folder: String,
    method: String,
    server: String,
    path: String,
    fields: Object,
}

/// What a request takes from the folders around it.
#[derive(Clone, Default)]
struct Inherited {
    folder: String,
    security: Option<Object>,
    keeps_body: bool,
}

struct Importer<'a> {
    values: &'a Values,
    notes: &'a mut Vec<Note>,
    schemes: Schemes,
    tags: Object,
    operations: Vec<Operation>,
}

impl Importer<'_> {
    /// Reads the collection itself, a folder or a request.
    fn item(&mut self, item: &Object, outer: &Inherited, at: &Path) {
        let mut own = outer.clone();
        let auth = item.get("request").and_then(|it| it.get("auth")).or(item.get("auth"));
        own.security = self.schemes.of_block(auth, self.values).or(own.security);
        let behaviour = item.get("protocolProfileBehavior");
        let keeps_body = behaviour.and_then(|it| it.get("disableBodyPruning")?.as_bool());
        own.keeps_body = keeps_body.unwrap_or(own.keeps_body);
        if item.items("event").iter().any(prepares_request) {
            let detail = "what it adds to a request must be given as arguments or credentials";
            self.notes.push(Note::new(
                Code::ScriptIgnored,
                Path::Key(at, "event").pointer(),
                detail,
            ));
        }
        let name = self.values.prose(&text(item.get("name")));
        let name = String::from_iter(name.chars().take(MAX_NAME));

        let Some(Json::Array(items)) = item.get("item") else {
            match self.request(item, name, own) {
                Ok(operation) => self.operations.push(operation),
                Err(reason) => self.dropped(at, reason),
            }
            return;
        };
        if !name.is_empty() {
            let mut tag = object! { "name" => name.as_str() };
            put(&mut tag, "description", self.values.prose(description(item)));
            if !self.tags.contains(&name) {
                self.tags.insert(name.as_str(), tag);
            }
            own.folder = name;
        }
        for (index, inner) in items.iter().enumerate() {
            let at = &Path::Index(&Path::Key(at, "item"), index);
            match inner {
                Json::Object(inner) => self.item(inner, &own, at),
                _ => self.dropped(at, "it is not an object"),
            }
        }
    }

    fn dropped(&mut self, at: &Path, reason: &str) {
        self.notes.push(Note::new(Code::RequestDropped, at.pointer(), reason));
    }

    fn request(
        &mut self,
        item: &Object,
        name: String,
        inherited: Inherited,
    ) -> Result<Operation, &'static str> {
        let values = self.values;
        let request = match item.get("request") {
            Some(Json::Object(request)) => request.clone(),
            Some(url @ Json::String(_)) => object! { "url" => url.clone() },
            _ => return Err("it has neither a `request` nor an `item` list"),
        };
        let url = request.get("url").and_then(|url| Url::of(url, values)).ok_or("it has no URL")?;
        let method = values.resolve(request.string("method").unwrap_or("GET")).to_ascii_uppercase();
        if !is_method(&method) {
            return Err("its `method` is not an HTTP method");
        }
        let headers = entries(request.get("header"));
        let Inherited { folder, mut security, keeps_body } = inherited;

        // A request that was never named is called by its URL.
        let is_url = name.contains("://") || name.starts_with(['/', '{']) || name.contains('=');
        let is_named = !is_url && name.contains(char::is_alphanumeric);
        let mut fields = Object::new();
        put(
            &mut fields,
            "tags",
            Vec::from_iter((!folder.is_empty()).then(|| folder.as_str().into())),
        );
        put(&mut fields, "summary", if is_named { name.as_str() } else { "" });
        let described = Some(description(&request)).filter(|it| !it.is_empty());
        put(&mut fields, "description", values.prose(described.unwrap_or(description(item))));

        let is_own_header = |header: &&Entry| {
            let name = values.resolve(&header.key).to_ascii_lowercase();
            auth::is_name(&name) && !IMPLIED_HEADERS.contains(&name.as_str())
        };
        let mut parameters = Vec::new();
        for (place, given) in [
            (
                "path",
                Vec::from_iter(url.path_parameters.iter().map(|it| (it.key.clone(), vec![it]))),
            ),
            ("query", schema::by_name(&url.query, values)),
            ("header", schema::by_name(headers.iter().filter(is_own_header), values)),
        ] {
            for (name, entries) in given {
                let sent = entries.iter().find(|entry| !entry.is_disabled);
                let scheme = sent
                    .filter(|_| place != "path")
                    .and_then(|entry| self.schemes.of_entry(place, &name, &entry.value, values));
                match scheme {
                    Some(scheme) => security.get_or_insert_default().extend(scheme),
                    None => parameters.push(parameter(place, &name, &entries, values).into()),
                }
            }
        }
        put(&mut fields, "parameters", parameters);

        let body = request.object("body").filter(|_| keeps_body || !BODILESS.contains(&&*method));
        if let Some(content) = body.and_then(|body| body::request(body, &headers, values)) {
            fields.insert("requestBody", object! { "content" => content });
        }
        fields.insert("responses", body::responses(item.items("response"), &headers, values));
        if url.has_login && security.as_ref().is_none_or(Object::is_empty) {
            security = Some(self.schemes.http("basic"));
        }
        if let Some(all) = security {
            fields.insert("security", Vec::from_iter((!all.is_empty()).then(|| all.into())));
        }
        let name = if is_named { name } else { format!("{method} {}", url.path) };
        Ok(Operation { name, folder, method, server: url.server, path: url.path, fields })
    }
}

fn parameter(place: &str, name: &str, entries: &[&Entry], values: &Values) -> Object {
    let mut parameter = object! { "name" => name, "in" => place };
    put(&mut parameter, "description", schema::description(entries, values));
    let mut schema = schema::of_entries(name, entries, values);
    let lower = name.to_ascii_lowercase();
    let is_sent = entries.iter().any(|entry| !entry.is_disabled);
    let saved = schema.items("examples").first().filter(|_| is_sent).cloned();
    // Without these, the request would be another one.
    let is_selector = place == "query" && SELECTORS.contains(&lower.as_str());
    let is_version = lower.ends_with("-version") || lower == "apiversion";
    if place == "path" || saved.is_some() && (is_selector || is_version) {
        parameter.insert("required", true);
    }
    if let Some(saved) = saved.filter(|_| is_selector) {
        schema = object! { "type" => "string", "enum" => vec![saved] };
    }
    parameter.insert("schema", schema);
    parameter
}

/// Whether an event is a pre-request script with any code.
fn prepares_request(event: &Json) -> bool {
    let code = event.get("script").and_then(|script| script.get("exec"));
    let lines = code.map(|code| code.as_array().unwrap_or(std::slice::from_ref(code)));
    text(event.get("listen")) == "prerequest"
        && lines.unwrap_or_default().iter().any(|line| !text(Some(line)).trim().is_empty())
}
