//! Swagger gives a body or a response one schema, whatever its media type.

use super::Reshaper;
use crate::grammar::Kind;
use crate::json::{Json, Object, Text};
use crate::upgrade::swagger::simple::COLLECTION_FORMAT;
use crate::upgrade::swagger::{BODY_NAME, FORM, MULTIPART};
use crate::walk::Path;
use crate::{Code, keyword, object, operations};

fn is_form(media_type: &str) -> bool {
    media_type.starts_with(FORM) || media_type.starts_with(MULTIPART)
}

/// The media type whose schema is kept: JSON, else the first that has one.
fn preferred(content: &Object) -> Option<&(Text, Json)> {
    content
        .iter()
        .min_by_key(|(name, media)| (media.get("schema").is_none(), !name.contains("json")))
}

/// Moves the media types whose schemas are not kept into an extension.
pub(super) fn keep_others(others: Object, holder: &mut Object) {
    if !others.is_empty() {
        holder.insert("x-content", others);
    }
}

impl Reshaper<'_> {
    /// The parameters that make up a body, and the media types that they describe.
    pub(super) fn request_body(&mut self, mut body: Object, at: &Path) -> (Vec<Json>, Vec<Text>) {
        let content = body.object("content").cloned().unwrap_or_default();
        let Some((chosen, media)) = preferred(&content) else { return Default::default() };
        let schema = media.get("schema");
        let is_alike = |(name, other): &&(Text, Json)| {
            other.get("schema") == schema && is_form(name) == is_form(chosen)
        };
        for (name, _) in content.iter().filter(|it| !is_alike(it)) {
            self.site.note(
                Code::Approximated,
                at,
                &format!("{name} is in x-content, in favour of {chosen}"),
            );
        }
        let consumes = content.iter().filter(is_alike).map(|(name, _)| name.clone()).collect();

        let resolved = self.resolve(schema);
        if is_form(chosen) && resolved.object("properties").is_some_and(|it| !it.is_empty()) {
            let at = Path::Key(at, "content");
            return (self.form(&resolved, media, &Path::Key(&at, chosen)), consumes);
        }
        let name = body.remove(BODY_NAME).filter(|name| name.as_str().is_some());
        let mut parameter = object! { "name" => name.unwrap_or("body".into()), "in" => "body" };
        body.rename("content", "schema");
        body.insert("schema", schema.cloned().unwrap_or(Object::new().into()));
        parameter.extend(body);
        self.keep_examples(media, &mut parameter, at);
        (vec![parameter.into()], consumes)
    }

    fn form(&mut self, schema: &Object, media: &Json, at: &Path) -> Vec<Json> {
        for (key, _) in keyword::assertions(schema) {
            if !matches!(&**key, "type" | "properties" | "required") {
                self.site.note(Code::Approximated, at, &format!("a form has no {key}"));
            }
        }
        let is_required = keyword::among(schema.items("required"));
        let field = |(name, property): &(Text, Json)| {
            let mut field = object! { "name" => name.clone(), "in" => "formData", "schema" => property.clone() };
            if is_required(&name.clone().into()) {
                field.insert("required", true);
            }
            let encoding = media.get("encoding").and_then(|it| it.get(name));
            for key in ["style", "explode", COLLECTION_FORMAT] {
                field
                    .extend(encoding.and_then(|it| it.get(key)).map(|it| (key.into(), it.clone())));
            }
            self.simple(Kind::Parameter, &mut field, &Path::Key(at, "schema"));
            field.into()
        };
        schema.object("properties").into_iter().flatten().map(field).collect()
    }

    fn keep_examples(&mut self, media: &Json, holder: &mut Object, at: &Path) {
        for key in ["example", "examples"] {
            if let Some(value) = media.get(key) {
                holder.insert(format!("x-{key}"), value.clone());
                self.site.note(Code::FieldParked, at, key);
            }
        }
    }

    /// Returns the media types of all `responses`, as keys.
    pub(super) fn responses(&mut self, responses: &mut Object, at: &Path) -> Object {
        let mut produces = Object::new();
        for (status, response) in
            responses.iter_mut().filter(|(status, _)| !status.starts_with("x-"))
        {
            if let Json::Object(response) = response {
                produces.extend(self.response(response, &Path::Key(at, status)));
            }
        }
        for class in 1..=5 {
            let (range, code) = (format!("{class}XX"), format!("{class}00"));
            if responses.contains(&code) {
                self.site.move_to_extension(responses, &range, Code::FieldParked, at);
            } else if responses.contains(&range) {
                responses.rename(&range, &code);
                self.site.note(Code::Approximated, at, &format!("{code} stands for {range}"));
            }
        }
        produces
    }

    /// Returns the content that the response had.
    fn response(&mut self, response: &mut Object, at: &Path) -> Object {
        let content = response.object("content").cloned().unwrap_or_default();
        response.remove("content");
        if let Some((chosen, media)) = preferred(&content) {
            let schema = media.get("schema");
            let mut others = content.clone();
            others.retain(|_, it| it.get("schema").is_some_and(|it| Some(it) != schema));
            for name in others.keys() {
                self.site.note(
                    Code::Approximated,
                    at,
                    &format!("{name} has the schema of {chosen}, and its own in x-content"),
                );
            }
            keep_others(others, response);
            let is_file = schema.and_then(Json::as_object)
                == Some(&object! { "type" => "string", "format" => "binary" });
            let schema =
                if is_file { Some(object! { "type" => "file" }.into()) } else { schema.cloned() };
            response.extend(schema.map(|schema| ("schema".into(), schema)));
            if let Some(named) = media.get("examples") {
                self.keep_examples(&object! { "examples" => named.clone() }.into(), response, at);
            }
        }
        let example = |(name, media): &(Text, Json)| {
            let first =
                || media.get("examples")?.as_object()?.values().find_map(|it| it.get("value"));
            Some((name.clone(), media.get("example").or_else(first)?.clone()))
        };
        let examples: Object = content.iter().filter_map(example).collect();
        if !examples.is_empty() {
            response.insert("examples", examples);
        }
        if let Some(headers) = response.object_mut("headers") {
            operations::objects(headers, &Path::Key(at, "headers"), |it, at| {
                self.simple(Kind::Header, it, at)
            });
        }
        self.move_to_extensions(Kind::Response, response, at);
        content
    }
}
