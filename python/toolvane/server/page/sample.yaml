swagger: "2.0"
info:
  title: Lending Library
  version: "1.0"
host: library.example.com
basePath: /v1
schemes: [https]
consumes: [application/json]
produces: [application/json]
paths:
  /books:
    get:
      operationId: searchBooks
      summary: Search the shelves
      parameters:
        - name: author
          in: query
          type: string
          descripton: A part of the author's name.
        - name: genres
          in: query
          type: array
          items: {type: string, enum: [fiction, history, science]}
          collectionFormat: csv
      responses:
        "200":
          description: The books that match
          schema:
            type: array
            items: {$ref: "#/definitions/Book"}
  /books/{isbn}/loans:
    post:
      operationId: borrowBook
      summary: Borrow a book
      parameters:
        - name: isbn
          in: path
          type: string
        - name: loan
          in: body
          required: true
          schema:
            type: object
            required: [member]
            properties:
              member: {type: integer, description: The number on the card.}
              days: {type: integer, minimum: 0, exclusiveMinimum: true, default: 21}
      responses:
        "201":
          description: The book is yours for now
definitions:
  Book:
    type: object
    properties:
      isbn: {type: string}
      title: {type: string}
      due: {type: string, format: date, x-nullable: true}
