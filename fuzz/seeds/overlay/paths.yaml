spec:
  openapi: 3.0.3
  info: {title: Shop, version: "1", x-logo: {url: a}}
  tags: [{name: a}, {name: b}, {name: c}]
  paths:
    /orders/{id}:
      parameters: [{name: id, in: path, required: true, schema: {type: integer, maximum: 1e400}}]
      get: {tags: [a, b], x-internal: true, responses: {"200": {description: OK}}}
      put: {tags: [c], responses: {default: {$ref: "#/components/responses/Error"}}}
  components: {responses: {Error: {description: Failed}}}
overlay:
  overlay: 1.1.0
  info: {title: Edits, version: "1"}
  extends: shop.yaml
  actions:
    - {target: $.info.x-logo, update: {url: b, sizes: [1]}, description: The logo}
    - {target: "$.paths['/orders/{id}'].put.tags", copy: "$.paths./orders/{id}.get.tags"}
    - {target: "$.paths.*[?@.x-internal == true]", remove: true}
    - {target: "$..tags[0,-1]", remove: true}
