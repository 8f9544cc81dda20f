# Every kind of object that Swagger 2.0 has.
swagger: "2.0"
info:
  title: Files
  version: "1"
  contact: {name: Support, email: support@example.com}
  license: {name: Apache-2.0, url: "https://example.com/licence"}
host: example.com:8443
basePath: /v1
schemes: [https]
consumes: [application/json]
tags:
  - {name: files, externalDocs: {url: "https://example.com/docs"}}
security:
  - key: []
securityDefinitions:
  basic: {type: basic}
  key: {type: apiKey, name: key, in: header}
  implicit: {type: oauth2, flow: implicit, authorizationUrl: "https://example.com/a", scopes: {read: Read}}
  password: {type: oauth2, flow: password, tokenUrl: "https://example.com/t"}
  code: {type: oauth2, flow: accessCode, authorizationUrl: "https://example.com/a", tokenUrl: "https://example.com/t"}
parameters:
  id: {name: id, in: path, required: true, type: integer, minimum: 0, exclusiveMinimum: true}
responses:
  gone: {description: Gone, schema: {$ref: "#/definitions/File"}, examples: {application/json: {}}}
paths:
  /files/{id}:
    parameters:
      - $ref: "#/parameters/id"
    get:
      operationId: download
      tags: [files]
      security:
        - implicit: [read]
      parameters:
        - {name: parts, in: query, type: array, collectionFormat: multi, items: {type: string, enum: [a, b]}}
        - {name: X-Trace, in: header, type: string, maxLength: 9}
      responses:
        "200":
          description: The file
          schema: {type: file}
          headers:
            X-Parts: {type: array, collectionFormat: csv, items: {type: integer, multipleOf: 2}}
        default: {$ref: "#/responses/gone"}
    put:
      consumes: [multipart/form-data]
      parameters:
        - {name: file, in: formData, type: file, allowEmptyValue: true}
      responses:
        "204": {description: Stored}
    patch:
      parameters:
        - {name: changes, in: body, required: true, schema: {$ref: "#/definitions/File"}}
      responses:
        "204": {description: Changed}
definitions:
  File:
    type: object
    discriminator: kind
    required: [kind]
    additionalProperties: false
    xml: {name: file}
    properties:
      kind: {type: [string, "null"], readOnly: true}
      size: {type: array, items: [{type: integer}], allOf: [{maxItems: 2}]}
