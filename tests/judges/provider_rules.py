"""The providers' published rules for tool definitions, written without regard to the engine.

`check` raises AssertionError with the rule that a definition breaks.
"""

import json
import re
import warnings
from collections import Counter
from urllib.parse import unquote

MODES = [
    ("openai", False),
    ("openai", True),
    ("openai-responses", False),
    ("openai-responses", True),
    ("anthropic", False),
    ("anthropic", True),
    ("gemini", False),
    ("llama", False),
    ("llama", True),
    ("mcp", False),
    ("openapi-3.0", False),
    ("openapi-3.1", False),
]
MODE_IDS = [dialect + "-strict" * strict for dialect, strict in MODES]

TYPES = {"string", "number", "integer", "boolean", "object", "array", "null"}
FORMATS = {"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}
BOUNDS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
LENGTHS = {"minLength", "maxLength", "minItems", "maxItems"}
# All that Ollama keeps. It has no `$ref`, nor a pattern, which llama.cpp refuses if unanchored.
OLLAMA = {"type", "description", "enum", "items", "properties", "required", "anyOf"}
CLOSED = OLLAMA | {"additionalProperties"}
OPENAI_STRICT = CLOSED | BOUNDS | {"$ref", "$defs", "pattern", "format", "minItems", "maxItems"}
ANTHROPIC_STRICT = CLOSED | {"const", "default", "pattern", "format", "minItems"}
GEMINI = OLLAMA | LENGTHS | {"nullable", "format", "pattern", "default", "minimum", "maximum"}
OPENAPI_3_0 = GEMINI | CLOSED | BOUNDS | {"oneOf", "allOf", "not", "title", "example", "deprecated"}
OPENAPI_3_0 |= {"uniqueItems", "minProperties", "maxProperties", "readOnly", "writeOnly"}

NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")
MCP_NAME = re.compile(r"[A-Za-z0-9_.-]{1,128}")
ANTHROPIC_KEY = re.compile(r"[A-Za-z0-9_.-]{1,64}")
GEMINI_KEY = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,63}")
LOOKAROUND_BACKREFERENCE_OR_BOUNDARY = re.compile(r"(?<!\\)(\\\\)*(\(\?<?[=!]|\\[1-9bBk])")

ONE = {"items", "additionalProperties", "not", "if", "then", "else", "contains", "propertyNames"}
ONE |= {"unevaluatedItems", "unevaluatedProperties", "contentSchema"}
MANY = {"anyOf", "oneOf", "allOf", "prefixItems"}
NAMED = {"properties", "$defs", "patternProperties", "dependentSchemas"}
HOLDERS = ONE | MANY | NAMED


def size(value):
    return len(json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode())


def children(schema):
    for keyword in HOLDERS.intersection(schema):
        value = schema[keyword]
        yield from [value] if keyword in ONE else value if keyword in MANY else value.values()


def nodes(root):
    found = [root]
    for schema in found:
        found.extend(
            child for child in children(schema) if child is not True and child is not False
        )
    return found


def target(root, reference):
    assert reference.startswith("#/$defs/"), reference
    return root["$defs"][unquote(reference.removeprefix("#/$defs/"))]


def as_json_schema(schema):
    """A dialect's schema with OpenAPI 3.0's spellings in those of JSON Schema."""
    for node in nodes(schema):
        if node.pop("nullable", False):
            node["type"] = [node["type"], "null"]
            node.get("enum", []).append(None)
        for flag, bound in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")]:
            if node.get(flag) is True:
                node[flag] = node.pop(bound)
    return schema


def open_envelope(dialect, strict, definition):
    """Checks all but the schemas, and returns them, that of the input first."""
    if dialect in ("openai", "llama"):
        assert definition.keys() == {"type", "function"}
        definition = {"type": definition["type"], **definition["function"]}
    name, description = definition["name"], definition["description"]
    assert (MCP_NAME if dialect == "mcp" else NAME).fullmatch(name), name
    assert isinstance(description, str)
    rest = {key: value for key, value in definition.items() if key not in ("name", "description")}
    match dialect:
        case "openai" | "openai-responses" | "llama":
            assert rest == {"type": "function", "strict": strict, "parameters": rest["parameters"]}
            assert dialect == "llama" or len(description) <= 1024
        case "anthropic":
            assert rest.pop("strict", False) is strict
            assert rest.keys() == {"input_schema"}
        case "gemini":
            assert rest.keys() <= {"parameters"}
        case "mcp":
            assert rest.keys() <= {"title", "inputSchema", "outputSchema", "annotations"}
            assert rest.get("outputSchema", {"type": "object"})["type"] == "object"
    keys = ("parameters", "input_schema", "inputSchema", "outputSchema", "output")
    return [rest[key] for key in keys if key in rest]


def check(dialect, strict, definition, budget=16 * 1024):
    assert size(definition) <= budget, "over budget"
    check_schemas(dialect, strict, open_envelope(dialect, strict, definition))


def check_schemas(dialect, strict, schemas):
    if dialect == "gemini" and not schemas:
        return
    assert schemas[0]["type"] == "object"
    if not dialect.startswith(("mcp", "openapi")):
        assert not schemas[0].keys() & {"oneOf", "anyOf", "allOf", "enum", "not"}, "root union"
    for root in schemas:
        every = nodes(root)
        for schema in every:
            well_formed(schema, root, draft_4=dialect == "openapi-3.0")
        match dialect.removesuffix("-responses"), strict:
            case "openai", False:
                arrays_have_items(every)
                python_patterns(every)
            case "openai", True:
                python_patterns(every)
                openai_strict(root, every)
            case "anthropic", False:
                keys_match(every, ANTHROPIC_KEY)
            case "anthropic", True:
                anthropic_strict(every)
            case "gemini", False:
                gemini(root, every)
            case "llama", False:
                only(every, OLLAMA)
            case "llama", True:
                only(every, CLOSED)
                closed(every, all_required=True)
            case "openapi-3.0", False:
                only(every, OPENAPI_3_0)
                flagged_null(every)


def well_formed(schema, root, draft_4):
    for keyword, value in schema.items():
        if keyword == "type":
            assert TYPES.issuperset(value if isinstance(value, list) else [value]), value
        elif keyword in ("description", "title", "format", "pattern"):
            assert isinstance(value, str), keyword
        elif keyword == "required":
            assert all(isinstance(name, str) for name in value)
            assert len(set(value)) == len(value)
        elif keyword == "$ref":
            target(root, value)
        elif keyword in MANY:
            assert isinstance(value, list), keyword
            assert value, keyword
        elif keyword in ("enum", "examples"):
            assert isinstance(value, list), keyword
        elif keyword in LENGTHS:
            assert value >= 0, keyword
            assert value == int(value), keyword
        elif keyword in BOUNDS:
            is_flag = draft_4 and keyword.startswith("exclusive")
            assert type(value) in ((bool,) if is_flag else (int, float)), keyword


def only(every, keywords):
    for schema in every:
        assert schema.keys() <= keywords, schema.keys() - keywords
        assert isinstance(schema.get("type", ""), str), "a list of types"
        assert schema.get("properties", {}).keys() >= set(schema.get("required", ()))
        # OpenAPI 3.0 allows this. Anthropic refuses it, and llama.cpp mishandles it.
        if keywords is not OPENAPI_3_0 and "anyOf" in schema:
            assert not schema.keys() & {"type", "properties"}, "keywords beside a union"
    arrays_have_items(every)


def arrays_have_items(every):
    for schema in every:
        if schema.get("type") == "array" or "prefixItems" in schema:
            assert isinstance(schema.get("items"), dict), "an array without items"


def python_compiles(pattern):
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, OverflowError, RecursionError):
        return False
    return True


def python_patterns(every):
    for schema in every:
        for pattern in [schema.get("pattern", ""), *schema.get("patternProperties", ())]:
            assert python_compiles(pattern), pattern


def keys_match(every, pattern):
    for schema in every:
        for key in schema.get("properties", ()):
            assert pattern.fullmatch(key), key


def typed(every):
    assert all(schema.keys() & {"type", "anyOf", "$ref"} for schema in every), "no type"


def closed(every, all_required):
    typed(every)
    for schema in every:
        if schema.get("type") == "object":
            assert schema["additionalProperties"] is False
            assert not all_required or schema["properties"].keys() == set(schema["required"])


def flagged_null(every):
    for schema in every:
        assert schema.get("type") != "null"
        assert "nullable" not in schema or "type" in schema


def levels(schema, root, known):
    """How many objects and arrays lie within one another, going round no circle."""
    if reference := schema.get("$ref"):
        if reference not in known:
            known[reference] = 0
            known[reference] = levels(target(root, reference), root, known)
        return known[reference]
    inner = [*schema.get("properties", {}).values(), *schema.get("anyOf", ())]
    inner += [schema["items"]] if "items" in schema else []
    deepest = max((levels(child, root, known) for child in inner), default=0)
    return deepest + (schema.get("type") in ("object", "array"))


def is_recursive(root):
    def references(schema):
        return {node["$ref"].rpartition("/")[2] for node in nodes(schema) if "$ref" in node}

    edges = {name: references(schema) for name, schema in root.get("$defs", {}).items()}
    while ends := [name for name, targets in edges.items() if not targets & edges.keys()]:
        for name in ends:
            del edges[name]
    return bool(edges)


def openai_strict(root, every):
    only(every, OPENAI_STRICT)
    closed(every, all_required=True)
    counts = Counter()
    for schema in every:
        assert "$ref" not in schema or len(schema) == 1, "siblings of $ref"
        assert schema.get("format", "date") in FORMATS
        names = [*schema.get("properties", ()), *schema.get("$defs", ())]
        literals = [str(value) for value in schema.get("enum", ())]
        if names or literals:
            assert not any('"' in text or "\n" in text for text in literals)
            assert len(literals) <= 250 or sum(map(len, literals)) <= 15_000
            counts["properties"] += len(schema.get("properties", ()))
            counts["values"] += len(literals)
            counts["characters"] += sum(map(len, names + literals))
    assert counts <= Counter(properties=5000, values=1000, characters=120_000), counts
    # A recursive schema has no depth, so there each definition is measured by itself.
    known = (
        dict.fromkeys((s["$ref"] for s in every if "$ref" in s), 0) if is_recursive(root) else {}
    )
    for start in [root, *root.get("$defs", {}).values()]:
        assert levels(start, root, known) <= 10, "too deep"


def anthropic_strict(every):
    only(every, ANTHROPIC_STRICT)
    closed(every, all_required=False)
    keys_match(every, ANTHROPIC_KEY)
    optional = unions = 0
    for schema in every:
        assert schema.get("format", "uri") in FORMATS | {"uri"}
        assert schema.get("minItems", 0) <= 1
        assert not any(isinstance(value, dict | list) for value in schema.get("enum", ()))
        assert not LOOKAROUND_BACKREFERENCE_OR_BOUNDARY.search(schema.get("pattern", ""))
        optional += len(schema.get("properties", ())) - len(schema.get("required", ()))
        unions += "anyOf" in schema
    assert optional <= 24, (optional, unions)
    assert unions <= 16, (optional, unions)


def gemini(root, every):
    def depth(schema):
        return 1 + max(map(depth, children(schema)), default=0)

    only(every, GEMINI)
    typed(every)
    flagged_null(every)
    keys_match(every, GEMINI_KEY)
    for schema in every:
        assert "anyOf" not in schema or len(schema) == 1, "Vertex takes nothing beside anyOf"
        assert schema.get("type") != "object" or schema.get("properties"), "no properties"
        if "enum" in schema:
            assert schema["type"] == "string"
            assert all(isinstance(v, str) for v in schema["enum"])
    assert len(every) <= 32 or depth(root) <= 32
