"""Seeded random values for a schema. They mostly fit it; a validator has the last word."""

import json

from judges.provider_rules import target

FORMATS = {
    "byte": "b2Fr",
    "date-time": "2031-05-06T07:08:09Z",
    "date": "2031-05-06",
    "time": "07:08:09Z",
    "duration": "P3D",
    "email": "ada@example.com",
    "uri": "https://example.com/a",
    "uuid": "123e4567-e89b-42d3-a456-426614174000",
}
WORDS = ["oak", "Elm7", "12", "null", "{}", 'a "b"\n', "é語", "A", "ab-cd", "123456789012"]
ANYTHING = [7, "free", "5", True, None, [1, "a"], {"k": {"j": None}}]


class Instances:
    """`model` makes it follow a definition's words about JSON text, as a model would."""

    def __init__(self, root, random, *, model=False):
        self.root, self.random, self.model = root, random, model

    def make(self):
        self.left = 60
        return self.value(self.root, 0)

    def value(self, schema, depth):
        self.left -= 1
        if not isinstance(schema, dict):
            return self.random.choice(ANYTHING)
        if depth > 40:
            raise RecursionError("the schema requires itself")
        if "$ref" in schema:
            return self.joined(schema, "$ref", [target(self.root, schema["$ref"])], depth)
        if "allOf" in schema:
            return self.joined(schema, "allOf", schema["allOf"], depth)
        for union in ("oneOf", "anyOf"):
            if union in schema:
                # The last branch is null if any is, and so ends a recursion.
                branch = self.random.choice(schema[union]) if self.left > 0 else schema[union][-1]
                return self.joined(schema, union, [branch], depth)
        if schema.get("nullable") and self.random.random() < 0.3:
            return None
        if "const" in schema:
            return schema["const"]
        if schema.get("enum"):
            return self.random.choice(schema["enum"])
        kind = schema.get("type")
        if kind == "object" or (
            kind is None and schema.keys() & {"properties", "required", "additionalProperties"}
        ):
            return self.record(schema, depth + 1)
        if kind == "array" or (kind is None and schema.keys() & {"items", "prefixItems"}):
            return self.list(schema, depth + 1)
        return self.scalar(schema, kind)

    def joined(self, schema, keyword, members, depth):
        whole = {key: value for key, value in schema.items() if key != keyword}
        for member in members:
            for key, value in member.items() if isinstance(member, dict) else ():
                if key == "properties":
                    whole[key] = value | whole.get(key, {})
                elif key == "required":
                    whole[key] = whole.get(key, []) + value
                elif key in ("$ref", "oneOf", "anyOf", "allOf") and key in whole:
                    whole["allOf"] = [*whole.get("allOf", ()), {key: value}]
                else:
                    whole.setdefault(key, value)
        return self.value(whole, depth + 1)

    def wants(self, chance):
        return self.left > 0 and self.random.random() < chance

    def record(self, schema, depth):
        properties, rest = schema.get("properties", {}), schema.get("additionalProperties")
        chance = min(0.8, 6 / (len(properties) or 1))
        names = [*schema.get("required", ()), *(name for name in properties if self.wants(chance))]
        if rest not in (None, False) and self.wants(0.7):
            names += ["extra one", "$2"]
        return {
            name: self.value(properties.get(name, rest), depth) for name in dict.fromkeys(names)
        }

    def list(self, schema, depth):
        if "prefixItems" in schema:
            return [self.value(position, depth) for position in schema["prefixItems"]]
        length = max(int(schema.get("minItems", 0)), self.wants(0.8) + self.wants(0.3))
        items = [self.value(schema.get("items"), depth) for _ in range(min(length, 20))]
        if self.model and schema.get("items", {}) is not True and is_entry(schema.get("items", {})):
            items = list({item["key"]: item for item in items}.values())
        return items[: int(schema.get("maxItems", 20))]

    def scalar(self, schema, kind):
        match kind:
            case "null":
                return None
            case "boolean":
                return self.random.random() < 0.5
            case "integer" | "number":
                step = schema.get("multipleOf", 1)
                low = schema.get("minimum", schema.get("exclusiveMinimum", 0))
                number = (int(max(low, -1e6) // step) + 1) * step
                return min(number, schema.get("maximum", number))
            case "string":
                return self.text(schema)
        return self.random.choice(ANYTHING)

    def text(self, schema):
        said = schema.get("description", "") if self.model else ""
        if "as JSON text" in said:
            return (
                "[]" if "An array, as" in said else "{}" if "An object" in said else json.dumps(7)
            )
        if schema.get("format") in FORMATS:
            return FORMATS[schema["format"]]
        examples = [example for example in schema.get("examples", ()) if isinstance(example, str)]
        text = self.random.choice(examples if examples and "pattern" in schema else WORDS)
        return text.ljust(min(int(schema.get("minLength", 0)), 999), "a")[
            : int(min(schema.get("maxLength", 999), 999))
        ]


def is_entry(schema):
    return schema.get("required") == ["key", "value"] and schema["properties"]["key"] == {
        "type": "string"
    }
