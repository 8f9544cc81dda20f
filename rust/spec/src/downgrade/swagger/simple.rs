//! Outside a body, Swagger has no schemas: only primitives, and arrays with a separator.

use super::super::schema::DEFINITIONS;
use super::Reshaper;
use crate::grammar::Kind;
use crate::json::{Json, Object, Size};
use crate::upgrade::swagger::simple::COLLECTION_FORMAT;
use crate::walk::Path;
use crate::{Code, Version, keyword, object};

/// How many references, and how many levels of arrays, are followed.
const DEPTH: usize = 8;

impl Reshaper<'_> {
    /// Moves the keywords of a parameter's or a header's schema into it.
    pub(super) fn simple(&mut self, kind: Kind, object: &mut Object, at: &Path) {
        if self.is_too_large() {
            return;
        }
        let bytes = |object: &Object| Size::of(&object.clone().into()).bytes;
        let (before, schema) = (bytes(object), self.resolve(object.get("schema")));
        let mut is_exact = !object.contains("content");
        let mut keywords = self.primitive(&schema, 0, &mut is_exact);
        if is_exact {
            object.remove("schema");
        } else {
            self.site.note(
                Code::Approximated,
                at,
                "a simpler type stands for x-schema or x-content",
            );
            object.rename("schema", "x-schema");
            object.rename("content", "x-content");
        }
        if object.string("in") == Some("formData") && keywords.string("format") == Some("binary") {
            keywords = object! { "type" => "file" };
        }
        if let Some(description) =
            schema.get("description").filter(|_| !object.contains("description"))
        {
            object.insert("description", description.clone());
        }
        let format = self.separator(object, at);
        if keywords.string("type") == Some("array") && format.as_str() != Some("csv") {
            keywords.insert("collectionFormat", format);
        }
        // The grammar knows neither a cookie in 2.0 nor a form field in 3.1, and both are like a
        // query's.
        let place = object
            .get("in")
            .filter(|it| matches!(it.as_str(), Some("cookie" | "formData")))
            .cloned();
        object.extend(place.iter().map(|_| ("in".into(), "query".into())));
        self.move_to_extensions(kind, object, at);
        object.extend(place.map(|place| ("in".into(), place)));
        object.extend(keywords);
        self.inlined += bytes(object).saturating_sub(before);
    }

    /// Takes `style` and `explode` out, unless they say what no `collectionFormat` can.
    fn separator(&mut self, object: &mut Object, at: &Path) -> Json {
        let is_form = matches!(object.string("in"), Some("query" | "formData" | "cookie"));
        let format = match object.string("style") {
            Some("spaceDelimited" | "pipeDelimited") if object.flag("explode") => "multi",
            Some("spaceDelimited") => "ssv",
            Some("pipeDelimited") => "pipes",
            None | Some("form") if is_form && object.get("explode") != Some(&false.into()) => {
                "multi"
            }
            None | Some("form" | "simple") => "csv",
            Some(_) => {
                self.site.move_to_extension(object, "style", Code::FieldParked, at);
                return "csv".into();
            }
        };
        object.remove("style");
        object.remove("explode");
        object.remove(COLLECTION_FORMAT).unwrap_or(format.into())
    }

    /// The keywords that Swagger allows outside a body. What is not a primitive becomes a string.
    fn primitive(&self, schema: &Object, depth: usize, is_exact: &mut bool) -> Object {
        let kind = match schema.string("type") {
            Some(kind @ ("string" | "integer" | "number" | "boolean")) => kind,
            Some("array") if depth < DEPTH => "array",
            _ => {
                *is_exact = false;
                return object! { "type" => "string" };
            }
        };
        let mut keywords = object! { "type" => kind };
        for (key, value) in schema {
            match &**key {
                "items" if kind == "array" => {
                    let items = self.resolve(Some(value));
                    let mut inner = self.primitive(&items, depth + 1, is_exact);
                    inner.extend(
                        items
                            .get(COLLECTION_FORMAT)
                            .map(|it| ("collectionFormat".into(), it.clone())),
                    );
                    keywords.insert("items", inner);
                }
                "items" => {}
                _ if Kind::Items.has(key, Version::V2_0) || key == "x-nullable" => {
                    keywords.insert(key.clone(), value.clone());
                }
                _ => *is_exact &= !keyword::constrains(key).covers(keyword::Types::ALL),
            }
        }
        keywords
    }

    /// The schema that `schema` stands for, with the annotations that were met on the way.
    pub(super) fn resolve(&self, schema: Option<&Json>) -> Object {
        let mut resolved = schema.and_then(Json::as_object).cloned().unwrap_or_default();
        for _ in 0..DEPTH {
            let name = resolved.string("$ref").and_then(|it| it.strip_prefix(DEFINITIONS));
            let target = match (
                name,
                keyword::sole_assertion(&resolved, "allOf").and_then(Json::as_array),
            ) {
                (Some(name), _) => self.definitions.object(name),
                (_, Some([only])) => only.as_object(),
                _ => None,
            };
            let Some(mut target) = target.cloned() else { break };
            target.extend(resolved.into_iter().filter(|(key, _)| keyword::is_annotation(key)));
            resolved = target;
        }
        resolved
    }
}
