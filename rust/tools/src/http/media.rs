//! The choice among the media types that a body or a response offers.

use toolvane_spec::json::{Json, Object};

/// How a value becomes bytes, from the easiest for a model to the hardest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Format {
    Json,
    Form,
    Multipart,
    Text,
    Xml,
    Binary,
}

/// One member of a `content` map.
#[derive(Clone, Copy)]
pub(crate) struct Media<'a> {
    pub name: &'a str,
    pub format: Format,
    pub schema: Option<&'a Json>,
    /// The Media Type Object.
    offer: &'a Json,
}

impl<'a> Media<'a> {
    /// All that a body, a response or a parameter offers.
    pub fn offers(holder: &'a Object) -> impl Iterator<Item = Self> {
        holder.object("content").into_iter().flatten().map(|(name, offer)| {
            let schema = offer.get("schema");
            Media { name, format: format(essence(name), schema), schema, offer }
        })
    }

    /// The best of its offers.
    pub fn choose(holder: &'a Object) -> Option<Self> {
        Self::best(Self::offers(holder))
    }

    /// The easiest for a model; the first among equals.
    pub fn best(offers: impl Iterator<Item = Self>) -> Option<Self> {
        offers.min_by_key(|media| {
            let name = essence(media.name);
            // A form with a schema says more than JSON without one.
            let blank = media.schema.is_none() || media.format > Format::Multipart;
            let is_plain = name == "application/json";
            (blank, media.format, !is_plain && media.is_json_patch(), name.contains('*'), !is_plain)
        })
    }

    pub fn is_json_patch(&self) -> bool {
        essence(self.name).eq_ignore_ascii_case("application/json-patch+json")
    }

    /// The Encoding Object of a form's field.
    pub fn encoding(self, field: &str) -> Option<&'a Object> {
        self.offer.get("encoding")?.get(field)?.as_object()
    }
}

/// Whether `schema` itself marks its value as a file's raw content.
pub(super) fn is_bytes(schema: &Object) -> bool {
    match schema.string("contentEncoding") {
        _ if matches!(schema.string("format"), Some("binary" | "file")) => true,
        Some(encoding) => matches!(encoding, "binary" | "8bit"),
        None => schema.contains("contentMediaType"),
    }
}

fn essence(name: &str) -> &str {
    // Nearly every operation has this one, several times.
    if name == "application/json" {
        return name;
    }
    name.split(';').next().unwrap_or(name).trim()
}

fn format(essence: &str, schema: Option<&Json>) -> Format {
    if essence == "application/json" {
        return Format::Json;
    }
    let essence = essence.to_ascii_lowercase();
    let (kind, subtype) = essence.split_once('/').unwrap_or(("", &essence));
    match (kind, subtype.rsplit('+').next().unwrap_or(subtype)) {
        (_, "json" | "x-json" | "x-amz-json-1.0" | "x-amz-json-1.1") => Format::Json,
        (_, "x-www-form-urlencoded") => Format::Form,
        ("multipart", _) | (_, "form-data") => Format::Multipart,
        (_, "xml") => Format::Xml,
        ("text", _) | (_, "yaml" | "x-yaml" | "x-ndjson" | "jsonl") => Format::Text,
        (_, "graphql" | "sql" | "jwt" | "javascript") => Format::Text,
        // Generators write `*/*` where the author named no type, and such servers take JSON.
        ("*" | "application" | "", "*" | "") => match schema.and_then(Json::as_object) {
            Some(schema) if !is_bytes(schema) && !schema.contains("contentMediaType") => {
                Format::Json
            }
            _ => Format::Binary,
        },
        _ => Format::Binary,
    }
}

#[cfg(test)]
mod tests {
    use toolvane_spec::object;

    use super::*;

    #[test]
    fn the_easiest_media_type_wins() {
        const FORM: &str = "application/x-www-form-urlencoded";
        #[rustfmt::skip]
        let cases: &[(&[&str], usize, Format)] = &[
            (&["text/xml", FORM, "application/json"],                      2, Format::Json),
            (&["application/json-patch+json", "application/json; v=2"],    1, Format::Json),
            (&["application/*+json", "Application/Vnd.Api+JSON"],          1, Format::Json),
            (&["multipart/form-data", FORM],                               1, Format::Form),
            (&["image/png", "multipart/form-data"],                        1, Format::Multipart),
            (&["application/atom+xml", "text/csv"],                        1, Format::Text),
            (&["application/pdf", "application/xml"],                      1, Format::Xml),
            (&["image/png", "image/jpeg"],                                 0, Format::Binary),
            (&["application/x-amz-json-1.1"],                              0, Format::Json),
            (&["*/*"],                                                     0, Format::Json),
        ];
        for &(names, best, format) in cases {
            let media = || object! { "schema" => Object::new() }.into();
            let content: Object = names.iter().map(|&name| (name.into(), media())).collect();
            let body = object! { "content" => content };
            let chosen = Media::choose(&body).unwrap();
            assert_eq!((chosen.name, chosen.format), (names[best], format));
        }
    }
}
