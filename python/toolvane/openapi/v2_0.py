"""Swagger 2.0."""

from typing import Any, Literal, Required, TypedDict

from toolvane.openapi import _shared
from toolvane.openapi._shared import Contact as Contact
from toolvane.openapi._shared import ExternalDocs as ExternalDocs
from toolvane.openapi._shared import Tag as Tag
from toolvane.openapi._shared import Xml as Xml


class Document(_shared.DocumentFields, total=False):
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


class Operation(_shared.OperationFields, total=False):
    consumes: list[str]
    produces: list[str]
    parameters: "list[Parameter | Reference]"
    responses: Required["dict[str, Response | Reference]"]
    schemes: list[Literal["http", "https", "ws", "wss"]]


_ParameterKeys = TypedDict(
    "_ParameterKeys",
    {"in": Required[Literal["query", "header", "path", "formData", "body"]]},
    total=False,
)


class Parameter(_shared.ValueFields, _shared.BoundFlags, _ParameterKeys, total=False):
    name: Required[str]
    description: str
    required: bool
    allowEmptyValue: bool
    schema: "Schema"
    type: Literal["string", "number", "integer", "boolean", "array", "file"]
    collectionFormat: Literal["csv", "ssv", "tsv", "pipes", "multi"]
    items: "Items"


class Response(TypedDict, total=False):
    description: Required[str]
    headers: "dict[str, Header]"
    schema: "FileSchema | Schema"
    examples: dict[str, Any]


class Header(_shared.ValueFields, _shared.BoundFlags, total=False):
    description: str
    type: Required[Literal["string", "number", "integer", "boolean", "array"]]
    collectionFormat: Literal["csv", "ssv", "tsv", "pipes"]
    items: "Items"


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


_SchemaKeys = TypedDict("_SchemaKeys", {"$ref": str}, total=False)


class Schema(_shared.SchemaFields, _shared.BoundFlags, _SchemaKeys, total=False):
    type: (
        Literal["string", "number", "integer", "boolean", "array", "object", "null"]
        | list[Literal["string", "number", "integer", "boolean", "array", "object", "null"]]
    )
    items: "Schema | list[Schema]"
    properties: "dict[str, Schema]"
    additionalProperties: "Schema | bool"
    allOf: "list[Schema]"
    discriminator: str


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


class Items(_shared.ValueFields, _shared.BoundFlags, total=False):
    type: Literal["string", "number", "integer", "boolean", "array"]
    collectionFormat: Literal["csv", "ssv", "tsv", "pipes"]
    items: "Items"


class Info(_shared.InfoFields, total=False):
    license: "License"


class License(TypedDict, total=False):
    name: Required[str]
    url: str


Reference = TypedDict("Reference", {"$ref": Required[str]}, total=False)
