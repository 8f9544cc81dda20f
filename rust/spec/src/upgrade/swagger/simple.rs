//! A Swagger parameter or header holds its schema's keywords itself. They move into `schema`.

use crate::json::{Json, Object};
use crate::keyword;

/// The extension that names a separator for which OpenAPI 3 has no `style`.
pub(crate) const COLLECTION_FORMAT: &str = "x-collectionFormat";

/// The parameter with an empty place for its schema, and that schema. Nothing if it has one.
pub(crate) fn lift(source: &Object) -> Option<(Object, Object)> {
    if ["schema", "content", "$ref"].iter().any(|key| source.contains(key)) {
        return None;
    }
    let (mut parameter, mut schema) = (Object::new(), Object::new());
    // All of a form field ends up in its schema, so what needs emending there must go now.
    let is_field = source.string("in") == Some("formData");
    let is_emended = |key: &str| {
        matches!(key, "definitions" | "discriminator" | "nullable") || key.starts_with('$')
    };
    for (key, value) in source {
        let is_keyword = matches!(&**key, "default" | "x-nullable")
            || is_field && is_emended(key)
            || key != "required" && !keyword::is_annotation(key);
        if is_keyword {
            parameter.insert("schema", Json::Null);
            schema.insert(key.clone(), value.clone());
        } else if key != "collectionFormat" {
            parameter.insert(key.clone(), value.clone());
        }
    }
    if schema.string("type") == Some("array") {
        set_style(&mut parameter, source.string("collectionFormat").unwrap_or("csv"));
    }
    let mut inner = schema.object_mut("items");
    while let Some(items) = inner {
        items.rename("collectionFormat", COLLECTION_FORMAT);
        inner = items.object_mut("items");
    }
    Some((parameter, schema))
}

fn set_style(parameter: &mut Object, format: &str) {
    // In a path or a header, OpenAPI 3's default is Swagger's, and there is no other separator.
    let has_styles = matches!(parameter.string("in"), Some("query" | "formData" | "cookie"));
    let style = match format {
        "ssv" if has_styles => "spaceDelimited",
        "pipes" if has_styles => "pipeDelimited",
        "ssv" | "pipes" | "tsv" => {
            parameter.insert(COLLECTION_FORMAT, format);
            "form"
        }
        _ => "form",
    };
    if has_styles {
        parameter.insert("style", style);
        parameter.insert("explode", format == "multi");
    }
}
