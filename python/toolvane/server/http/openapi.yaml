openapi: 3.1.0
info:
  title: toolvane
  version: "0"
  description: >-
    Search a catalog of API operations and MCP tools, get their definitions for a language model,
    call them, and validate or convert OpenAPI specs.
servers:
  - url: /
security:
  - token: []

paths:
  /api/search:
    get:
      operationId: searchTools
      summary: Search for tools that fit a request
      tags: [search]
      parameters:
        - {name: q, in: query, required: true, schema: {$ref: "#/components/schemas/Request"}}
        - {name: server, in: query, schema: {$ref: "#/components/schemas/Hint"}}
        - {name: k, in: query, schema: &k {type: integer, minimum: 1, maximum: 100, default: 5, description: How many hits to return.}}
        - {name: rerank, in: query, schema: &rerank {type: boolean, default: false, description: Slower and more accurate.}}
        - {name: explain, in: query, schema: &explain {type: boolean, default: false, description: Say what each score rests on.}}
        - {name: servers, in: query, schema: &servers {type: array, maxItems: 100, items: {type: string, minLength: 1, maxLength: 512}, description: Only servers whose id fits one of these patterns. * and ? are wildcards.}}
        - {name: method, in: query, schema: &method {type: array, maxItems: 100, items: {type: string, pattern: "^[A-Za-z_-]+$", maxLength: 512}, description: Only tools with one of these HTTP methods. Repeat the parameter for several.}}
        - {name: tag, in: query, schema: &tag {type: array, maxItems: 100, items: {type: string, minLength: 1, maxLength: 512}, description: Only tools with one of these tags.}}
        - {name: read_only, in: query, schema: &read_only {type: boolean, default: false, description: Only tools that change nothing.}}
        - {name: own, in: query, schema: {type: boolean, default: false, description: Only tools that the caller may call or ask for.}}
      responses:
        "200":
          description: The best tools, best first.
          content: {application/json: {schema: {$ref: "#/components/schemas/Hits"}}}
        4XX: &refused {$ref: "#/components/responses/Refused"}
        "503": &busy {$ref: "#/components/responses/Busy"}

  /api/search/batch:
    post:
      operationId: searchToolsInBatch
      summary: Run a batch of searches at once
      tags: [search]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [requests]
              additionalProperties: false
              properties:
                requests:
                  type: array
                  maxItems: 100
                  items:
                    type: object
                    required: [q]
                    additionalProperties: false
                    properties:
                      q: {$ref: "#/components/schemas/Request"}
                      server: {$ref: "#/components/schemas/Hint"}
                k: *k
                rerank: *rerank
                explain: *explain
                servers: *servers
                method: *method
                tag: *tag
                read_only: *read_only
      responses:
        "200":
          description: The hits of each request, in the order of the requests.
          content:
            application/json:
              schema:
                type: object
                required: [results]
                properties:
                  results: {type: array, items: {$ref: "#/components/schemas/Hits"}}
        4XX: *refused
        "503": *busy

  /api/catalog:
    get:
      operationId: getCatalog
      summary: Count the catalog's tools and servers
      tags: [catalog]
      responses:
        "200":
          description: The catalog as it is now. For a team's user, this and the lists have only its own part.
          content:
            application/json:
              schema:
                type: object
                required: [version, revision, tools, servers, user, configured, dialects, strict_dialects]
                properties:
                  version: {type: string, description: toolvane's version.}
                  revision: {type: string, description: Changes with each commit.}
                  tools: {type: integer}
                  servers: {type: integer}
                  user: {type: [string, "null"], description: The caller's name in a team.}
                  configured: {type: array, items: {type: string}, description: The servers that can be called.}
                  dialects: {type: array, items: {type: string}}
                  strict_dialects: {type: array, items: {type: string}, description: Those with a strict mode.}
        4XX: *refused
        "503": *busy

  /api/servers:
    get:
      operationId: listServers
      summary: List the catalog's servers
      tags: [catalog]
      parameters:
        - {name: q, in: query, schema: {type: string, maxLength: 512, description: Words that the id or the title must hold.}}
        - {name: health, in: query, schema: {type: boolean, default: false, description: Give each server's health. Sorting or filtering by it does too.}}
        - {name: sort, in: query, schema: {type: string, enum: [id, tools, findings, errors, poor_tools, repairs], default: id, description: "By id with the configured ones first, or by a count with the largest first."}}
        - {name: having, in: query, schema: {type: string, enum: [findings, errors, repairs], description: Only servers that have some.}}
        - {name: rule, in: query, schema: {type: string, maxLength: 512, description: Only servers with a finding of this code. Sorting by findings then counts only those.}}
        - &offset {name: offset, in: query, schema: {type: integer, minimum: 0, maximum: 1000000000, default: 0}}
        - &limit {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 500, default: 50}}
      responses:
        "200":
          description: A page of servers.
          content:
            application/json:
              schema:
                type: object
                required: [total, servers]
                properties:
                  total: {type: integer}
                  servers: {type: array, items: {$ref: "#/components/schemas/Server"}}
        4XX: *refused
        "503": *busy

  /api/servers/{id}:
    get:
      operationId: getServer
      summary: Get a server, with what was repaired or left out of its spec
      tags: [catalog]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string, description: The server's id.}}
      responses:
        "200":
          description: The server.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Server"
                  - type: object
                    required: [notes, note_counts, skipped]
                    properties:
                      notes: {type: array, items: {$ref: "#/components/schemas/Note"}, description: The first 20 of each code.}
                      note_counts: &note_counts {type: object, additionalProperties: {type: integer}}
                      skipped: &skipped
                        type: array
                        description: The operations that gave no tool.
                        items:
                          type: object
                          properties:
                            pointer: {type: [string, "null"]}
                            reason: {type: string}
        4XX: *refused
        "503": *busy

  /api/notes:
    get:
      operationId: listNotes
      summary: List the repairs and losses of a server's spec
      tags: [catalog]
      parameters:
        - &server {name: server, in: query, required: true, schema: {type: string, description: The server's id.}}
        - &code {name: code, in: query, schema: {type: string, description: Only those with this code.}}
        - *offset
        - *limit
      responses:
        "200":
          description: A page of notes.
          content:
            application/json:
              schema:
                type: object
                required: [total, notes]
                properties:
                  total: {type: integer}
                  notes: {type: array, items: {$ref: "#/components/schemas/Note"}}
        4XX: *refused
        "503": *busy

  /api/findings:
    get:
      operationId: listFindings
      summary: List what lint finds in a server
      tags: [catalog]
      parameters: [*server, *code, *offset, *limit]
      responses:
        "200":
          description: A page of findings.
          content:
            application/json:
              schema:
                type: object
                required: [total, rules, findings]
                properties:
                  total: {type: integer}
                  rules:
                    type: array
                    description: All of the server's findings, counted by code. Codes with errors come first.
                    items:
                      type: object
                      required: [code, findings, errors]
                      properties: {code: {type: string}, findings: {type: integer}, errors: {type: integer}}
                  findings:
                    type: array
                    items:
                      allOf:
                        - $ref: "#/components/schemas/Problem"
                        - {type: object, properties: {tool: {type: [string, "null"], description: The name of the tool that has it.}}}
        4XX: *refused
        "503": *busy

  /api/lint:
    get:
      operationId: countFindings
      summary: Count what lint finds in all servers, by rule
      description: Servers are linted in the background from the first request on. Ask again until `linted` equals `servers`.
      tags: [catalog]
      responses:
        "200":
          description: The counts for the servers that are linted so far.
          content:
            application/json:
              schema:
                type: object
                required: [servers, linted, clean, failing, repaired, rules]
                properties:
                  servers: {type: integer}
                  linted: {type: integer}
                  clean: {type: integer, description: Servers without a finding.}
                  failing: {type: integer, description: Servers with an error.}
                  repaired: {type: integer, description: Servers whose spec needed a repair.}
                  rules:
                    type: array
                    description: The one that most servers break comes first.
                    items:
                      type: object
                      required: [code, servers, findings]
                      properties: {code: {type: string}, servers: {type: integer}, findings: {type: integer}}
        4XX: *refused
        "503": *busy

  /api/tools:
    get:
      operationId: listTools
      summary: List the tools of a server
      tags: [catalog]
      parameters:
        - *server
        - {name: q, in: query, schema: {type: string, maxLength: 512, description: "Words that the name, method, path or summary must hold."}}
        - *offset
        - *limit
      responses:
        "200":
          description: A page of tools, in the order of their spec.
          content:
            application/json:
              schema:
                type: object
                required: [total, tools]
                properties:
                  total: {type: integer}
                  tools: {type: array, items: {$ref: "#/components/schemas/Card"}}
        4XX: *refused
        "503": *busy

  /api/tools/{id}:
    get:
      operationId: getTool
      summary: Get a tool with its whole schemas
      tags: [catalog]
      parameters:
        - &tool_id {name: id, in: path, required: true, schema: {type: string, description: The tool's id.}}
      responses:
        "200":
          description: The tool.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Card"
                  - type: object
                    required: [description, tags, reason, input_schema, output_schema]
                    properties:
                      description: {type: string}
                      tags: {type: array, items: {type: string}}
                      reason: {type: string, description: Why it has its permission.}
                      input_schema: {type: object, description: Without the arguments that the config fixes.}
                      output_schema: {type: [object, "null"]}
        4XX: *refused
        "503": *busy

  /api/definitions/{id}:
    get:
      operationId: getDefinition
      summary: Get a tool's definition in a provider's dialect
      tags: [catalog]
      parameters:
        - *tool_id
        - {name: dialect, in: query, required: true, schema: {$ref: "#/components/schemas/Dialect"}}
        - &strict {name: strict, in: query, schema: {type: boolean, default: false, description: Rewrite the schema for constrained decoding.}}
        - {name: budget, in: query, schema: {type: integer, minimum: 1, maximum: 16777216, default: 16384, description: The most bytes that the definition may take.}}
      responses:
        "200":
          description: The definition, ready for the provider's SDK.
          content: {application/json: {schema: {type: object}}}
        4XX: *refused
        "503": *busy

  /api/examples/{id}:
    get:
      operationId: getExample
      summary: Make up arguments for a tool
      tags: [catalog]
      parameters: [*tool_id]
      responses:
        "200":
          description: As few arguments as the tool accepts.
          content:
            application/json:
              schema:
                type: object
                required: [arguments, problems]
                properties:
                  arguments: {type: object}
                  problems: {type: array, items: {$ref: "#/components/schemas/Problem"}, description: Where no fitting value was found.}
        4XX: *refused
        "503": *busy

  /api/call:
    post:
      operationId: callTool
      summary: Call a tool, or see the request that it would send
      description: >-
        Nobody can be asked for approval here, so a call that needs it is refused with 403. So is one
        that would use credentials or a local program, if the server has no token and no --no-auth.
      tags: [call]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [id]
              additionalProperties: false
              properties:
                id: {type: string, description: The tool's id.}
                arguments: {type: object, description: As the tool's input schema describes them. An object with the key $result stands for an earlier result.}
                fields: {type: array, maxItems: 100, items: {type: string, maxLength: 512}, description: Keep only these of the reply's body.}
                pages: {type: integer, minimum: 1, default: 1, description: The most pages of a list to fetch and join.}
                dry_run: {type: boolean, default: false, description: Send nothing.}
      responses:
        "200":
          description: The call was tried. `ok` says whether it succeeded.
          content:
            application/json:
              schema:
                type: object
                required: [ok, status, headers, body, complete, notes, text, handle, media]
                properties:
                  ok: {type: boolean}
                  status: {type: [integer, "null"], description: The service's own status if it replied.}
                  headers: {type: object, additionalProperties: {type: string}}
                  body: {description: "The reply, why there was none, or the request of a dry run."}
                  complete: {type: boolean, description: False if no reply came or if a limit or a timeout cut it off.}
                  notes: {type: array, items: {type: string}}
                  text: {type: string, description: "For a model: the whole result if it is small, and else a preview."}
                  handle: {type: [string, "null"], description: "Names a result that is large, paged or binary."}
                  media: &media
                    type: array
                    description: The images, and an MCP tool's other files, in base64.
                    items:
                      type: object
                      required: [type, data]
                      properties: {type: {type: string}, data: {type: string}}
        4XX: *refused
        "503": *busy

  /api/read:
    post:
      operationId: readResult
      summary: Read more of a call's result by its handle
      tags: [call]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [id]
              additionalProperties: false
              properties:
                id: {type: string, description: The result's handle.}
                query: {type: string, description: JMESPath over the whole body.}
                grep: {type: string, description: Plain text to find lines or items by.}
                offset: {type: integer, minimum: 0, description: Items or lines to skip.}
                tail: {type: integer, minimum: 1, description: Only this many last items or lines.}
      responses:
        "200":
          description: The part that was asked for.
          content:
            application/json:
              schema:
                type: object
                required: [text, handle, media]
                properties:
                  text: {type: string}
                  handle: {type: string}
                  media: *media
        4XX: *refused
        "503": *busy

  /api/spec/validate:
    post:
      operationId: validateSpec
      summary: Validate an OpenAPI or Swagger spec
      tags: [spec]
      requestBody: &spec {$ref: "#/components/requestBodies/Spec"}
      responses:
        "200":
          description: What is wrong with it.
          content:
            application/json:
              schema:
                type: object
                required: [format, valid, errors, warnings, problems]
                properties:
                  format: {type: [string, "null"], description: What it was recognised as.}
                  valid: {type: boolean}
                  errors: {type: integer}
                  warnings: {type: integer}
                  problems: {type: array, items: {$ref: "#/components/schemas/Problem"}, description: "The first 1,000, errors first."}
        4XX: *refused
        "503": *busy

  /api/spec/convert:
    post:
      operationId: convertSpec
      summary: Convert a spec to emended OpenAPI 3.1, or downgrade it
      tags: [spec]
      parameters:
        - {name: to, in: query, schema: {type: string, enum: ["3.1", "3.0", "2.0"], default: "3.1"}}
        - {name: format, in: query, schema: {type: string, enum: [json, yaml], default: json}}
      requestBody: *spec
      responses:
        "200":
          description: The converted spec, with its repairs and losses.
          content:
            application/json:
              schema:
                type: object
                required: [document, total_notes, notes, note_counts]
                properties:
                  document: {type: string, description: As text.}
                  total_notes: {type: integer}
                  notes: {type: array, items: {$ref: "#/components/schemas/Note"}, description: "The first 1,000 of each code."}
                  note_counts: *note_counts
        4XX: *refused
        "503": *busy

  /api/spec/tools:
    post:
      operationId: previewTools
      summary: Turn a spec into tool definitions, without adding it to the catalog
      tags: [spec]
      parameters:
        - {name: dialect, in: query, schema: {$ref: "#/components/schemas/Dialect", default: mcp}}
        - *strict
        - *offset
        - *limit
        - {name: all, in: query, schema: {type: boolean, default: false, description: Every tool instead of a page.}}
      requestBody: *spec
      responses:
        "200":
          description: A page of its tools, and the operations that gave none.
          content:
            application/json:
              schema:
                type: object
                required: [total, tools, skipped]
                properties:
                  total: {type: integer}
                  tools:
                    type: array
                    items:
                      allOf:
                        - $ref: "#/components/schemas/Card"
                        - type: object
                          properties:
                            definition: {type: object}
                            error: {type: string, description: Why it has no definition in this dialect.}
                  skipped: *skipped
        4XX: *refused
        "503": *busy

  /api/spec/diff:
    post:
      operationId: diffSpecs
      summary: List how a spec's tools differ from those of an older version
      tags: [spec]
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [old, spec]
              properties:
                old: &document {type: string}
                spec: *document
                overlay: &overlay {type: string, description: An OpenAPI Overlay to apply to `spec` first.}
      responses:
        "200":
          description: The changes.
          content:
            application/json:
              schema:
                type: object
                required: [total, breaking, changes]
                properties:
                  total: {type: integer}
                  breaking: {type: integer}
                  changes:
                    type: array
                    description: The first 1,000, breaking ones first.
                    items:
                      type: object
                      required: [tool, code, breaking, message, pointer]
                      properties:
                        tool: {type: string}
                        code: {type: string}
                        breaking: {type: boolean}
                        message: {type: string}
                        pointer: {type: string}
        4XX: *refused
        "503": *busy

  /healthz:
    get:
      operationId: checkHealth
      summary: Check that the server is up
      tags: [monitoring]
      security: []
      responses:
        "200":
          description: It is.
          content:
            application/json:
              schema: {type: object, required: [status], properties: {status: {const: ok}}}
        4XX: *refused

  /metrics:
    get:
      operationId: getMetrics
      summary: Get metrics for Prometheus
      tags: [monitoring]
      responses:
        "200":
          description: In Prometheus's text format.
          content: {text/plain: {schema: {type: string}}}
        4XX: *refused

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: "A user's token, a JWT of the OIDC provider, or the server's TOOLVANE_TOKEN."}

  requestBodies:
    Spec:
      required: true
      description: A spec of up to 16 MiB. Its references to files and URLs are never followed.
      content:
        application/json: {schema: {type: object}}
        application/yaml: {schema: {type: string}}
        multipart/form-data: {schema: {type: object, required: [spec], properties: {spec: *document, overlay: *overlay}}}

  responses:
    Refused:
      description: The request is refused. The message names the cause.
      content: {application/json: {schema: {$ref: "#/components/schemas/Refusal"}}}
    Busy:
      description: Too many requests are under way.
      headers:
        Retry-After: {schema: {type: integer}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Refusal"}}}

  schemas:
    Request:
      type: string
      minLength: 1
      description: What the tool should do.
      examples: [create a refund for a charge]
    Hint:
      type: string
      description: The service's name or kind. It excludes no server.
      examples: [card payments]
    Dialect:
      type: string
      description: One of the `dialects` that /api/catalog lists.
      examples: [openai]
    Permission:
      type: string
      enum: [allow, ask, deny]
      description: Whether the config lets it be called. `ask` means only with the user's approval.
    Hits:
      type: object
      required: [hits]
      properties:
        hits:
          type: array
          items:
            type: object
            required: [id, server, method, path, summary, score, confidence, variants, permission]
            properties:
              id: {type: string}
              server: {type: string}
              method: {type: [string, "null"]}
              path: {type: [string, "null"]}
              summary: {type: string}
              score: {type: number}
              confidence: {type: number, description: "From 0 to 1. Below 0.5, it probably does not fit."}
              variants: {type: array, items: {type: string}, description: The same operation in other editions of its API.}
              explanation: {type: [object, "null"]}
              permission: {$ref: "#/components/schemas/Permission"}
    Server:
      type: object
      required: [id, title, description, version, tools, configured]
      properties:
        id: {type: string}
        title: {type: string}
        description: {type: string}
        version: {type: string}
        tools: {type: integer}
        configured: {type: boolean}
        health:
          type: [object, "null"]
          description: What lint finds, if it was asked for. Null until the server is linted.
          properties:
            findings: {type: integer}
            errors: {type: integer}
            poor_tools: {type: integer, description: The tools that have a finding.}
            repairs: {type: integer}
            rules: {type: object, additionalProperties: {type: integer}, description: The findings by code.}
    Card:
      type: object
      required: [id, server, name, method, path, summary, read_only, deprecated]
      properties:
        id: {type: string}
        server: {type: string}
        name: {type: string}
        method: {type: [string, "null"]}
        path: {type: [string, "null"]}
        summary: {type: string}
        read_only: {type: boolean}
        deprecated: {type: boolean}
        permission: {$ref: "#/components/schemas/Permission"}
    Note:
      type: object
      required: [code, pointer, message]
      properties:
        code: {type: string}
        pointer: {type: string}
        message: {type: string}
    Problem:
      type: object
      required: [severity, code, message, pointer]
      properties:
        severity: {type: string, enum: [error, warning]}
        code: {type: string}
        message: {type: string}
        pointer: {type: string}
        expected: {type: [string, "null"]}
        found: {type: [string, "null"]}
        suggestion: {type: [string, "null"]}
        line: {type: [integer, "null"]}
        column: {type: [integer, "null"]}
    Refusal:
      type: object
      required: [error]
      properties:
        error:
          type: object
          required: [message]
          properties:
            message: {type: string}
            problems: {type: array, items: {$ref: "#/components/schemas/Problem"}}
