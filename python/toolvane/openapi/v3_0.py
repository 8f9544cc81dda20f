"""OpenAPI 3.0."""

from typing import Any, Literal, Required, TypedDict

from toolvane.openapi.v2_0 import Contact as Contact
from toolvane.openapi.v2_0 import ExternalDocs as ExternalDocs
from toolvane.openapi.v2_0 import Info as Info
from toolvane.openapi.v2_0 import License as License
from toolvane.openapi.v2_0 import Reference as Reference
from toolvane.openapi.v2_0 import Tag as Tag
from toolvane.openapi.v2_0 import Xml as Xml


class Document(TypedDict, total=False):
    openapi: Required[str]
    info: Required["Info"]
    servers: "list[Server]"
    paths: Required["dict[str, PathItem]"]
    components: "Components"
    security: list[dict[str, list[str]]]
    tags: "list[Tag]"
    externalDocs: "ExternalDocs"


class Components(TypedDict, total=False):
    schemas: "dict[str, Schema | Reference]"
    responses: "dict[str, Response | Reference]"
    parameters: "dict[str, Parameter | Reference]"
    examples: "dict[str, Example | Reference]"
    requestBodies: "dict[str, RequestBody | Reference]"
    headers: "dict[str, Header | Reference]"
    securitySchemes: "dict[str, SecurityScheme | Reference]"
    links: "dict[str, Link | Reference]"
    callbacks: "dict[str, dict[str, PathItem] | Reference]"


PathItem = TypedDict(
    "PathItem",
    {
        "$ref": str,
        "summary": str,
        "description": str,
        "get": "Operation",
        "put": "Operation",
        "post": "Operation",
        "delete": "Operation",
        "options": "Operation",
        "head": "Operation",
        "patch": "Operation",
        "trace": "Operation",
        "servers": "list[Server]",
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
    parameters: "list[Parameter | Reference]"
    requestBody: "RequestBody | Reference"
    responses: Required["dict[str, Response | Reference]"]
    callbacks: "dict[str, dict[str, PathItem] | Reference]"
    deprecated: bool
    security: list[dict[str, list[str]]]
    servers: "list[Server]"


Parameter = TypedDict(
    "Parameter",
    {
        "name": Required[str],
        "in": Required[Literal["query", "header", "path", "cookie"]],
        "description": str,
        "required": bool,
        "deprecated": bool,
        "explode": bool,
        "allowEmptyValue": bool,
        "style": Literal[
            "matrix", "label", "simple", "form", "spaceDelimited", "pipeDelimited", "deepObject"
        ],
        "allowReserved": bool,
        "schema": "Schema | Reference",
        "content": "dict[str, MediaType]",
        "example": Any,
        "examples": "dict[str, Example | Reference]",
    },
    total=False,
)


class RequestBody(TypedDict, total=False):
    description: str
    content: Required["dict[str, MediaType]"]
    required: bool


class MediaType(TypedDict, total=False):
    schema: "Schema | Reference"
    example: Any
    examples: "dict[str, Example | Reference]"
    encoding: "dict[str, Encoding]"


class Encoding(TypedDict, total=False):
    contentType: str
    headers: "dict[str, Header | Reference]"
    style: Literal["form", "spaceDelimited", "pipeDelimited", "deepObject"]
    explode: bool
    allowReserved: bool


class Response(TypedDict, total=False):
    description: Required[str]
    headers: "dict[str, Header | Reference]"
    content: "dict[str, MediaType]"
    links: "dict[str, Link | Reference]"


class Example(TypedDict, total=False):
    summary: str
    description: str
    externalValue: str
    value: Any


class Link(TypedDict, total=False):
    operationRef: str
    operationId: str
    description: str
    parameters: dict[str, Any]
    requestBody: Any
    server: "Server"


class Header(TypedDict, total=False):
    description: str
    required: bool
    deprecated: bool
    explode: bool
    allowEmptyValue: bool
    allowReserved: bool
    style: Literal["simple"]
    schema: "Schema | Reference"
    content: "dict[str, MediaType]"
    example: Any
    examples: "dict[str, Example | Reference]"


SecurityScheme = TypedDict(
    "SecurityScheme",
    {
        "type": Required[Literal["apiKey", "http", "oauth2", "openIdConnect"]],
        "description": str,
        "name": str,
        "in": Literal["query", "header", "cookie"],
        "scheme": str,
        "bearerFormat": str,
        "flows": "OAuthFlows",
        "openIdConnectUrl": str,
    },
    total=False,
)


class Discriminator(TypedDict, total=False):
    propertyName: Required[str]
    mapping: dict[str, str]


Schema = TypedDict(
    "Schema",
    {
        "type": Literal["string", "number", "integer", "boolean", "array", "object"],
        "title": str,
        "description": str,
        "format": str,
        "pattern": str,
        "default": Any,
        "example": Any,
        "enum": list[Any],
        "nullable": bool,
        "readOnly": bool,
        "uniqueItems": bool,
        "writeOnly": bool,
        "deprecated": bool,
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
        "items": "Schema | Reference",
        "properties": "dict[str, Schema | Reference]",
        "required": list[str],
        "additionalProperties": "Schema | Reference | bool",
        "allOf": "list[Schema | Reference]",
        "anyOf": "list[Schema | Reference]",
        "oneOf": "list[Schema | Reference]",
        "not": "Schema | Reference",
        "discriminator": "Discriminator",
        "xml": "Xml",
        "externalDocs": "ExternalDocs",
    },
    total=False,
)


class Server(TypedDict, total=False):
    url: Required[str]
    description: str
    variables: "dict[str, ServerVariable]"


class ServerVariable(TypedDict, total=False):
    default: Required[str]
    enum: list[str]
    description: str


class OAuthFlows(TypedDict, total=False):
    implicit: "ImplicitFlow"
    password: "TokenFlow"
    clientCredentials: "TokenFlow"
    authorizationCode: "CodeFlow"


class ImplicitFlow(TypedDict, total=False):
    authorizationUrl: Required[str]
    refreshUrl: str
    scopes: Required[dict[str, str]]


class TokenFlow(TypedDict, total=False):
    tokenUrl: Required[str]
    refreshUrl: str
    scopes: Required[dict[str, str]]


class CodeFlow(TypedDict, total=False):
    authorizationUrl: Required[str]
    tokenUrl: Required[str]
    refreshUrl: str
    scopes: Required[dict[str, str]]
