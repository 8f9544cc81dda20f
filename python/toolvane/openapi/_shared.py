"""What the versions have in common: kinds that never changed, and the fields that others share.

A field is here only if its type is the same in each version. A digit in a name is the first version
that has those fields. `_...Keys` hold the keys that the class syntax cannot spell.
"""

from typing import Any, Literal, Required, TypedDict


class Contact(TypedDict, total=False):
    name: str
    url: str
    email: str


class ExternalDocs(TypedDict, total=False):
    url: Required[str]
    description: str


class Tag(TypedDict, total=False):
    name: Required[str]
    description: str
    externalDocs: ExternalDocs


class Xml(TypedDict, total=False):
    name: str
    namespace: str
    prefix: str
    attribute: bool
    wrapped: bool


class ServerVariable(TypedDict, total=False):
    default: Required[str]
    enum: list[str]
    description: str


class Server(TypedDict, total=False):
    url: Required[str]
    description: str
    variables: dict[str, ServerVariable]


class Example(TypedDict, total=False):
    summary: str
    description: str
    externalValue: str
    value: Any


class Discriminator(TypedDict, total=False):
    propertyName: Required[str]
    mapping: dict[str, str]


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


class OAuthFlows(TypedDict, total=False):
    implicit: ImplicitFlow
    password: TokenFlow
    clientCredentials: TokenFlow
    authorizationCode: CodeFlow


class DocumentFields(TypedDict, total=False):
    security: list[dict[str, list[str]]]
    tags: list[Tag]
    externalDocs: ExternalDocs


class DocumentFields3(DocumentFields, total=False):
    openapi: Required[str]
    servers: list[Server]


class InfoFields(TypedDict, total=False):
    title: Required[str]
    version: Required[str]
    description: str
    termsOfService: str
    contact: Contact


class PathFields3(TypedDict, total=False):
    summary: str
    description: str
    servers: list[Server]


class OperationFields(TypedDict, total=False):
    tags: list[str]
    summary: str
    description: str
    operationId: str
    externalDocs: ExternalDocs
    deprecated: bool
    security: list[dict[str, list[str]]]


class HeaderFields3(TypedDict, total=False):
    description: str
    required: bool
    deprecated: bool
    explode: bool
    example: Any


_Parameter3Keys = TypedDict(
    "_Parameter3Keys", {"in": Required[Literal["query", "header", "path", "cookie"]]}, total=False
)


class ParameterFields3(HeaderFields3, _Parameter3Keys, total=False):
    name: Required[str]
    style: Literal[
        "matrix", "label", "simple", "form", "spaceDelimited", "pipeDelimited", "deepObject"
    ]
    allowEmptyValue: bool
    allowReserved: bool


class EncodingFields3(TypedDict, total=False):
    contentType: str
    style: Literal["form", "spaceDelimited", "pipeDelimited", "deepObject"]
    explode: bool
    allowReserved: bool


class LinkFields3(TypedDict, total=False):
    operationRef: str
    operationId: str
    description: str
    requestBody: Any
    server: Server


SchemeFields3 = TypedDict(
    "SchemeFields3",
    {
        "description": str,
        "name": str,
        "in": Literal["query", "header", "cookie"],
        "scheme": str,
        "bearerFormat": str,
        "flows": OAuthFlows,
        "openIdConnectUrl": str,
    },
    total=False,
)


class ValueFields(TypedDict, total=False):
    format: str
    pattern: str
    default: Any
    enum: list[Any]
    minimum: float
    maximum: float
    multipleOf: float
    uniqueItems: bool
    minLength: int
    maxLength: int
    minItems: int
    maxItems: int


class BoundFlags(TypedDict, total=False):
    exclusiveMinimum: bool
    exclusiveMaximum: bool


class SchemaFields(ValueFields, total=False):
    title: str
    description: str
    example: Any
    readOnly: bool
    minProperties: int
    maxProperties: int
    required: list[str]
    xml: Xml
    externalDocs: ExternalDocs


class SchemaFields3(SchemaFields, total=False):
    writeOnly: bool
    deprecated: bool
    discriminator: Discriminator


_Schema31Keys = TypedDict(
    "_Schema31Keys", {"$ref": str, "$comment": str, "$vocabulary": dict[str, bool]}, total=False
)


class SchemaFields31(SchemaFields3, _Schema31Keys, total=False):
    examples: list[Any]
    const: Any
    exclusiveMinimum: float
    exclusiveMaximum: float
    minContains: int
    maxContains: int
    dependentRequired: dict[str, list[str]]
    contentEncoding: str
    contentMediaType: str
