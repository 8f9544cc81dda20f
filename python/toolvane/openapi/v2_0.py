"""Swagger 2.0."""

from typing import Any, Literal, Required, TypedDict


class Document(TypedDict, total=False):
    swagger: Required[str]
    info: Required["Info"]
    host: str
    basePath: str
    schemes: list[Literal["http", "https", "ws", "wss"]]
    consumes: list[str]
    produces: list[str]
    paths: Required["dict[str, PathItem]"]
    definitions: "dict[str, Schema]"
    parameters: "dict[str, Parameter]"
    responses: "dict[str, Response]"
    securityDefinitions: "dict[str, SecurityScheme]"
    security: list[dict[str, list[str]]]
    tags: "list[Tag]"
    externalDocs: "ExternalDocs"


PathItem = TypedDict(
    "PathItem",
    {
        "$ref": str,
        "get": "Operation",
        "put": "Operation",
        "post": "Operation",
        "delete": "Operation",
        "options": "Operation",
        "head": "Operation",
        "patch": "Operation",
        "parameters": "list[Parameter | Reference]",
    },
    total=False,
)


class Operation(TypedDict, total=False):
    tags: list[str]
    summary: str
    description: str
    operationId: str
    externalDocs: "ExternalDocs"
    consumes: list[str]
    produces: list[str]
    parameters: "list[Parameter | Reference]"
    responses: Required["dict[str, Response | Reference]"]
    schemes: list[Literal["http", "https", "ws", "wss"]]
    deprecated: bool
    security: list[dict[str, list[str]]]


Parameter = TypedDict(
    "Parameter",
    {
        "name": Required[str],
        "in": Required[Literal["query", "header", "path", "formData", "body"]],
        "description": str,
        "required": bool,
        "allowEmptyValue": bool,
        "schema": "Schema",
        "type": Literal["string", "number", "integer", "boolean", "array", "file"],
        "collectionFormat": Literal["csv", "ssv", "tsv", "pipes", "multi"],
        "items": "Items",
        "format": str,
        "pattern": str,
        "default": Any,
        "enum": list[Any],
        "minimum": float,
        "maximum": float,
        "multipleOf": float,
        "exclusiveMinimum": bool,
        "exclusiveMaximum": bool,
        "uniqueItems": bool,
        "minLength": int,
        "maxLength": int,
        "minItems": int,
        "maxItems": int,
    },
    total=False,
)


class Response(TypedDict, total=False):
    description: Required[str]
    headers: "dict[str, Header]"
    schema: "FileSchema | Schema"
    examples: dict[str, Any]


class Header(TypedDict, total=False):
    description: str
    type: Required[Literal["string", "number", "integer", "boolean", "array"]]
    collectionFormat: Literal["csv", "ssv", "tsv", "pipes"]
    items: "Items"
    format: str
    pattern: str
    default: Any
    enum: list[Any]
    minimum: float
    maximum: float
    multipleOf: float
    exclusiveMinimum: bool
    exclusiveMaximum: bool
    uniqueItems: bool
    minLength: int
    maxLength: int
    minItems: int
    maxItems: int


SecurityScheme = TypedDict(
    "SecurityScheme",
    {
        "type": Required[Literal["basic", "apiKey", "oauth2"]],
        "description": str,
        "name": str,
        "in": Literal["query", "header"],
        "flow": Literal["implicit", "password", "application", "accessCode"],
        "authorizationUrl": str,
        "tokenUrl": str,
        "scopes": dict[str, str],
    },
    total=False,
)


Schema = TypedDict(
    "Schema",
    {
        "$ref": str,
        "type": Literal["string", "number", "integer", "boolean", "array", "object", "null"]
        | list[Literal["string", "number", "integer", "boolean", "array", "object", "null"]],
        "title": str,
        "description": str,
        "format": str,
        "pattern": str,
        "default": Any,
        "example": Any,
        "enum": list[Any],
        "readOnly": bool,
        "uniqueItems": bool,
        "minimum": float,
        "maximum": float,
        "exclusiveMinimum": bool,
        "exclusiveMaximum": bool,
        "multipleOf": float,
        "minLength": int,
        "maxLength": int,
        "minItems": int,
        "maxItems": int,
        "minProperties": int,
        "maxProperties": int,
        "items": "Schema | list[Schema]",
        "properties": "dict[str, Schema]",
        "required": list[str],
        "additionalProperties": "Schema | bool",
        "allOf": "list[Schema]",
        "discriminator": str,
        "xml": "Xml",
        "externalDocs": "ExternalDocs",
    },
    total=False,
)


class FileSchema(TypedDict, total=False):
    type: Required[Literal["file"]]
    title: str
    description: str
    format: str
    default: Any
    example: Any
    required: list[str]
    readOnly: bool
    externalDocs: "ExternalDocs"


class Items(TypedDict, total=False):
    type: Literal["string", "number", "integer", "boolean", "array"]
    collectionFormat: Literal["csv", "ssv", "tsv", "pipes"]
    items: "Items"
    format: str
    pattern: str
    default: Any
    enum: list[Any]
    minimum: float
    maximum: float
    multipleOf: float
    exclusiveMinimum: bool
    exclusiveMaximum: bool
    uniqueItems: bool
    minLength: int
    maxLength: int
    minItems: int
    maxItems: int


class Info(TypedDict, total=False):
    title: Required[str]
    version: Required[str]
    description: str
    termsOfService: str
    contact: "Contact"
    license: "License"


class Contact(TypedDict, total=False):
    name: str
    url: str
    email: str


class License(TypedDict, total=False):
    name: Required[str]
    url: str


class Tag(TypedDict, total=False):
    name: Required[str]
    description: str
    externalDocs: "ExternalDocs"


class ExternalDocs(TypedDict, total=False):
    url: Required[str]
    description: str


class Xml(TypedDict, total=False):
    name: str
    namespace: str
    prefix: str
    attribute: bool
    wrapped: bool


Reference = TypedDict(
    "Reference",
    {
        "$ref": Required[str],
    },
    total=False,
)
