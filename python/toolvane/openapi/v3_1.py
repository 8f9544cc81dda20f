"""OpenAPI 3.1."""

from typing import Any, Literal, Required, TypedDict

from toolvane.openapi import _shared
from toolvane.openapi._shared import CodeFlow as CodeFlow
from toolvane.openapi._shared import Contact as Contact
from toolvane.openapi._shared import Discriminator as Discriminator
from toolvane.openapi._shared import Example as Example
from toolvane.openapi._shared import ExternalDocs as ExternalDocs
from toolvane.openapi._shared import ImplicitFlow as ImplicitFlow
from toolvane.openapi._shared import OAuthFlows as OAuthFlows
from toolvane.openapi._shared import Server as Server
from toolvane.openapi._shared import ServerVariable as ServerVariable
from toolvane.openapi._shared import Tag as Tag
from toolvane.openapi._shared import TokenFlow as TokenFlow
from toolvane.openapi._shared import Xml as Xml


class Document(_shared.DocumentFields3, total=False):
    info: Required["Info"]
    jsonSchemaDialect: str
    paths: "dict[str, PathItem]"
    webhooks: "dict[str, PathItem]"
    components: "Components"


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


_PathItemKeys = TypedDict("_PathItemKeys", {"$ref": str}, total=False)


class PathItem(_shared.PathFields3, _PathItemKeys, total=False):
    get: "Operation"
    put: "Operation"
    post: "Operation"
    delete: "Operation"
    options: "Operation"
    head: "Operation"
    patch: "Operation"
    trace: "Operation"
    parameters: "list[Parameter | Reference]"


class Operation(_shared.OperationFields, total=False):
    parameters: "list[Parameter | Reference]"
    requestBody: "RequestBody | Reference"
    responses: "dict[str, Response | Reference]"
    callbacks: "dict[str, dict[str, PathItem] | Reference]"
    servers: "list[Server]"


class Parameter(_shared.ParameterFields3, total=False):
    schema: "Schema | bool"
    content: "dict[str, MediaType]"
    examples: "dict[str, Example | Reference]"


class RequestBody(TypedDict, total=False):
    description: str
    content: Required["dict[str, MediaType]"]
    required: bool


class MediaType(TypedDict, total=False):
    schema: "Schema | bool"
    example: Any
    examples: "dict[str, Example | Reference]"
    encoding: "dict[str, Encoding]"


class Encoding(_shared.EncodingFields3, total=False):
    headers: "dict[str, Header | Reference]"


class Response(TypedDict, total=False):
    description: Required[str]
    headers: "dict[str, Header | Reference]"
    content: "dict[str, MediaType]"
    links: "dict[str, Link | Reference]"


class Link(_shared.LinkFields3, total=False):
    parameters: dict[str, str]


class Header(_shared.HeaderFields3, total=False):
    style: Literal["simple"]
    schema: "Schema | bool"
    content: "dict[str, MediaType]"
    examples: "dict[str, Example | Reference]"


class SecurityScheme(_shared.SchemeFields3, total=False):
    type: Required[Literal["apiKey", "http", "mutualTLS", "oauth2", "openIdConnect"]]


_SchemaKeys = TypedDict(
    "_SchemaKeys",
    {
        "$defs": "dict[str, Schema | bool]",
        "not": "Schema | bool",
        "if": "Schema | bool",
        "else": "Schema | bool",
        "$schema": str,
        "$dynamicRef": str,
        "$recursiveRef": str,
        "$id": str,
        "$anchor": str,
        "$dynamicAnchor": str,
    },
    total=False,
)


class Schema(_shared.SchemaFields31, _SchemaKeys, total=False):
    type: (
        Literal["string", "number", "integer", "boolean", "array", "object", "null"]
        | list[Literal["string", "number", "integer", "boolean", "array", "object", "null"]]
    )
    items: "Schema | bool"
    prefixItems: "list[Schema | bool]"
    properties: "dict[str, Schema | bool]"
    additionalProperties: "Schema | bool"
    patternProperties: "dict[str, Schema | bool]"
    dependentSchemas: "dict[str, Schema | bool]"
    definitions: "dict[str, Schema | bool]"
    dependencies: "dict[str, Schema | bool | list[str]]"
    allOf: "list[Schema | bool]"
    anyOf: "list[Schema | bool]"
    oneOf: "list[Schema | bool]"
    then: "Schema | bool"
    contains: "Schema | bool"
    propertyNames: "Schema | bool"
    contentSchema: "Schema | bool"
    unevaluatedItems: "Schema | bool"
    unevaluatedProperties: "Schema | bool"


Reference = TypedDict(
    "Reference", {"$ref": Required[str], "summary": str, "description": str}, total=False
)


class Info(_shared.InfoFields, total=False):
    summary: str
    license: "License"


class License(TypedDict, total=False):
    name: Required[str]
    identifier: str
    url: str
