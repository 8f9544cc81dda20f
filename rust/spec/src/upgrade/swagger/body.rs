//! Body and form parameters become a request body, and a response's schema becomes its content.

use super::Upgrader;
use super::simple::COLLECTION_FORMAT;
use crate::json::{Json, Object, Size, Text};
use crate::walk::Path;
use crate::{Code, Note, object};

/// The extension in which code generators look for the name that a body had as a parameter.
pub(crate) const BODY_NAME: &str = "x-codegen-request-body-name";
pub(crate) const FORM: &str = "application/x-www-form-urlencoded";
pub(crate) const MULTIPART: &str = "multipart/form-data";

fn place(parameter: &Json) -> Option<&str> {
    parameter.get("in")?.as_str()
}

/// Whether `parameter` is the body or a field of it.
pub(super) fn is_part(parameter: &Json) -> bool {
    match place(parameter) {
        Some("formData") => parameter.get("name").and_then(Json::as_str).is_some(),
        place => place == Some("body"),
    }
}

fn is_binary(schema: &Json) -> bool {
    let is_binary = |schema: &Json| schema.get("format").and_then(Json::as_str) == Some("binary");
    is_binary(schema) || schema.get("items").is_some_and(is_binary)
}

impl Upgrader<'_> {
    pub(super) fn request_body(
        &mut self,
        parameters: &[Json],
        consumes: &[Text],
        at: &Path,
    ) -> Option<Object> {
        let parts =
            Vec::from_iter(parameters.iter().filter(|it| is_part(it)).filter_map(Json::as_object));
        // An operation's own parameters follow those of its path item, so the last body counts.
        let Some(body) = parts.iter().rposition(|part| part.string("in") == Some("body")) else {
            return (!parts.is_empty()).then(|| self.form(&parts, consumes));
        };
        for (_, other) in parts.iter().enumerate().filter(|&(index, _)| index != body) {
            let name = other.string("name").unwrap_or_default();
            self.notes.push(Note::new(Code::SecondBody, at.pointer(), name));
        }
        let mut body = parts[body].clone();
        body.remove("in");
        body.rename("name", BODY_NAME);
        self.wrap_schema(&mut body, consumes);
        Some(body)
    }

    fn form(&mut self, fields: &[&Object], consumes: &[Text]) -> Object {
        let (mut properties, mut required, mut encoding) =
            (Object::new(), Vec::new(), Object::new());
        for field in fields {
            let name = field.string("name").unwrap_or_default();
            let mut property = field.object("schema").cloned().unwrap_or_default();
            let mut style = Object::new();
            for (key, value) in *field {
                match &**key {
                    "name" | "in" | "required" | "schema" | "allowEmptyValue" => None,
                    "style" | "explode" | COLLECTION_FORMAT => {
                        style.insert(key.clone(), value.clone())
                    }
                    _ => property.insert(key.clone(), value.clone()),
                };
            }
            let property = Json::from(property);
            // Files cannot be joined with commas: each is a part of its own.
            if !style.is_empty() && !is_binary(&property) {
                encoding.insert(name, style);
            }
            if properties.insert(name, property).is_none() && field.flag("required") {
                required.push(Json::from(name));
            }
        }
        let has_file = properties.values().any(is_binary);
        let fits =
            |name: &&Text| name.starts_with(MULTIPART) || name.starts_with(FORM) && !has_file;
        let mut names = Vec::from_iter(consumes.iter().filter(fits).cloned());
        if names.is_empty() {
            names.push(if has_file { MULTIPART } else { FORM }.into());
        }

        let mut body = object! { "content" => Json::Null };
        let mut schema = object! { "type" => "object", "properties" => properties };
        if !required.is_empty() {
            schema.insert("required", required);
            body.insert("required", true);
        }
        let mut media = object! { "schema" => schema };
        if !encoding.is_empty() {
            media.insert("encoding", encoding);
        }
        body.insert("content", self.content(&names, media));
        body
    }

    pub(super) fn response(&mut self, response: &mut Object, produces: &[Text]) {
        self.wrap_schema(response, produces);
        let Some(examples) = response.object("examples").cloned() else { return };
        response.remove("examples");
        let mut content = response.object("content").cloned().unwrap_or_default();
        let shared = content.values().next().and_then(Json::as_object).cloned().unwrap_or_default();
        let names = Vec::from_iter(examples.keys().filter(|it| !content.contains(it)).cloned());
        content.extend(self.content(&names, shared));
        for (name, example) in examples {
            content.object_mut(&name).map(|media| media.insert("example", example));
        }
        if !content.is_empty() {
            response.insert("content", content);
        }
    }

    /// Turns the `schema` of a body or a response into its `content`.
    fn wrap_schema(&mut self, holder: &mut Object, names: &[Text]) {
        let Some(schema) = holder.get("schema").cloned() else { return };
        let usual =
            [if is_binary(&schema) { "application/octet-stream" } else { "application/json" }
                .into()];
        let names = if names.is_empty() { &usual } else { names };
        holder.rename("schema", "content");
        holder.insert("content", self.content(names, object! { "schema" => schema }));
    }

    fn content(&mut self, names: &[Text], media: Object) -> Object {
        let media = Json::from(media);
        let is_within_budget = |name: &&Text| (self.charge)(name.len() + Size::of(&media).bytes);
        names
            .iter()
            .take_while(is_within_budget)
            .map(|name| (name.clone(), media.clone()))
            .collect()
    }
}
