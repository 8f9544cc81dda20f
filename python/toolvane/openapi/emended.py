"""The emended form: OpenAPI 3.1 with no Reference Objects, type lists or local definitions."""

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
from toolvane.openapi.v3_1 import Info as Info
from toolvane.openapi.v3_1 import License as License
from toolvane.openapi.v3_1 import Link as Link
from toolvane.openapi.v3_1 import SecurityScheme as SecurityScheme


class Document(_shared.DocumentFields3, total=False):
    info: Required["Info"]
    jsonSchemaDialect: str
    paths: "dict[str, PathItem]"
    webhooks: "dict[str, PathItem]"
    components: "Components"


class Components(TypedDict, total=False):
    schemas: "dict[str, Schema | bool]"
    responses: "dict[str, Response]"
    parameters: "dict[str, Parameter]"
    examples: "dict[str, Example]"
    requestBodies: "dict[str, RequestBody]"
    headers: "dict[str, Header]"
    securitySchemes: "dict[str, SecurityScheme]"
    links: "dict[str, Link]"
    callbacks: "dict[str, dict[str, PathItem]]"
    pathItems: "dict[str, PathItem]"


class PathItem(_shared.PathFields3, total=False):
    get: "Operation"
    put: "Operation"
    post: "Operation"
    delete: "Operation"
    options: "Operation"
    head: "Operation"
    patch: "Operation"
    trace: "Operation"


class Operation(_shared.OperationFields, total=False):
    parameters: "list[Parameter]"
    requestBody: "RequestBody"
    responses: "dict[str, Response]"
    callbacks: "dict[str, dict[str, PathItem]]"
    servers: "list[Server]"


class Parameter(_shared.ParameterFields3, total=False):
    schema: "Schema | bool"
    content: "dict[str, MediaType]"
    examples: "dict[str, Example]"


class RequestBody(TypedDict, total=False):
    description: str
    content: Required["dict[str, MediaType]"]
    required: bool


class MediaType(TypedDict, total=False):
    schema: "Schema | bool"
    example: Any
    examples: "dict[str, Example]"
    encoding: "dict[str, Encoding]"


class Encoding(_shared.EncodingFields3, total=False):
    headers: "dict[str, Header]"


class Response(TypedDict, total=False):
    description: Required[str]
    headers: "dict[str, Header]"
    content: "dict[str, MediaType]"
    links: "dict[str, Link]"


class Header(_shared.HeaderFields3, total=False):
    style: Literal["simple"]
    schema: "Schema | bool"
    content: "dict[str, MediaType]"
    examples: "dict[str, Example]"


_SchemaKeys = TypedDict(
    "_SchemaKeys",
    {"not": "Schema | bool", "if": "Schema | bool", "else": "Schema | bool"},
    total=False,
)


class Schema(_shared.SchemaFields31, _SchemaKeys, total=False):
    type: Literal["string", "number", "integer", "boolean", "array", "object", "null"]
    items: "Schema | bool"
    prefixItems: "list[Schema | bool]"
    properties: "dict[str, Schema | bool]"
    additionalProperties: "Schema | bool"
    patternProperties: "dict[str, Schema | bool]"
    dependentSchemas: "dict[str, Schema | bool]"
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
