//! Every kind of object, and its fields in Swagger 2.0 and OpenAPI 3.0, 3.1 and 3.2.

use super::shape::Shape::*;
use super::shape::{Condition, Field, Shape, Syntax, Versions};
use super::{Holds, Kind};

macro_rules! kinds {
    ($($kind:ident $noun:literal { $($($name:literal)|+ => $($field:expr),+;)* })*) => {
        impl Kind {
            pub const ALL: &[Kind] = &[$(Kind::$kind),*];

            /// What a message calls an object of this kind, with its article.
            pub fn noun(self) -> &'static str {
                match self { $(Kind::$kind => $noun,)* }
            }

            /// The names that this kind has in any version.
            pub fn names(self) -> &'static [&'static str] {
                match self { $(Kind::$kind => &[$($($name,)+)*],)* }
            }

            /// What the name `key` means, in all versions.
            pub fn meanings(self, key: &str) -> &'static [Field] {
                match (self, key) {
                    $($((Kind::$kind, $($name)|+) => const { &[$($field),+] },)*)*
                    _ => &[],
                }
            }

            #[inline]
            pub(super) fn holds(self, key: &str) -> Option<Holds> {
                match (self, key) {
                    $($((Kind::$kind, $($name)|+) => const { Holds::in_any(&[$($field),+]) },)*)*
                    _ => None,
                }
            }
        }
    };
}

const V2: Versions = Versions(0b0001);
const V30: Versions = Versions(0b0010);
const V31: Versions = Versions(0b0100);
const V32: Versions = Versions(0b1000);
const ALL: Versions = Versions(0b1111);
const V3: Versions = Versions(0b1110);
const TO_30: Versions = Versions(0b0011);
const TO_31: Versions = Versions(0b0111);
const FROM_31: Versions = Versions(0b1100);
/// No version has it, but the walker must enter it: an older draft's keyword, or an extension in
/// which one version carries what only a later one can say.
const WALKED: Versions = Versions(0);

const PATH: Condition = ("in", &["path"]);
const QUERY: Condition = ("in", &["query"]);
const HEADER: Condition = ("in", &["header"]);
const COOKIE: Condition = ("in", &["cookie"]);
const BODY: Condition = ("in", &["body"]);
const NOT_BODY: Condition = ("in", &["query", "header", "path", "formData"]);
const QUERY_OR_FORM: Condition = ("in", &["query", "formData"]);
const API_KEY: Condition = ("type", &["apiKey"]);
const OAUTH: Condition = ("type", &["oauth2"]);

const SCHEMA: Shape = OrRef(Kind::Schema);
const SCHEMAS: Shape = Filled(&List(&SCHEMA));
const NAMES: Shape = Set(&Text);
const SERVERS: Shape = List(&One(Kind::Server));
const PARAMETER: Shape = OrRef(Kind::Parameter);
const CONTENT: Shape = Map(&One(Kind::MediaType));
const CONTENT_32: Shape = Map(&OrRef(Kind::MediaType));
const HEADERS: Shape = Map(&OrRef(Kind::Header));
const EXAMPLES: Shape = Map(&OrRef(Kind::Example));
const ENCODING: Shape = One(Kind::Encoding);
const OPERATIONS: Shape = Keyed(Syntax::OtherMethod, &Map(&One(Kind::Operation)));
const REQUIREMENT: Shape = One(Kind::SecurityRequirement);
const SCHEMES: Shape = Set(&Choice(&["http", "https", "ws", "wss"]));
const QUERY_STYLE: Shape = Choice(&["form", "spaceDelimited", "pipeDelimited", "deepObject"]);
const SEPARATOR: Shape = Choice(&["csv", "ssv", "tsv", "pipes"]);
const PRIMITIVE: Shape = Choice(&["string", "number", "integer", "boolean", "array"]);
const TYPE: Shape = Choice(&["string", "number", "integer", "boolean", "array", "object", "null"]);
const TYPES: Shape = Either(&TYPE, &Filled(&Set(&TYPE)));
const VALUES: Shape = Filled(&Set(&Any));

const fn components(map: &'static Shape) -> Shape {
    Keyed(Syntax::Component, map)
}

kinds! {
    Swagger "a Swagger document" {
        "swagger" => V2.must(Release(Syntax::Version));
        "info" => V2.must(One(Kind::Info));
        "host" => V2.may(Formatted(Syntax::Host));
        "basePath" => V2.may(Formatted(Syntax::Path));
        "schemes" => V2.may(SCHEMES);
        "consumes" | "produces" => V2.may(NAMES);
        "paths" => V2.must(One(Kind::Paths));
        "x-ms-paths" => WALKED.may(One(Kind::Paths));
        "x-toolvane-webhooks" | "webhooks" => WALKED.may(Map(&One(Kind::PathItem)));
        "components" => WALKED.may(One(Kind::Components));
        "definitions" => V2.may(Map(&SCHEMA));
        "parameters" => V2.may(Map(&One(Kind::Parameter)));
        "responses" => V2.may(Map(&One(Kind::Response)));
        "securityDefinitions" => V2.may(Map(&One(Kind::SecurityScheme)));
        "security" => V2.may(Set(&REQUIREMENT));
        "tags" => V2.may(Set(&One(Kind::Tag)));
        "externalDocs" => V2.may(One(Kind::ExternalDocs));
    }
    Document "an OpenAPI document" {
        "openapi" => V3.must(Release(Syntax::Version));
        "$self" => V32.may(Formatted(Syntax::Base));
        "info" => V3.must(One(Kind::Info));
        "jsonSchemaDialect" => FROM_31.may(Text);
        "servers" => V3.may(SERVERS);
        "paths" => V30.must(One(Kind::Paths)), FROM_31.may(One(Kind::Paths));
        "x-ms-paths" => WALKED.may(One(Kind::Paths));
        "webhooks" => FROM_31.may(Map(&One(Kind::PathItem)));
        "x-toolvane-webhooks" => WALKED.may(Map(&One(Kind::PathItem)));
        "components" => V3.may(One(Kind::Components));
        "security" => V3.may(List(&REQUIREMENT));
        "tags" => V30.may(Set(&One(Kind::Tag))), FROM_31.may(List(&One(Kind::Tag)));
        "externalDocs" => V3.may(One(Kind::ExternalDocs));
    }
    Components "the components" {
        "schemas" => V3.may(components(&Map(&SCHEMA)));
        "responses" => V3.may(components(&Map(&OrRef(Kind::Response))));
        "parameters" => V3.may(components(&Map(&PARAMETER)));
        "examples" => V3.may(components(&EXAMPLES));
        "requestBodies" => V3.may(components(&Map(&OrRef(Kind::RequestBody))));
        "headers" => V3.may(components(&HEADERS));
        "securitySchemes" => V3.may(components(&Map(&OrRef(Kind::SecurityScheme))));
        "links" => V3.may(components(&Map(&OrRef(Kind::Link))));
        "callbacks" => V3.may(components(&Map(&OrRef(Kind::Callback))));
        "pathItems" => FROM_31.may(components(&Map(&One(Kind::PathItem))));
        "mediaTypes" => V32.may(components(&CONTENT_32));
        "x-oai-mediaTypes" => WALKED.may(CONTENT_32);
    }
    Paths "the paths" {}
    PathItem "a path item" {
        "$ref" => ALL.may(Address(Kind::PathItem));
        "summary" | "description" => V3.may(Text);
        "get" | "put" | "post" | "delete" | "options" | "head" | "patch" =>
            ALL.may(One(Kind::Operation));
        "trace" => V3.may(One(Kind::Operation));
        "query" => V32.may(One(Kind::Operation));
        "additionalOperations" => V32.may(OPERATIONS);
        "x-oai-additionalOperations" => WALKED.may(OPERATIONS);
        "x-amazon-apigateway-any-method" => WALKED.may(One(Kind::Operation));
        "servers" => V3.may(SERVERS);
        "parameters" => ALL.may(List(&PARAMETER));
    }
    Operation "an operation" {
        "tags" => V2.may(NAMES), V3.may(List(&Text));
        "summary" | "description" | "operationId" => ALL.may(Text);
        "externalDocs" => ALL.may(One(Kind::ExternalDocs));
        "consumes" | "produces" => V2.may(NAMES);
        "parameters" => ALL.may(List(&PARAMETER));
        "requestBody" => V3.may(OrRef(Kind::RequestBody));
        "responses" => TO_30.must(One(Kind::Responses)), FROM_31.may(One(Kind::Responses));
        "callbacks" => V3.may(Map(&OrRef(Kind::Callback)));
        "x-toolvane-callbacks" => WALKED.may(Map(&OrRef(Kind::Callback)));
        "x-toolvane-cookies" => WALKED.may(List(&PARAMETER));
        "schemes" => V2.may(SCHEMES);
        "deprecated" => ALL.may(Flag);
        "security" => V2.may(Set(&REQUIREMENT)), V3.may(List(&REQUIREMENT));
        "servers" => V3.may(SERVERS);
    }
    Parameter "a parameter" {
        "name" =>
            FROM_31.must(Formatted(Syntax::PathParameter)).when(PATH),
            V32.must(Formatted(Syntax::Token)).when(HEADER),
            ALL.must(Text);
        "in" =>
            V2.must(Choice(&["query", "header", "path", "formData", "body"])),
            V32.must(Choice(&["query", "querystring", "header", "path", "cookie"])),
            V3.must(Choice(&["query", "header", "path", "cookie"]));
        "description" => ALL.may(Text);
        "required" => ALL.may(Flag);
        "deprecated" | "explode" => V3.may(Flag);
        "allowEmptyValue" =>
            V2.may(Flag).when(QUERY_OR_FORM), V30.may(Flag), FROM_31.may(Flag).when(QUERY);
        "style" =>
            V3.may(Choice(&["matrix", "label", "simple"])).when(PATH),
            V3.may(QUERY_STYLE).when(QUERY),
            V3.may(Choice(&["simple"])).when(HEADER),
            V32.may(Choice(&["form", "cookie"])).when(COOKIE),
            V3.may(Choice(&["form"])).when(COOKIE);
        "allowReserved" =>
            V30.may(Flag),
            V31.may(Flag).when(QUERY),
            V32.may(Flag).when(("in", &["query", "path", "cookie"]));
        "schema" =>
            V2.must(SCHEMA).when(BODY),
            V3.may(SCHEMA).when(("in", &["query", "header", "path", "cookie"]));
        "content" => V32.may(Single(&CONTENT_32)), V3.may(Single(&CONTENT));
        "example" => V3.may(Any);
        "examples" => V3.may(EXAMPLES);
        "type" =>
            V2.must(Choice(&["string", "number", "integer", "boolean", "array", "file"]))
                .when(("in", &["formData"])),
            V2.must(PRIMITIVE).when(NOT_BODY);
        "collectionFormat" =>
            V2.may(Choice(&["csv", "ssv", "tsv", "pipes", "multi"])).when(QUERY_OR_FORM),
            V2.may(SEPARATOR).when(NOT_BODY);
        "items" => V2.may(One(Kind::Items)).when(NOT_BODY), WALKED.may(SCHEMA);
        "format" | "pattern" => V2.may(Text).when(NOT_BODY);
        "default" => V2.may(Any).when(NOT_BODY);
        "enum" => V2.may(VALUES).when(NOT_BODY);
        "minimum" | "maximum" => V2.may(Number).when(NOT_BODY);
        "multipleOf" => V2.may(Positive).when(NOT_BODY);
        "exclusiveMinimum" | "exclusiveMaximum" | "uniqueItems" => V2.may(Flag).when(NOT_BODY);
        "minLength" | "maxLength" | "minItems" | "maxItems" => V2.may(Count).when(NOT_BODY);
    }
    RequestBody "a request body" {
        "description" => V3.may(Text);
        "content" => V32.must(CONTENT_32), V3.must(CONTENT);
        "required" => V3.may(Flag);
    }
    MediaType "a media type" {
        "description" => V32.may(Text);
        "schema" => V3.may(SCHEMA);
        "itemSchema" => V32.may(SCHEMA);
        "example" => V3.may(Any);
        "examples" => V3.may(EXAMPLES);
        "encoding" => V3.may(Map(&ENCODING));
        "prefixEncoding" => V32.may(List(&ENCODING));
        "itemEncoding" => V32.may(ENCODING);
        "x-oai-itemSchema" => WALKED.may(SCHEMA);
        "x-oai-prefixEncoding" => WALKED.may(List(&ENCODING));
        "x-oai-itemEncoding" => WALKED.may(ENCODING);
    }
    Encoding "an encoding" {
        "contentType" => V3.may(Text);
        "headers" => V32.may(Keyed(Syntax::Token, &HEADERS)), V3.may(HEADERS);
        "style" => V3.may(QUERY_STYLE);
        "explode" | "allowReserved" => V3.may(Flag);
        "encoding" => V32.may(Map(&ENCODING));
        "prefixEncoding" => V32.may(List(&ENCODING));
        "itemEncoding" => V32.may(ENCODING);
        "x-oai-encoding" => WALKED.may(Map(&ENCODING));
        "x-oai-prefixEncoding" => WALKED.may(List(&ENCODING));
        "x-oai-itemEncoding" => WALKED.may(ENCODING);
    }
    Responses "the responses" {}
    Response "a response" {
        "summary" => V32.may(Text);
        "description" => TO_31.must(Text), V32.may(Text);
        "headers" =>
            V2.may(Map(&One(Kind::Header))),
            V32.may(Keyed(Syntax::Token, &HEADERS)),
            V3.may(HEADERS);
        "content" => V32.may(CONTENT_32), V3.may(CONTENT);
        "links" => V3.may(Map(&OrRef(Kind::Link)));
        "schema" => V2.may(Either(&One(Kind::FileSchema), &SCHEMA));
        "examples" => V2.may(Map(&Any));
    }
    Callback "a callback" {}
    Example "an example" {
        "summary" | "description" | "externalValue" => V3.may(Text);
        "value" => V3.may(Any);
        "dataValue" => V32.may(Any);
        "serializedValue" => V32.may(Text);
    }
    Link "a link" {
        "operationRef" | "operationId" | "description" => V3.may(Text);
        "parameters" => V30.may(Map(&Any)), FROM_31.may(Map(&Text));
        "requestBody" => V3.may(Any);
        "server" => V3.may(One(Kind::Server));
    }
    Header "a header" {
        "description" => ALL.may(Text);
        "required" | "deprecated" | "explode" => V3.may(Flag);
        "allowEmptyValue" | "allowReserved" => V30.may(Flag);
        "style" => V3.may(Choice(&["simple"]));
        "schema" => V3.may(SCHEMA);
        "content" => V32.may(Single(&CONTENT_32)), V3.may(Single(&CONTENT));
        "example" => V3.may(Any);
        "examples" => V3.may(EXAMPLES);
        "type" => V2.must(PRIMITIVE);
        "collectionFormat" => V2.may(SEPARATOR);
        "items" => V2.may(One(Kind::Items)), WALKED.may(SCHEMA);
        "format" | "pattern" => V2.may(Text);
        "default" => V2.may(Any);
        "enum" => V2.may(VALUES);
        "minimum" | "maximum" => V2.may(Number);
        "multipleOf" => V2.may(Positive);
        "exclusiveMinimum" | "exclusiveMaximum" | "uniqueItems" => V2.may(Flag);
        "minLength" | "maxLength" | "minItems" | "maxItems" => V2.may(Count);
    }
    SecurityScheme "a security scheme" {
        "type" =>
            V2.must(Choice(&["basic", "apiKey", "oauth2"])),
            V30.must(Choice(&["apiKey", "http", "oauth2", "openIdConnect"])),
            FROM_31.must(Choice(&["apiKey", "http", "mutualTLS", "oauth2", "openIdConnect"]));
        "description" => ALL.may(Text);
        "deprecated" => V32.may(Flag);
        "name" => ALL.must(Text).when(API_KEY);
        "in" =>
            V2.must(Choice(&["query", "header"])).when(API_KEY),
            V3.must(Choice(&["query", "header", "cookie"])).when(API_KEY);
        "scheme" => V3.must(Text).when(("type", &["http"]));
        "bearerFormat" => V3.may(Text).when(("scheme", &["bearer"]));
        "flows" => V3.must(One(Kind::OAuthFlows)).when(OAUTH);
        "oauth2MetadataUrl" => V32.may(Text).when(OAUTH);
        "openIdConnectUrl" => V3.must(Text).when(("type", &["openIdConnect"]));
        "flow" =>
            V2.must(Choice(&["implicit", "password", "application", "accessCode"])).when(OAUTH);
        "authorizationUrl" => V2.must(Text).when(("flow", &["implicit", "accessCode"]));
        "tokenUrl" => V2.must(Text).when(("flow", &["password", "application", "accessCode"]));
        "scopes" => V2.may(Map(&Text)).when(OAUTH);
    }
    Discriminator "a discriminator" {
        "propertyName" => V32.may(Text), V3.must(Text);
        "mapping" => V3.may(Map(&Text));
        "defaultMapping" => V32.may(Text);
    }
    Schema "a schema" {
        "$ref" => V2.may(Address(Kind::Schema)), FROM_31.may(Address(Kind::Schema));
        "type" =>
            V30.may(Choice(&["string", "number", "integer", "boolean", "array", "object"])),
            ALL.may(TYPES);
        "title" | "description" | "format" | "pattern" => ALL.may(Text);
        "default" | "example" => ALL.may(Any);
        "examples" => FROM_31.may(List(&Any));
        "enum" => V2.may(VALUES), V30.may(Filled(&List(&Any))), FROM_31.may(List(&Any));
        "const" => FROM_31.may(Any);
        "nullable" => V30.may(Flag);
        "readOnly" | "uniqueItems" => ALL.may(Flag);
        "writeOnly" | "deprecated" => V3.may(Flag);
        "minimum" | "maximum" => ALL.may(Number);
        "exclusiveMinimum" | "exclusiveMaximum" => TO_30.may(Flag), FROM_31.may(Number);
        "multipleOf" => ALL.may(Positive);
        "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties" =>
            ALL.may(Count);
        "minContains" | "maxContains" => FROM_31.may(Count);
        "items" => V2.may(Either(&SCHEMA, &SCHEMAS)), V3.may(SCHEMA);
        "prefixItems" => FROM_31.may(SCHEMAS);
        "additionalItems" => WALKED.may(SCHEMA);
        "properties" => ALL.may(Map(&SCHEMA));
        "x-toolvane-closed-out" => WALKED.may(Map(&SCHEMA));
        "required" => TO_30.may(Filled(&NAMES)), FROM_31.may(NAMES);
        "additionalProperties" => TO_30.may(Either(&SCHEMA, &Flag)), FROM_31.may(SCHEMA);
        "patternProperties" | "dependentSchemas" | "$defs" | "definitions" =>
            FROM_31.may(Map(&SCHEMA));
        "dependentRequired" => FROM_31.may(Map(&NAMES));
        "dependencies" => FROM_31.may(Map(&Either(&SCHEMA, &NAMES)));
        "allOf" => V30.may(List(&SCHEMA)), ALL.may(SCHEMAS);
        "anyOf" | "oneOf" => V30.may(List(&SCHEMA)), FROM_31.may(SCHEMAS);
        "not" => V3.may(SCHEMA);
        "if" | "then" | "else" | "contains" | "propertyNames" | "contentSchema" =>
            FROM_31.may(SCHEMA);
        "unevaluatedItems" | "unevaluatedProperties" => FROM_31.may(SCHEMA);
        "contentEncoding" | "contentMediaType" => FROM_31.may(Text);
        "$schema" | "$comment" | "$dynamicRef" | "$recursiveRef" => FROM_31.may(Text);
        "$id" => FROM_31.may(Formatted(Syntax::Base));
        "$anchor" | "$dynamicAnchor" => FROM_31.may(Formatted(Syntax::Anchor));
        "$vocabulary" => FROM_31.may(Map(&Flag));
        "discriminator" => V2.may(Text), V3.may(One(Kind::Discriminator));
        "xml" => ALL.may(One(Kind::Xml));
        "externalDocs" => ALL.may(One(Kind::ExternalDocs));
    }
    FileSchema "a file's schema" {
        "type" => V2.must(Choice(&["file"]));
        "title" | "description" | "format" => V2.may(Text);
        "default" | "example" => V2.may(Any);
        "required" => V2.may(Filled(&NAMES));
        "readOnly" => V2.may(Flag);
        "externalDocs" => V2.may(One(Kind::ExternalDocs));
    }
    Items "the items of a parameter or header" {
        "type" => V2.may(PRIMITIVE);
        "collectionFormat" => V2.may(SEPARATOR);
        "items" => V2.may(One(Kind::Items));
        "format" | "pattern" => V2.may(Text);
        "default" => V2.may(Any);
        "enum" => V2.may(VALUES);
        "minimum" | "maximum" => V2.may(Number);
        "multipleOf" => V2.may(Positive);
        "exclusiveMinimum" | "exclusiveMaximum" | "uniqueItems" => V2.may(Flag);
        "minLength" | "maxLength" | "minItems" | "maxItems" => V2.may(Count);
    }
    Reference "a reference" {
        "$ref" => ALL.must(Text);
        "summary" | "description" => FROM_31.may(Text);
    }
    Info "the info object" {
        "title" => ALL.must(Text);
        "version" => ALL.must(Release(Syntax::Free));
        "summary" => FROM_31.may(Text);
        "description" | "termsOfService" => ALL.may(Text);
        "contact" => ALL.may(One(Kind::Contact));
        "license" => ALL.may(One(Kind::License));
    }
    Contact "a contact" {
        "name" | "url" | "email" => ALL.may(Text);
    }
    License "a license" {
        "name" => ALL.must(Text);
        "identifier" => FROM_31.may(Text);
        "url" => ALL.may(Text);
    }
    Server "a server" {
        "url" => V3.must(Text);
        "description" => V3.may(Text);
        "name" => V32.may(Text);
        "variables" => V3.may(Map(&One(Kind::ServerVariable)));
    }
    ServerVariable "a server variable" {
        "default" => V3.must(Text);
        "enum" => V30.may(List(&Text)), FROM_31.may(Filled(&List(&Text)));
        "description" => V3.may(Text);
    }
    Tag "a tag" {
        "name" => ALL.must(Text);
        "description" => ALL.may(Text);
        "summary" | "parent" | "kind" => V32.may(Text);
        "externalDocs" => ALL.may(One(Kind::ExternalDocs));
    }
    ExternalDocs "external documentation" {
        "url" => ALL.must(Text);
        "description" => ALL.may(Text);
    }
    Xml "an XML object" {
        "name" | "namespace" | "prefix" => ALL.may(Text);
        "attribute" | "wrapped" => ALL.may(Flag);
        "nodeType" => V32.may(Choice(&["element", "attribute", "text", "cdata", "none"]));
    }
    SecurityRequirement "a security requirement" {}
    OAuthFlows "the OAuth flows" {
        "implicit" => V3.may(One(Kind::ImplicitFlow));
        "password" | "clientCredentials" => V3.may(One(Kind::TokenFlow));
        "authorizationCode" => V3.may(One(Kind::CodeFlow));
        "deviceAuthorization" => V32.may(One(Kind::DeviceFlow));
    }
    ImplicitFlow "an implicit flow" {
        "authorizationUrl" => V3.must(Text);
        "refreshUrl" => V3.may(Text);
        "scopes" => V3.must(Map(&Text));
    }
    TokenFlow "a password or client credentials flow" {
        "tokenUrl" => V3.must(Text);
        "refreshUrl" => V3.may(Text);
        "scopes" => V3.must(Map(&Text));
    }
    CodeFlow "an authorization code flow" {
        "authorizationUrl" | "tokenUrl" => V3.must(Text);
        "refreshUrl" => V3.may(Text);
        "scopes" => V3.must(Map(&Text));
    }
    DeviceFlow "a device authorization flow" {
        "deviceAuthorizationUrl" | "tokenUrl" => V32.must(Text);
        "refreshUrl" => V32.may(Text);
        "scopes" => V32.must(Map(&Text));
    }
}
