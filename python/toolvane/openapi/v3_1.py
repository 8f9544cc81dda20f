"""OpenAPI 3.1."""

from typing import Any, Literal, Required, TypedDict

from toolvane.openapi.v2_0 import Contact as Contact
from toolvane.openapi.v2_0 import ExternalDocs as ExternalDocs
from toolvane.openapi.v2_0 import Tag as Tag
from toolvane.openapi.v2_0 import Xml as Xml
from toolvane.openapi.v3_0 import CodeFlow as CodeFlow
from toolvane.openapi.v3_0 import Discriminator as Discriminator
from toolvane.openapi.v3_0 import Example as Example
from toolvane.openapi.v3_0 import ImplicitFlow as ImplicitFlow
from toolvane.openapi.v3_0 import OAuthFlows as OAuthFlows
from toolvane.openapi.v3_0 import Server as Server
from toolvane.openapi.v3_0 import ServerVariable as ServerVariable
from toolvane.openapi.v3_0 import TokenFlow as TokenFlow


class Document(TypedDict, total=False):
    openapi: Required[str]
    info: Required["Info"]
    jsonSchemaDialect: str
    servers: "list[Server]"
    paths: "dict[str, PathItem]"
    webhooks: "dict[str, PathItem]"
    components: "Components"
    security: list[dict[str, list[str]]]
    tags: "list[Tag]"
    externalDocs: "ExternalDocs"


class Components(TypedDict, total=False):
    schemas: "dict[str, Schema | bool]"
    responses: "dict[str, Response | Reference]"
    parameters: "dict[str, Parameter | Reference]"
    examples: "dict[str, Example | Reference]"
    requestBodies: "dict[str, RequestBody | Reference]"
    headers: "dict[str, Header | Reference]"
    securitySchemes: "dict[str, SecurityScheme | Reference]"
    links: "dict[str, Link | Reference]"
    callbacks: "dict[str, dict[str, PathItem] | Reference]"
    pathItems: "dict[str, PathItem]"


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
    responses: "dict[str, Response | Reference]"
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
        "schema": "Schema | bool",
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
    schema: "Schema | bool"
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


class Link(TypedDict, total=False):
    operationRef: str
    operationId: str
    description: str
    parameters: dict[str, str]
    requestBody: Any
    server: "Server"


class Header(TypedDict, total=False):
    description: str
    required: bool
    deprecated: bool
    explode: bool
    style: Literal["simple"]
    schema: "Schema | bool"
    content: "dict[str, MediaType]"
    example: Any
    examples: "dict[str, Example | Reference]"


SecurityScheme = TypedDict(
    "SecurityScheme",
    {
        "type": Required[Literal["apiKey", "http", "mutualTLS", "oauth2", "openIdConnect"]],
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
        "examples": list[Any],
        "enum": list[Any],
        "const": Any,
        "readOnly": bool,
        "uniqueItems": bool,
        "writeOnly": bool,
        "deprecated": bool,
        "minimum": float,
        "maximum": float,
        "exclusiveMinimum": float,
        "exclusiveMaximum": float,
        "multipleOf": float,
        "minLength": int,
        "maxLength": int,
        "minItems": int,
        "maxItems": int,
        "minProperties": int,
        "maxProperties": int,
        "minContains": int,
        "maxContains": int,
        "items": "Schema | bool",
        "prefixItems": "list[Schema | bool]",
        "properties": "dict[str, Schema | bool]",
        "required": list[str],
        "additionalProperties": "Schema | bool",
        "patternProperties": "dict[str, Schema | bool]",
        "dependentSchemas": "dict[str, Schema | bool]",
        "$defs": "dict[str, Schema | bool]",
        "definitions": "dict[str, Schema | bool]",
        "dependentRequired": dict[str, list[str]],
        "dependencies": "dict[str, Schema | bool | list[str]]",
        "allOf": "list[Schema | bool]",
        "anyOf": "list[Schema | bool]",
        "oneOf": "list[Schema | bool]",
        "not": "Schema | bool",
        "if": "Schema | bool",
        "then": "Schema | bool",
        "else": "Schema | bool",
        "contains": "Schema | bool",
        "propertyNames": "Schema | bool",
        "contentSchema": "Schema | bool",
        "unevaluatedItems": "Schema | bool",
        "unevaluatedProperties": "Schema | bool",
        "contentEncoding": str,
        "contentMediaType": str,
        "$schema": str,
        "$comment": str,
        "$dynamicRef": str,
        "$recursiveRef": str,
        "$id": str,
        "$anchor": str,
        "$dynamicAnchor": str,
        "$vocabulary": dict[str, bool],
        "discriminator": "Discriminator",
        "xml": "Xml",
        "externalDocs": "ExternalDocs",
    },
    total=False,
)


Reference = TypedDict(
    "Reference",
    {
        "$ref": Required[str],
        "summary": str,
        "description": str,
    },
    total=False,
)


class Info(TypedDict, total=False):
    title: Required[str]
    version: Required[str]
    summary: str
    description: str
    termsOfService: str
    contact: "Contact"
    license: "License"


class License(TypedDict, total=False):
    name: Required[str]
    identifier: str
    url: str
