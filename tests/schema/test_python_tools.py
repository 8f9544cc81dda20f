"""Tools from functions and objects, and structured replies."""

import asyncio
import copy
import datetime
import enum
import functools
import json
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Literal, NotRequired, TypedDict

import pytest
from jsonschema import Draft202012Validator
from pydantic import BaseModel, Field, field_validator

import toolvane as tv


class Size(enum.Enum):
    SMALL = "s"
    LARGE = "l"


class Address(TypedDict):
    city: str
    floor: NotRequired[int]


@dataclass
class Part:
    """A piece of an order.

    Attributes:
        label: What is printed on it.
    """

    label: str
    parts: "list[Part]" = field(default_factory=list)


class Buyer(BaseModel):
    email: str

    @field_validator("email")
    @classmethod
    def has_an_at(cls, email):
        if "@" not in email:
            raise ValueError("an email needs an @")
        return email


def order(
    buyer: Buyer,
    /,
    part: Part,
    size: Size = Size.SMALL,
    *,
    to: Address | None = None,
    day: "datetime.date | None" = None,
    speed: Literal["slow", "fast"] = "slow",
    count: Annotated[int, Field(gt=0)] = 1,
    schema: tuple[int, str] = Field((0, ""), description="A name that models reserve."),
) -> list[Part]:
    """Place an order.

    It ships at once.

    Args:
        buyer: Who pays.
        size: How big.

    Returns:
        The parts.
    """
    return locals()


GOOD = {"buyer": {"email": "a@b"}, "part": {"label": "x"}, "to": {"city": "Oslo"}}


def test_types_defaults_and_docstrings_give_the_schema():
    [tool] = tv.application(order).tools
    assert isinstance(tool, tv.Tool)
    assert (tool.id, tool.method) == ("python/order", None)
    assert tool.description == "Place an order.\n\nIt ships at once."
    schema = tool.input_schema
    members, part = schema["properties"], schema["$defs"]["Part"]
    assert list(members) == ["buyer", "part", "size", "to", "day", "speed", "count", "schema"]
    assert schema["required"] == ["buyer", "part"]
    assert members["size"] == {"$ref": "#/$defs/Size", "default": "s", "description": "How big."}
    assert members["count"] == {"type": "integer", "exclusiveMinimum": 0, "default": 1}
    assert members["schema"]["description"] == "A name that models reserve."
    assert part["description"] == "A piece of an order."
    assert part["properties"]["label"]["description"] == "What is printed on it."
    assert part["properties"]["parts"]["items"] == {"$ref": "#/$defs/Part"}
    assert schema["$defs"]["Address"]["required"] == ["city"]
    assert tool.output_schema["type"] == "array"


def test_a_call_receives_typed_values():
    more = {"size": "l", "day": "2026-01-31", "count": str(10**30), "schema": [1, "a"]}
    part = {"label": "x", "parts": [{"label": "y"}]}
    assert tv.application(order).tools[0].function(GOOD | more | {"part": part}) == {
        "buyer": Buyer(email="a@b"),
        "to": {"city": "Oslo"},
        "part": Part("x", [Part("y")]),
        "size": Size.LARGE,
        "day": datetime.date(2026, 1, 31),
        "speed": "slow",
        "count": 10**30,
        "schema": (1, "a"),
    }


@pytest.mark.parametrize(
    ("change", "pointer", "words"),
    [
        ({"buyer": {"email": "nobody"}}, "/buyer/email", "needs an @"),
        ({"buyer": {"email": "a@b", "vip": True}}, "/buyer/vip", "unknown property"),
        ({"day": "tomorrow"}, "/day", "valid date"),
        ({"colour": "red"}, "/colour", "unknown parameter"),
        ({"speed": "fats"}, "/speed", 'did you mean "fast"'),
    ],
)
def test_wrong_arguments_never_reach_the_function(change, pointer, words):
    with pytest.raises(tv.ArgumentsError, match=words) as raised:
        tv.application(order).tools[0].function(GOOD | change)
    assert [problem.pointer for problem in raised.value.problems] == [pointer]


class Counter(threading.Thread):
    total = 0

    def add(self, step: int = 1) -> int:
        """Count up.

        :param step: How far.
        """
        self.total += step
        return self.total

    async def read(self) -> int:
        return self.total

    @staticmethod
    def zero() -> int:
        return 0

    @property
    def broken(self):
        raise AssertionError

    def _private(self, untyped): ...


def test_an_objects_own_public_methods_become_tools():
    app = tv.application(Counter())
    assert [tool.id for tool in app.tools] == ["Counter/add", "Counter/read", "Counter/zero"]
    assert app.tool("add").input_schema["properties"]["step"]["description"] == "How far."
    assert app.tool("add").function({"step": 2}) == 2
    assert asyncio.run(app.tool("read").function({})) == 2


def test_wrapped_and_partial_functions():
    log = []

    def note(text: str, user: str, into: list[str] = log):
        into.append(f"{user}: {text}")

    @functools.cache
    def double(n: int) -> int:
        return 2 * n

    app = tv.application([functools.partial(note, user="ann"), double], server="mine")
    assert app.tool("mine/double").function({"n": 4}) == 8
    assert list(app.tool("note").input_schema["properties"]) == ["text", "into"]
    app.tool("note").function({"text": "hello"})
    assert log == ["ann: hello"]


def untyped(fine: int, culprit): ...
def unsupported(fine: int, culprit: threading.Event): ...
def uncallable(fine: int, culprit: list[Callable[[], int]]): ...
def unresolved(fine: int, culprit: "Nowhere"): ...  # noqa: F821
def variadic(fine: int, *culprit: int): ...


@pytest.mark.parametrize("function", [untyped, unsupported, uncallable, unresolved, variadic])
def test_a_bad_parameter_is_named(function):
    with pytest.raises(tv.UsageError, match=f"parameter 'culprit' of {function.__name__}"):
        tv.application([order, function])


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (Counter, "pass an instance"),
        (7, "no public functions"),
        (None, "no public functions"),
        ([order, order], "two functions"),
        (lambda: 1, "no name"),
    ],
)
def test_other_sources_are_refused(source, words):
    with pytest.raises(tv.UsageError, match=words):
        tv.application(source)


@pytest.mark.parametrize("dialect", ["openai", "anthropic", "gemini", "llama", "mcp"])
@pytest.mark.parametrize(
    ("annotation", "reply", "value"),
    [
        (Buyer, {"email": "a@b"}, Buyer(email="a@b")),
        (Part, {"label": "x", "parts": []}, Part("x")),
        (Address, {"city": "Oslo", "floor": 2}, {"city": "Oslo", "floor": 2}),
        (list[Size], {"value": ["s"]}, [Size.SMALL]),
    ],
)
def test_a_reply_is_parsed_into_its_type(dialect, annotation, reply, value):
    schema = tv.parameters(annotation, dialect)
    assert schema["type"].lower() == "object"
    assert json.loads(json.dumps(schema)) == copy.deepcopy(schema) == schema
    assert schema.parse(json.dumps(reply)) == schema.parse(reply) == value


def test_a_strict_reply_is_decoded_first():
    schema = tv.parameters(Address, "openai", strict=True)
    assert (schema["required"], schema["additionalProperties"]) == (["city", "floor"], False)
    reply = {"city": "Oslo", "floor": None}
    assert Draft202012Validator(schema).is_valid(reply)
    assert schema.parse(reply) == {"city": "Oslo"}
    with pytest.raises(tv.ArgumentsError, match="/city: expected a string"):
        schema.parse('{"city": 7, "floor": 1}')
    with pytest.raises(tv.UsageError, match="no JSON Schema"):
        tv.parameters(threading.Event, "openai")


def test_a_function_that_comes_twice_is_offered_once():
    def ping() -> None: ...

    assert len(tv.Toolset(tv.application(ping).tools * 2, "openai")) == 1


def test_an_application_takes_any_mixture_of_sources(example_specs):
    def ping() -> None: ...

    payments = tv.application(example_specs / "payments.json")
    weather = example_specs / "weather.json"
    mixed = tv.application([payments.tools[0], weather, ping])
    expected = [payments.tools[0].id, *(tool.id for tool in tv.application(weather)), "python/ping"]
    assert [tool.id for tool in mixed] == expected
    assert tv.application(mixed).tools == mixed.tools
    assert len(tv.Toolset(mixed, "openai")) == len(mixed)
    assert len(tv.application([tv.convert(weather).to_dict()])) == len(expected) - 2


def test_what_cannot_give_tools_or_a_schema_is_named():
    def ping() -> None: ...

    app = tv.application(ping)
    for mistake, cause in [
        (lambda: tv.application(tv.Toolset(app, "openai")), "a Toolset's own methods"),
        (lambda: tv.Toolset([ping], "openai"), "make tools with `application`"),
        (lambda: tv.parameters({"type": "object"}, "openai"), "should be a type"),
        (lambda: tv.Executor(app, approve=True), "should be a function"),
    ]:
        with pytest.raises(tv.UsageError, match=cause):
            mistake()
