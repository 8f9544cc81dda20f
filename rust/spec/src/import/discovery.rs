//! Google Discovery documents (`discovery#restDescription`).
//!
//! A method keeps the parameters that Google's clients give it. So the many methods at
//! `v1/{+name}` share a path, and differ in the pattern of `name`.

use foldhash::HashMap;

use super::paths::{Paths, binary, child, content, is_method, put};
use crate::json::{Json, Number, Object, Size, Text};
use crate::walk::Path;
use crate::{Code, Error, Note, SCHEMA_PREFIX, object};

/// Parameters of every method that carry credentials, or that only a client library would set.
#[rustfmt::skip]
const NOT_ARGUMENTS: [&str; 9] = [
    "access_token", "bearer_token", "key", "oauth_token",
    "$.xgafv", "callback", "pp", "uploadType", "upload_protocol",
];

/// How large the parameters of every method may be, once each method has its copy.
const MAX_SHARED_MEGABYTES: usize = 512;

pub(super) fn matches(tree: &Json) -> bool {
    match tree.get("kind").and_then(Json::as_str) {
        Some(kind) => kind == "discovery#restDescription",
        None => tree.get("discoveryVersion").and_then(Json::as_str).is_some(),
    }
}

pub(super) fn import(source: &Object, notes: &mut Vec<Note>) -> Result<Object, Error> {
    let (root_url, service_path) = address(source);
    let mut importer = Importer { source, service_path, notes, operations: Vec::new() };
    let top = &Path::Pointer("");
    let mut shared = importer.parameters(source, top);
    shared.retain(|name, _| !NOT_ARGUMENTS.contains(&name.as_str()));
    importer.resource(source, "", top);
    let schemas = importer.schemas(source, "schemas", top);
    let operations = importer.operations;
    if Size::of(&shared.clone().into()).bytes * operations.len() > MAX_SHARED_MEGABYTES << 20 {
        return Err(Error::TooLarge { megabytes: MAX_SHARED_MEGABYTES });
    }

    // All that share a place get a suffix, since Google lists methods in no fixed order.
    let mut uses: HashMap<(Text, String), usize> = HashMap::default();
    for Operation { method, path, .. } in &operations {
        *uses.entry((method.clone(), path.clone())).or_default() += 1;
    }
    let mut paths = Paths::default();
    for Operation { id, method, path, parameters, mut fields } in operations {
        let inherited = shared.iter().filter(|(name, _)| !parameters.contains(name));
        let all = parameters.iter().chain(inherited).map(|(_, parameter)| parameter.clone());
        put(&mut fields, "parameters", Vec::from_iter(all));
        let is_shared = uses[&(method.clone(), path.clone())] > 1;
        paths.add(&method, &path, &id, is_shared, fields);
    }

    let title = source.string("title").or(source.string("name")).unwrap_or_default();
    let mut info = object! { "title" => title, "version" => text(source, "version") };
    put(&mut info, "description", text(source, "description"));
    let mut document = object! { "openapi" => "3.1.0", "info" => info };
    if let Some(url) = source.string("documentationLink").filter(|url| !url.is_empty()) {
        document.insert("externalDocs", object! { "url" => url });
    }
    if !root_url.is_empty() {
        document.insert("servers", vec![object! { "url" => root_url }.into()]);
    }
    document.insert("paths", paths.finish());
    let mut components = Object::new();
    put(&mut components, "schemas", schemas);
    put(&mut components, "securitySchemes", security_schemes(source));
    put(&mut document, "components", components);
    Ok(document)
}

/// The server, and what precedes each method's path. Uploads lie outside the latter.
fn address(source: &Object) -> (&str, &str) {
    let (root, service) = match source.string("rootUrl") {
        Some(root) => (root, text(source, "servicePath")),
        None => {
            let base = text(source, "baseUrl");
            let host = base.find("://").map_or(0, |at| at + 3);
            base.split_at(base[host..].find('/').map_or(base.len(), |at| host + at))
        }
    };
    let service = &service[..service.floor_char_boundary(crate::MAX_URL_BYTES)];
    (root.trim_end_matches('/'), service.trim_matches('/'))
}

struct Operation {
    id: String,
    method: Text,
    path: String,
    /// Its own, by name.
    parameters: Object,
    fields: Object,
}

struct Importer<'a> {
    source: &'a Object,
    service_path: &'a str,
    notes: &'a mut Vec<Note>,
    operations: Vec<Operation>,
}

impl Importer<'_> {
    fn resource(&mut self, resource: &Object, tag: &str, at: &Path) {
        for (name, method) in members(resource, "methods") {
            let at = &Path::Key(&Path::Key(at, "methods"), name);
            let added = method.as_object().and_then(|method| self.method(name, method, tag, at));
            if added.is_none() {
                let reason = "it needs an `httpMethod`, and a `path` whose braces each hold a name";
                self.notes.push(Note::new(Code::RequestDropped, at.pointer(), reason));
            }
        }
        for (name, inner) in members(resource, "resources") {
            let at = &Path::Key(&Path::Key(at, "resources"), name);
            if let Json::Object(inner) = inner {
                self.resource(inner, &name[..name.floor_char_boundary(100)], at);
            }
        }
    }

    fn method(&mut self, name: &str, method: &Object, tag: &str, at: &Path) -> Option<()> {
        let verb = method.string("httpMethod").filter(|verb| is_method(verb))?;
        let verb = Text::from(verb.to_ascii_uppercase());
        let template =
            method.string("path").or(method.string("flatPath")).filter(|it| is_template(it))?;
        let id = match method.string("id") {
            Some(id) => id.to_owned(),
            None => format!("{tag}.{name}").trim_start_matches('.').to_owned(),
        };
        let mut parameters = self.parameters(method, at);
        if let Some(version) = method.string("apiVersion") {
            let name = "X-Goog-Api-Version";
            parameters.insert(name, constant(name, "header", version, false));
        }
        let mut fields = Object::new();
        put(&mut fields, "tags", Vec::from_iter((!tag.is_empty()).then(|| tag.into())));
        put(&mut fields, "description", text(method, "description"));
        if method.flag("deprecated") {
            fields.insert("deprecated", true);
        }
        let mut response = object! { "description" => "Success" };
        put(&mut response, "content", self.payload(method, "response", at));
        fields.insert("responses", object! { "200" => response });
        put(&mut fields, "security", self.security(method));

        let upload = upload(method, &id, &verb, &parameters, &fields);
        let body = self.payload(method, "request", at);
        if !body.is_empty() {
            fields.insert("requestBody", object! { "content" => body });
        }
        let path = match template.starts_with('/') || self.service_path.is_empty() {
            true => route(template, &mut parameters),
            false => route(&format!("{}/{template}", self.service_path), &mut parameters),
        };
        self.operations.push(Operation { id, method: verb, path, parameters, fields });
        self.operations.extend(upload);
        Some(())
    }

    /// The `content` of a method's request or response.
    fn payload(&mut self, method: &Object, key: &str, at: &Path) -> Object {
        let Some(given) = method.get(key) else { return Object::new() };
        let mut schema = self.schema(given, &Path::Key(at, key));
        let mut features = self.source.items("features").iter().take(16);
        if features.any(|feature| feature.as_str() == Some("dataWrapper")) {
            schema = object! {
                "type" => "object",
                "properties" => object! { "data" => schema },
                "required" => vec!["data".into()],
            };
        }
        content("application/json", schema)
    }

    /// Any one of a method's scopes is enough. An API key serves for public data.
    fn security(&self, method: &Object) -> Vec<Json> {
        let scopes = method.items("scopes").iter().filter(|_| scopes(self.source).is_some());
        let scopes = scopes.filter_map(Json::as_str);
        let oauth = scopes.map(|scope| object! { "oauth2" => vec![scope.into()] });
        let key = takes_key(self.source).then(|| object! { "key" => Vec::new() });
        oauth.chain(key).map(Json::from).collect()
    }

    fn parameters(&mut self, holder: &Object, at: &Path) -> Object {
        let mut parameters = Object::new();
        for (name, given) in members(holder, "parameters") {
            let Json::Object(fields) = given else { continue };
            let mut schema = self.schema(given, &Path::Key(&Path::Key(at, "parameters"), name));
            let place = if text(fields, "location") == "path" { "path" } else { "query" };
            if place == "path" && !fits_template(name) {
                continue;
            }
            let mut parameter = object! { "name" => name.clone(), "in" => place };
            for key in ["description", "deprecated"] {
                parameter.extend(schema.remove(key).map(|value| (key.into(), value)));
            }
            if place == "path" || fields.flag("required") {
                parameter.insert("required", true);
            }
            if fields.flag("repeated") {
                schema = object! { "type" => "array", "items" => schema };
            }
            parameter.insert("schema", schema);
            parameters.insert(name.clone(), parameter);
        }
        parameters
    }

    fn schemas(&mut self, holder: &Object, key: &str, at: &Path) -> Object {
        let at = &Path::Key(at, key);
        members(holder, key)
            .map(|(name, given)| (name.clone(), self.schema(given, &Path::Key(at, name)).into()))
            .collect()
    }

    /// Discovery's schemas are JSON Schema draft 3, with every default and bound as a string.
    fn schema(&mut self, given: &Json, at: &Path) -> Object {
        let mut schema = Object::new();
        let Json::Object(given) = given else { return schema };
        let kind = text(given, "type");
        for (key, value) in given {
            let inner = &Path::Key(at, key);
            let value = match (key.as_str(), value) {
                ("$ref", Json::String(name)) => self.reference(name, at),
                ("type", _) if kind != "any" => Some(value.clone()),
                ("format" | "pattern", Json::String(_))
                | ("readOnly" | "deprecated", Json::Bool(true)) => Some(value.clone()),
                ("default", _) => typed(value, kind),
                ("enum", Json::Array(all)) => {
                    Some(Json::Array(all.iter().filter_map(|it| typed(it, kind)).collect()))
                }
                ("minimum" | "maximum", _) if kind != "string" => {
                    typed(value, "number").filter(|bound| bound.as_number().is_some())
                }
                ("items" | "additionalProperties", Json::Object(_)) => {
                    Some(self.schema(value, inner).into())
                }
                ("properties", _) => Some(self.schemas(given, key, at).into()),
                _ => None,
            };
            schema.extend(value.map(|value| (key.clone(), value)));
        }
        let required = members(given, "properties")
            .filter(|(_, property)| property.get("required") == Some(&Json::Bool(true)));
        put(&mut schema, "required", Vec::from_iter(required.map(|it| it.0.clone().into())));
        put(&mut schema, "description", description(given));
        schema
    }

    fn reference(&mut self, name: &str, at: &Path) -> Option<Json> {
        if self.source.object("schemas").is_some_and(|all| all.contains(name)) {
            let step = name.replace('~', "~0").replace('/', "~1").replace('%', "%25");
            return Some(format!("{SCHEMA_PREFIX}{step}").into());
        }
        self.notes.push(Note::new(Code::DanglingRef, at.pointer(), name));
        None
    }
}

/// The second operation of a method that takes a file: its simple upload, which has its own path.
fn upload(
    method: &Object,
    id: &str,
    verb: &Text,
    parameters: &Object,
    fields: &Object,
) -> Option<Operation> {
    let media = method.object("mediaUpload")?;
    let template = media.object("protocols")?.object("simple")?.string("path")?;
    let (mut parameters, mut fields) = (parameters.clone(), fields.clone());
    parameters.insert("uploadType", constant("uploadType", "query", "media", true));
    let mut offered = Object::new();
    for media_type in media.items("accept").iter().filter_map(Json::as_str) {
        offered.extend(content(media_type, binary()));
    }
    if offered.is_empty() {
        offered = content("*/*", binary());
    }
    fields.insert("requestBody", object! { "required" => true, "content" => offered });
    let description = format!("Uploads a file's content. {}", text(method, "description"));
    fields.insert("description", description.trim_end());
    let path = route(template, &mut parameters);
    Some(Operation { id: format!("{id}.media"), method: verb.clone(), path, parameters, fields })
}

/// An OpenAPI path for an RFC 6570 template. The parameter of a `{+name}` is marked instead.
fn route(template: &str, parameters: &mut Object) -> String {
    let names = template.split("{+").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    for name in names.filter(|name| fits_template(name)) {
        let parameter = child(parameters, name);
        if parameter.is_empty() {
            let schema = object! { "type" => "string" };
            *parameter =
                object! { "name" => name, "in" => "path", "required" => true, "schema" => schema };
        }
        parameter.insert("x-multi-segment", true);
    }
    format!("/{}", template.trim_start_matches('/').replace("{+", "{"))
}

fn fits_template(name: &str) -> bool {
    !name.is_empty() && !name.contains(['{', '}'])
}

fn is_template(path: &str) -> bool {
    let closes = |rest: &str| {
        rest.split_once('}').is_some_and(|it| fits_template(it.0.trim_start_matches('+')))
    };
    path.split('{').skip(1).all(closes)
}

fn constant(name: &str, place: &str, value: &str, required: bool) -> Object {
    let schema = object! { "type" => "string", "enum" => vec![value.into()], "default" => value };
    object! { "name" => name, "in" => place, "required" => required, "schema" => schema }
}

/// The value that a string stands for in a schema of this type.
fn typed(value: &Json, kind: &str) -> Option<Json> {
    match (value.as_str(), kind) {
        (Some(text), "integer" | "number") => Number::parse(text).map(Json::from),
        (Some(text), "boolean") => text.to_ascii_lowercase().parse::<bool>().ok().map(Json::from),
        (Some(_), "array" | "object") => None,
        _ => Some(value.clone()),
    }
}

/// A schema's description, followed by those of its enum's values.
fn description(schema: &Object) -> String {
    let values = schema.items("enum").iter().zip(schema.items("enumDescriptions"));
    let lines = values.filter_map(|(value, meaning)| {
        let meaning = meaning.as_str().filter(|meaning| !meaning.is_empty())?;
        Some(format!("\n- `{}`: {meaning}", value.as_str()?))
    });
    format!("{}\n{}", text(schema, "description"), String::from_iter(lines)).trim().to_owned()
}

fn security_schemes(source: &Object) -> Object {
    let mut schemes = Object::new();
    if let Some(scopes) = scopes(source) {
        // With its description, a scope called `$ref` would be read as a reference.
        let described = scopes.iter().filter(|(name, _)| name != "$ref").map(|(name, scope)| {
            let description = scope.get("description").and_then(Json::as_str);
            (name.clone(), description.unwrap_or_default().into())
        });
        let flow = object! {
            "authorizationUrl" => "https://accounts.google.com/o/oauth2/v2/auth",
            "tokenUrl" => "https://oauth2.googleapis.com/token",
            "scopes" => Object::from_iter(described),
        };
        let flows = object! { "authorizationCode" => flow };
        schemes.insert("oauth2", object! { "type" => "oauth2", "flows" => flows });
    }
    if takes_key(source) {
        schemes.insert("key", object! { "type" => "apiKey", "in" => "query", "name" => "key" });
    }
    schemes
}

fn scopes(source: &Object) -> Option<&Object> {
    source.object("auth")?.object("oauth2")?.object("scopes")
}

fn takes_key(source: &Object) -> bool {
    source.object("parameters").is_some_and(|all| all.contains("key"))
}

fn members<'a>(holder: &'a Object, key: &str) -> impl Iterator<Item = &'a (Text, Json)> + use<'a> {
    holder.object(key).into_iter().flatten()
}

fn text<'a>(holder: &'a Object, key: &str) -> &'a str {
    holder.string(key).unwrap_or_default()
}
