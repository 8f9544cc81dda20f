openapi: 3.1.0
info: {title: Shop, version: "1"}
paths:
  /categories:
    get:
      operationId: listCategories
      summary: List the categories that a sale can be filed under
      responses:
        "200": {description: Each category's code and name}
  /sellers/{seller}/sales:
    post:
      operationId: createSale
      summary: Put a product on sale
      parameters:
        - {name: seller, in: path, required: true, schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Sale"}
      responses:
        "201": {description: The sale with its id}
        "422": {description: There is no such category}
components:
  schemas:
    Sale:
      type: object
      required: [title, category, variants]
      properties:
        title: {type: string, maxLength: 80}
        description: {type: string}
        category: {type: string, description: A category's code}
        variants:
          type: array
          minItems: 1
          items:
            type: object
            required: [name, price_cents, stock]
            properties:
              name: {type: string}
              price_cents: {type: integer, minimum: 1}
              stock: {type: integer, minimum: 0}
