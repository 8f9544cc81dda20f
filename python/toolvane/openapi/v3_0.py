"""OpenAPI 3.0."""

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
from toolvane.openapi.v2_0 import Info as Info
from toolvane.openapi.v2_0 import License as License
from toolvane.openapi.v2_0 import Reference as Reference


class Document(_shared.DocumentFields3, total=False):
    info: Required["Info"]
    paths: Required["dict[str, PathItem]"]
    components: "Components"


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
    responses: Required["dict[str, Response | Reference]"]
    callbacks: "dict[str, dict[str, PathItem] | Reference]"
    servers: "list[Server]"


class Parameter(_shared.ParameterFields3, total=False):
    schema: "Schema | Reference"
    content: "dict[str, MediaType]"
    examples: "dict[str, Example | Reference]"


class RequestBody(TypedDict, total=False):
    description: str
    content: Required["dict[str, MediaType]"]
    required: bool


class MediaType(TypedDict, total=False):
    schema: "Schema | Reference"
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
    parameters: dict[str, Any]


class Header(_shared.HeaderFields3, total=False):
    allowEmptyValue: bool
    allowReserved: bool
    style: Literal["simple"]
    schema: "Schema | Reference"
    content: "dict[str, MediaType]"
    examples: "dict[str, Example | Reference]"


class SecurityScheme(_shared.SchemeFields3, total=False):
    type: Required[Literal["apiKey", "http", "oauth2", "openIdConnect"]]


_SchemaKeys = TypedDict("_SchemaKeys", {"not": "Schema | Reference"}, total=False)


class Schema(_shared.SchemaFields3, _shared.BoundFlags, _SchemaKeys, total=False):
    type: Literal["string", "number", "integer", "boolean", "array", "object"]
    nullable: bool
    items: "Schema | Reference"
    properties: "dict[str, Schema | Reference]"
    additionalProperties: "Schema | Reference | bool"
    allOf: "list[Schema | Reference]"
    anyOf: "list[Schema | Reference]"
    oneOf: "list[Schema | Reference]"
