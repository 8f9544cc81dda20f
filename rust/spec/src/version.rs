//! Which standard a document follows.

use crate::json::Json;
use crate::{Error, foreign};

/// The versions of Swagger and OpenAPI that are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs, reason = "the variants are version numbers")]
pub enum Version {
    V2_0,
    V3_0,
    V3_1,
    V3_2,
}

impl Version {
    /// The version that `document` declares, as a string or as a bare number.
    pub fn of(document: &Json) -> Result<Self, Error> {
        let fields =
            [("openapi", "OpenAPI"), ("swagger", "Swagger"), ("swaggerVersion", "Swagger")];
        let mut declarations = fields.into_iter().filter_map(|(field, standard)| {
            let number = match document.get(field)? {
                Json::String(text) => text.trim(),
                Json::Number(number) => number.as_str(),
                _ => "",
            };
            Some((field, standard, number))
        });
        let (field, standard, number) = declarations.next().ok_or_else(|| unversioned(document))?;
        let mut parts = number.split(['.', '-']).map(str::parse::<u32>);
        match (parts.next(), parts.next()) {
            (Some(Ok(2)), None | Some(Ok(0))) => Ok(Self::V2_0),
            (Some(Ok(3)), None | Some(Ok(0))) => Ok(Self::V3_0),
            (Some(Ok(3)), Some(Ok(1))) => Ok(Self::V3_1),
            (Some(Ok(3)), Some(Ok(2))) => Ok(Self::V3_2),
            (Some(Ok(_)), _) => Err(Error::Unsupported(format!("{standard} {number:.20}"))),
            _ => Err(Error::NotASpec(format!("its {field:?} field is not a version number"))),
        }
    }

    /// The steps from the root to the named schemas.
    pub(crate) fn schemas(self) -> &'static [&'static str] {
        if self == Self::V2_0 { &["definitions"] } else { &["components", "schemas"] }
    }
}

fn unversioned(document: &Json) -> Error {
    if let Some(format) = foreign::of_tree(document) {
        return Error::Unsupported(format.into());
    }
    let dialect = document.get("$schema").and_then(Json::as_str).unwrap_or_default();
    match document {
        _ if dialect.contains("json-schema.org") => {
            Error::Unversioned("it is a JSON Schema, which describes data and no operations".into())
        }
        Json::Object(_) => {
            Error::Unversioned("it has no top-level \"openapi\" or \"swagger\" field".into())
        }
        Json::String(text) => {
            Error::Unversioned(format!("it is plain text, starting {:?}", format!("{text:.40}")))
        }
        other => {
            Error::Unversioned(format!("expected an object, found a JSON {}", other.type_name()))
        }
    }
}
