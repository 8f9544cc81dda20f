swagger: "2.0"
info: {title: Pet store, version: "1"}
paths:
  /pets/{id}:
    get:
      operationId: getPet
      summary: Get a pet
      parameters:
        - {name: id, in: path, required: true, type: integer}
      responses:
        "200": {description: The pet, schema: {$ref: "#/definitions/Pet"}}
definitions:
  Pet:
    type: object
    properties:
      name: {type: string, example: Rex}
      age: {type: integer, x-nullable: true}
