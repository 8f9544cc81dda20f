spec:
  swagger: "2.0"
  info: {title: Barn, version: "1"}
  paths: {/a: {get: {parameters: [{name: a, in: query, type: string, enum: [x, y, z]}], responses: {}}}}
  definitions: {A: {type: object, properties: {a: {type: number, minimum: 1.50}}}}
overlay:
  overlay: 1.0.0
  info: {title: Edits, version: "1", description: More}
  actions:
    - {target: "$..parameters[?match(@.name, 'a.*') && !@.required]", update: {required: true}}
    - {target: "$..[?length(@.enum) > 2 || count(@.*) == 0].enum[::2]", update: w}
    - {target: "$..[?search(value(@.type), \"^n\") && @.minimum <= 1.5]", update: {$ref: a.json}}
    - {target: $, update: {tags: [{name: a}], definitions: null}}
