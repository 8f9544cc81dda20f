"""Making up arguments that a tool accepts, with as few fields as it allows.

A schema offers several candidates for each place. The first of each is tried, and the tool's own
validator then says which places must move on to their next.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any
from urllib.parse import unquote

from toolvane import _core
from toolvane.errors import ArgumentsError
from toolvane.problems import Problem, json_pointer, pointer_steps
from toolvane.schema.tool import Tool
from toolvane.schema.toolset import Toolset

Schema = dict[str, Any]

MAX_ROUNDS = 40
MAX_DEPTH = 12
# Bounds a schema whose required fields or least lengths multiply.
MAX_VALUES = 2000
MAX_LENGTH = 4096

_FORMATS = {
    "date": "2026-01-31",
    "date-time": "2026-01-31T12:00:00Z",
    "time": "12:00:00Z",
    "duration": "PT1H",
    "email": "ann@example.com",
    "hostname": "example.com",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    "uri": "https://example.com",
    "url": "https://example.com",
    "uuid": "00000000-0000-4000-8000-000000000000",
    "byte": "ZXhhbXBsZQ==",
}
# For patterns with lookarounds, which mostly ask for a password or forbid a prefix.
_GUESSES = ("example", "a", "1", "A", "Example-1234!")
# Java's names for classes that hold an `a`. The core's parser of patterns lacks them.
_JAVA_CLASS = re.compile(r"\\p\{(Alnum|ASCII|Graph|Print|XDigit)\}")


def example_for(tool: Tool, toolset: Toolset) -> tuple[Any, list[Problem]]:
    """The arguments that `toolset` does not hide, and what is still wrong with them."""
    can_build = tool.method is not None and not toolset.hidden_schema(tool).get("properties")

    def check(arguments: Any) -> list[Problem]:
        try:
            toolset.resolve(tool.id, arguments)
            if can_build:
                tool.request(arguments)
        except ArgumentsError as error:
            return error.problems
        return []

    return _search(toolset.schema(tool), check)


def _search(schema: Schema, check: Callable[[Any], list[Problem]]) -> tuple[Any, list[Problem]]:
    choices: Counter[str] = Counter()
    best: tuple[Any, list[Problem]] | None = None
    for _ in range(MAX_ROUNDS):
        attempt = _Attempt(schema, choices)
        value = attempt.value(schema, "", "example")
        problems = check(value)
        if best is None or len(problems) < len(best[1]):
            best = value, problems
        moving = {at for it in problems if (at := attempt.nearest_open(it.pointer)) is not None}
        if not moving:
            break
        choices.update(moving)
        # What is below a place that moves starts afresh.
        for pointer in [it for it in choices if not moving.isdisjoint(_above(it))]:
            del choices[pointer]
    assert best is not None
    return best


def _above(pointer: str) -> Iterator[str]:
    """The places that hold this one, the nearest first."""
    while pointer:
        pointer = pointer.rpartition("/")[0]
        yield pointer


class _Attempt:
    """One value, made of the candidate that `choices` numbers for each pointer."""

    def __init__(self, root: Schema, choices: Counter[str]) -> None:
        self._root = root
        self._choices = choices
        self._open: set[str] = set()
        self._room = MAX_VALUES

    def nearest_open(self, pointer: str) -> str | None:
        """The place at or above `pointer` that has another candidate."""
        return next((it for it in (pointer, *_above(pointer)) if it in self._open), None)

    def value(self, schema: Any, pointer: str, name: str) -> Any:
        self._room -= 1
        if self._room < 0 or pointer.count("/") > MAX_DEPTH:
            return None
        chosen = self._choices[pointer]
        makers = list(islice(self._makers(self._joined(schema), pointer, name), chosen + 2))
        if len(makers) > chosen + 1:
            self._open.add(pointer)
        return makers[chosen if chosen < len(makers) else 0]() if makers else None

    def _joined(self, schema: Any, depth: int = 0) -> Schema:
        """The schema with its reference followed and its `allOf` joined."""
        self._room -= depth > 1
        if not isinstance(schema, dict) or depth > MAX_DEPTH or self._room < 0:
            return {}
        own = {key: it for key, it in schema.items() if key not in ("$ref", "allOf")}
        parts = list(schema.get("allOf", ()))
        if steps := pointer_steps(unquote(schema.get("$ref", ""))):
            parts.append(self._root.get("$defs", {}).get(steps[-1]))
        joined: Schema = {}
        for part in parts:
            joined = _both(joined, self._joined(part, depth + 1))
        return _both(joined, own)

    def _makers(
        self, schema: Schema, pointer: str, name: str, depth: int = 0
    ) -> Iterator[Callable[[], Any]]:
        def constant(value: Any) -> Callable[[], Any]:
            return lambda: value

        if "const" in schema or "enum" in schema:
            listed = [schema["const"]] if "const" in schema else schema["enum"]
            usual = schema.get("default")
            yield from map(constant, sorted(listed, key=lambda it: (it in (None, ""), it != usual)))
            return
        stated = [*schema.get("examples", ())[:1], schema.get("default")]
        yield from (constant(it) for it in stated if it not in (None, "", [], {}))
        if (union := "oneOf" if "oneOf" in schema else "anyOf") in schema and depth < 3:
            rest = {k: it for k, it in schema.items() if k not in (union, "examples", "default")}
            branches = [_both(rest, self._joined(it)) for it in schema[union][:MAX_ROUNDS]]
            branches.sort(key=lambda it: it.get("type") == "null")
            for branch in branches:
                yield from islice(self._makers(branch, pointer, name, depth + 1), 4)
            return
        match _type_of(schema):
            case "object":
                yield from self._objects(schema, pointer)
            case "array":
                yield from self._arrays(schema, pointer, name)
            case "integer" | "number":
                yield from map(constant, _numbers(schema))
            case "boolean":
                yield from map(constant, (True, False))
            case "null":
                yield constant(None)
            case _:
                yield from map(constant, _texts(schema, name))

    def _objects(self, schema: Schema, pointer: str) -> Iterator[Callable[[], Any]]:
        properties, other = schema.get("properties", {}), schema.get("additionalProperties")

        def maker(*keys: str) -> Callable[[], Any]:
            return lambda: {
                key: self.value(properties.get(key, other), pointer + json_pointer([key]), key)
                for key in keys
            }

        required = list(dict.fromkeys(schema.get("required", ())))
        optional = [key for key in properties or ["key"] if key not in required]
        lacking = max(0, int(schema.get("minProperties", 0)) - len(required))
        yield maker(*required, *optional[:lacking])
        # A field may tell the branches of a union apart, or keep the object from being empty.
        yield from (maker(*required, key) for key in optional[:2])
        if len(optional) > 2:
            yield maker(*required, *optional)

    def _arrays(self, schema: Schema, pointer: str, name: str) -> Iterator[Callable[[], Any]]:
        def items(count: int) -> list[Any]:
            schemas = chain(schema.get("prefixItems", ()), [schema.get("items")] * count)
            if schema.get("uniqueItems"):
                for at in range(1, count):
                    self._choices.setdefault(f"{pointer}/{at}", at)
            places = enumerate(islice(schemas, count))
            return [self.value(it, f"{pointer}/{at}", name) for at, it in places]

        least = min(int(schema.get("minItems", 0)), MAX_VALUES)
        yield lambda: items(max(least, 1))
        if least == 0:
            yield list


def _both(a: Schema, b: Schema) -> Schema:
    joined = a | b
    if "required" in a and "required" in b:
        joined["required"] = [*a["required"], *b["required"]]
    if "properties" in a and "properties" in b:
        first, second = a["properties"], b["properties"]
        shared = {key: {"allOf": [it, second[key]]} for key, it in first.items() if key in second}
        joined["properties"] = first | second | shared
    return joined


def _type_of(schema: Schema) -> str:
    given = schema.get("type") or []
    if types := [given] if isinstance(given, str) else given:
        return min(types, key=lambda it: it == "null")
    if "properties" in schema or "required" in schema:
        return "object"
    return "array" if "items" in schema else "string"


def _numbers(schema: Schema) -> Iterator[Any]:
    low: Any = schema.get("minimum", schema.get("exclusiveMinimum", -math.inf))
    high: Any = schema.get("maximum", schema.get("exclusiveMaximum", math.inf))
    near = min(max(1, low), high)
    # A bound may be past the range of a float.
    with suppress(OverflowError):
        if step := schema.get("multipleOf"):
            yield from (step * (int(near) // step + more) for more in (0, 1))
    with suppress(OverflowError):
        yield from (it for it in (near, int(near) + 1, int(near) - 1) if low <= it <= high)
        if -math.inf < low < high < math.inf:
            yield (float(low) + float(high)) / 2


def _texts(schema: Schema, name: str) -> Iterator[str]:
    least = min(max(1, int(schema.get("minLength", 1))), MAX_LENGTH)
    most = int(schema.get("maxLength", MAX_LENGTH))
    is_encoded = schema.get("contentEncoding") == "base64"
    if known := _FORMATS.get("byte" if is_encoded else schema.get("format", "")):
        yield known
    yield name.ljust(least, "x")[:most]
    if "pattern" not in schema:
        yield "1" * least
        return
    if (text := _core.matching_text(_JAVA_CLASS.sub("a", schema["pattern"]), least)) is not None:
        # A pattern without an anchor leaves room after its match.
        yield text.ljust(least, text[-1:] or "a")
    yield from (guess.ljust(least, guess[-1])[:most] for guess in _GUESSES)
