//! The kinds of object in an OpenAPI document, and which fields lead from one to another.
//!
//! Nothing else knows where schemas live. Fields that are not listed, such as
//! examples and extensions, hold plain data and are never entered.

/// The fields of a path item that hold operations.
pub const METHODS: [&str; 8] =
    ["get", "put", "post", "delete", "options", "head", "patch", "trace"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Kind {
    Document,
    Components,
    Paths,
    PathItem,
    Operation,
    Parameter,
    RequestBody,
    MediaType,
    Encoding,
    Responses,
    Response,
    Callback,
    Example,
    Link,
    Header,
    SecurityScheme,
    Discriminator,
    Schema,
}

/// How a field holds objects of a kind.
#[derive(Clone, Copy)]
pub(crate) enum Holds {
    One(Kind),
    List(Kind),
    Map(Kind),
    OneOrList(Kind),
}

impl Kind {
    pub const COUNT: usize = Kind::Schema as usize + 1;

    /// What the field called `key` holds. Real 3.0 documents use 3.1's fields, so both count.
    #[inline]
    pub fn field(self, key: &str) -> Option<Holds> {
        use Holds::*;
        use Kind::*;
        Some(match (self, key) {
            (Document, "paths") => One(Paths),
            (Document, "webhooks") => Map(PathItem),
            (Document, "components") => One(Components),

            (Components, "schemas") => Map(Schema),
            (Components, "responses") => Map(Response),
            (Components, "parameters") => Map(Parameter),
            (Components, "requestBodies") => Map(RequestBody),
            (Components, "securitySchemes") => Map(SecurityScheme),
            (Components, "pathItems") => Map(PathItem),
            (Components | Operation, "callbacks") => Map(Callback),
            (Components | Response, "links") => Map(Link),
            (Components | Response | Encoding, "headers") => Map(Header),
            (Components | Parameter | Header | MediaType, "examples") => Map(Example),

            (Paths | Callback, _) if !key.starts_with("x-") => One(PathItem),
            (PathItem, _) if METHODS.contains(&key) => One(Operation),
            (PathItem | Operation, "parameters") => List(Parameter),
            (Operation, "requestBody") => One(RequestBody),
            (Operation, "responses") => One(Responses),
            (Responses, _) if !key.starts_with("x-") => One(Response),
            (Parameter | Header | RequestBody | Response, "content") => Map(MediaType),
            (Parameter | Header | MediaType, "schema") => One(Schema),
            (MediaType, "encoding") => Map(Encoding),

            (Schema, "properties" | "patternProperties" | "$defs" | "definitions") => Map(Schema),
            (Schema, "dependentSchemas" | "dependencies") => Map(Schema),
            (Schema, "items") => OneOrList(Schema),
            (Schema, "allOf" | "anyOf" | "oneOf" | "prefixItems") => List(Schema),
            (Schema, "additionalProperties" | "unevaluatedProperties") => One(Schema),
            (Schema, "additionalItems" | "unevaluatedItems" | "contains") => One(Schema),
            (Schema, "not" | "if" | "then" | "else") => One(Schema),
            (Schema, "propertyNames" | "contentSchema") => One(Schema),
            (Schema, "discriminator") => One(Discriminator),
            _ => return None,
        })
    }

    /// Whether a `$ref` may stand for an object of this kind.
    ///
    /// The standard allows fewer, but documents do refer to operations and media types.
    pub fn is_referable(self) -> bool {
        !matches!(self, Kind::Document | Kind::Components | Kind::Discriminator)
    }
}
