//! A Swagger 2.0 document, with its schemas emended and its references inlined, takes 3.1's shape.

mod body;
mod security;
mod servers;
pub(crate) mod simple;

use super::{CALLBACKS, COOKIES, WEBHOOKS};
use crate::json::{Json, Object, Text};
use crate::operations::{self, MORE_OPERATIONS, MORE_PATHS};
use crate::walk::Path;
use crate::{Note, object};

pub(crate) use body::{BODY_NAME, FORM, MULTIPART};
pub(crate) use security::FLOWS;

/// What every operation inherits, and where findings go.
struct Upgrader<'a> {
    source: Object,
    notes: &'a mut Vec<Note>,
    /// Charges this many copied bytes to the budget, and returns whether any is left.
    charge: &'a dyn Fn(usize) -> bool,
}

/// Leaves `components.schemas` as an empty place, if there were definitions.
pub(crate) fn reshape(
    source: Object,
    notes: &mut Vec<Note>,
    charge: &dyn Fn(usize) -> bool,
) -> Object {
    let mut upgrader = Upgrader { source: source.clone(), notes, charge };
    let mut root = Object::new();
    let mut components = source.object("components").cloned().unwrap_or_default();
    for (key, mut value) in source {
        let at = &Path::Key(&Path::Pointer(""), &key);
        match (&*key, &mut value) {
            ("consumes" | "produces", _) => {}
            ("host" | "basePath" | "schemes" | servers::HOST_TEMPLATE, _) => {
                root.extend(
                    servers::of(&upgrader.source, &upgrader.source)
                        .map(|it| ("servers".into(), it)),
                );
            }
            (
                "definitions" | "parameters" | "responses" | "securityDefinitions",
                Json::Object(map),
            ) => {
                root.insert("components", Json::Null);
                components.extend(upgrader.components(&key, std::mem::take(map), at));
            }
            ("paths" | MORE_PATHS | "webhooks" | WEBHOOKS, Json::Object(items)) => {
                upgrader.path_items(items, at);
                root.insert(key.clone(), value);
            }
            _ => _ = root.insert(key.clone(), value),
        }
    }
    if root.contains("components") {
        root.insert("components", components);
    }
    root
}

impl Upgrader<'_> {
    fn components(&mut self, section: &str, mut map: Object, at: &Path) -> Object {
        match section {
            "definitions" => object! { "schemas" => Object::new() },
            "securityDefinitions" => {
                operations::objects(&mut map, at, |scheme, _| security::reshape(scheme));
                object! { "securitySchemes" => map }
            }
            "responses" => {
                let produces = self.media_types(&Object::new(), "produces");
                operations::objects(&mut map, at, |response, _| self.response(response, &produces));
                object! { "responses" => map }
            }
            _ => {
                let (mut parameters, mut bodies) = (Object::new(), Object::new());
                let consumes = self.media_types(&Object::new(), "consumes");
                for (name, parameter) in map {
                    match self.request_body(std::slice::from_ref(&parameter), &consumes, at) {
                        Some(body) => bodies.insert(name, body),
                        None => parameters.insert(name, parameter),
                    };
                }
                let mut sections =
                    object! { "parameters" => parameters, "requestBodies" => bodies };
                sections.retain(|_, map| *map != Json::from(Object::new()));
                sections
            }
        }
    }

    fn path_items(&mut self, items: &mut Object, at: &Path) {
        for (path, item) in items.iter_mut().filter(|(path, _)| !path.starts_with("x-")) {
            let Json::Object(item) = item else { continue };
            operations::each(item, &Path::Key(at, path), |operation, at| {
                self.operation(operation, at)
            });
            if let Some(more) = item.object_mut(MORE_OPERATIONS)
                && let Some(trace) = more.remove("TRACE")
            {
                if more.is_empty() {
                    item.rename(MORE_OPERATIONS, "trace");
                }
                item.insert("trace", trace);
            }
        }
    }

    fn operation(&mut self, operation: &mut Object, at: &Path) {
        let consumes = self.media_types(operation, "consumes");
        let produces = self.media_types(operation, "produces");
        let given = [operation.items("parameters"), operation.items(COOKIES)].concat();
        let mut reshaped = Object::with_capacity(operation.len() + 1);
        for (key, mut value) in operation.clone() {
            match (&*key, &mut value) {
                ("consumes" | "produces", _) => continue,
                ("schemes", _) => {
                    let own = servers::of(&self.source, operation);
                    let differs =
                        |own: &Json| servers::of(&self.source, &self.source).as_ref() != Some(own);
                    reshaped.extend(own.filter(differs).map(|own| ("servers".into(), own)));
                    continue;
                }
                ("parameters" | COOKIES, Json::Array(_)) => {
                    let plain =
                        Vec::from_iter(given.iter().filter(|it| !body::is_part(it)).cloned());
                    if !plain.is_empty() || given.is_empty() {
                        reshaped.insert("parameters", plain);
                    }
                    if !reshaped.contains("requestBody") {
                        let body = self.request_body(&given, &consumes, at);
                        reshaped.extend(body.map(|body| ("requestBody".into(), body.into())));
                    }
                    continue;
                }
                ("responses", Json::Object(responses)) => {
                    for (_, response) in
                        responses.iter_mut().filter(|(code, _)| !code.starts_with("x-"))
                    {
                        response
                            .as_object_mut()
                            .into_iter()
                            .for_each(|it| self.response(it, &produces));
                    }
                }
                (CALLBACKS, Json::Object(callbacks)) => {
                    operations::objects(callbacks, at, |items, at| self.path_items(items, at));
                }
                _ => {}
            }
            reshaped.insert(if key == CALLBACKS { "callbacks".into() } else { key }, value);
        }
        *operation = reshaped;
    }

    /// An operation's `consumes` or `produces`. Even an empty list of its own overrides the root's.
    fn media_types(&self, operation: &Object, field: &str) -> Vec<Text> {
        let listed = operation.get(field).or(self.source.get(field));
        let names = listed.map(|it| it.as_array().unwrap_or(std::slice::from_ref(it)));
        names.into_iter().flatten().filter_map(Json::as_str).map(Text::from).collect()
    }
}

#[cfg(test)]
mod tests;
