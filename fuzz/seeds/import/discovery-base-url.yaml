discoveryVersion: v1
title: Barn
baseUrl: https://barn.example.com/barn/v2/
documentationLink: https://barn.example.com/docs
features: [dataWrapper]
schemas:
  Bale:
    type: object
    description: Hay.
    properties:
      dry: {type: boolean, default: "True", readOnly: true, required: true}
      sizes: {type: array, items: {type: number, maximum: "9.5", enum: ["1", "2"]}, deprecated: true}
methods:
  stack:
    httpMethod: PUT
    flatPath: /bales/{id}:stack
    apiVersion: "2024"
    deprecated: true
    parameters: {id: {location: path, type: string}, tag: {type: string, repeated: true, description: A tag.}}
    request: {$ref: Bale}
