"""JMESPath, within limits of time and size.

A short query can double its value at each step, as `[@,@]|[@,@]|…` does. So whatever a step builds
is weighed before the next one can compare, flatten or print it.
"""

import time
from contextlib import suppress
from decimal import Context, Decimal
from functools import reduce
from typing import Any

import jmespath
from jmespath import exceptions, functions, visitor

from toolvane import exact_json
from toolvane.discovery.results.shape import identifier
from toolvane.errors import LimitError, ToolvaneError, UsageError

MAX_SECONDS = 5.0
MAX_CHARACTERS = 2000
# A query may build this many times the body's size, and this many characters more.
_GROWTH = 4
_ALLOWANCE = 4 << 20
_ERROR_CHARACTERS = 300
_FIELDS_NAMED = 5
_BUILDERS = frozenset(
    {
        "multi_select_list",
        "multi_select_dict",
        "projection",
        "value_projection",
        "filter_projection",
        "function_expression",
    }
)
_DECIMALS = Context(prec=80)
# The library tells a value's type by the name of its class.
_Number = type("float", (exact_json.Exact,), {"__slots__": ()})

LITERALS = "Write literals as 'text', `5` and `true`."


def run(query: str, value: Any) -> tuple[Any, list[str]]:
    """The query's result, and a sentence for each sign that it does not mean what it should.

    Raises:
        ToolvaneError: The query is wrong or too costly. The message is feedback for the model.
    """
    if len(query) > MAX_CHARACTERS:
        raise LimitError(f"a query may have at most {MAX_CHARACTERS:,} characters")
    interpreter = _Interpreter(_GROWTH * len(exact_json.dumps(value)) + _ALLOWANCE)
    try:
        found = interpreter.visit(jmespath.compile(query).parsed, value)
        interpreter.weight(found)
    except ToolvaneError:
        raise
    except exceptions.JMESPathTypeError as error:
        # Its own message would print the whole value.
        expected = " or ".join(error.expected_types)
        problem = f"{error.function_name}() takes {expected}, and got {error.actual_type}"
        if "number" in expected and error.actual_type in ("str", "string"):
            problem += ". For numbers in text, write such as sum([].to_number(price))"
        raise UsageError(f"the query failed: {problem}") from None
    except exceptions.UnknownFunctionError as error:
        known = ", ".join(sorted(_Functions.FUNCTION_TABLE))
        raise UsageError(f"{str(error)[:_ERROR_CHARACTERS]}. The functions are {known}") from None
    except (exceptions.ParseError, exceptions.EmptyExpressionError) as error:
        problem = str(error)[:_ERROR_CHARACTERS]
        raise UsageError(f"the query is not valid JMESPath: {problem}\n{LITERALS}") from None
    except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError) as error:
        problem = str(error)[:_ERROR_CHARACTERS]
        raise UsageError(f"the query failed: {problem}. {LITERALS}") from None
    return found, interpreter.doubts()


class _Functions(functions.Functions):
    """Adds decimals exactly, takes `Exact` as a number, and bounds the text that is built."""

    def __init__(self, room: int) -> None:
        self._room = room
        self.unparsed: list[str] = []
        """The texts that `to_number` made null, which a projection then drops."""

    def call_function(self, function_name: str, resolved_args: Any) -> Any:
        given = [list(map(_typed, it)) if isinstance(it, list) else it for it in resolved_args]
        return super().call_function(function_name, given)

    @functions.signature({"types": ["array-number"]})
    def _func_sum(self, numbers: list[Any]) -> Any:
        if all(isinstance(number, int) for number in numbers):
            return sum(numbers)
        total = reduce(_DECIMALS.add, (Decimal(repr(number)) for number in numbers))
        return exact_json.loads(str(total))

    @functions.signature({"types": []})
    def _func_to_number(self, value: Any) -> Any:
        if not isinstance(value, str):
            return value if isinstance(value, int | float) and not isinstance(value, bool) else None
        for parse in (int, float):
            with suppress(ValueError):
                return parse(value)
        if value.strip():
            self.unparsed.append(value)
        return None

    @functions.signature({"types": ["array"]}, {"types": ["expref"]})
    def _func_group_by(self, items: list[Any], key: Any) -> dict[str, list[Any]]:
        """As in JMESPath Community, but a key that is no string is written as JSON."""
        groups: dict[str, list[Any]] = {}
        for item in items:
            name = self._func_to_string(key.visit(key.expression, item))
            groups.setdefault(name, []).append(item)
        return groups

    @functions.signature({"types": ["string"]}, {"types": ["array-string"]})
    def _func_join(self, separator: str, texts: list[str]) -> str:
        self._spend(len(separator) * len(texts) + sum(map(len, texts)))
        return separator.join(texts)

    @functions.signature({"types": []})
    def _func_to_string(self, value: Any) -> str:
        text = value if isinstance(value, str) else exact_json.dumps(value)
        self._spend(len(text))
        return text

    def _spend(self, characters: int) -> None:
        self._room -= characters
        if self._room < 0:
            raise _too_large()


class _Interpreter(visitor.TreeInterpreter):
    def __init__(self, room: int) -> None:
        self._own = _Functions(room)
        super().__init__(visitor.Options(custom_functions=self._own))
        self._fields: dict[str, bool] = {}
        self._room = room
        self._deadline = time.monotonic() + MAX_SECONDS
        # By `id`. Holding the value keeps its id from being used again.
        self._weights: dict[int, tuple[int, Any]] = {}

    def visit(self, node: Any, *args: Any, **kwargs: Any) -> Any:
        self._check_time()
        if node["type"] == "field":
            name = node["value"]
            is_here = isinstance(args[0], dict) and name in args[0]
            self._fields[name] = is_here or self._fields.get(name, False)
        result = _typed(super().visit(node, *args, **kwargs))
        if node["type"] in _BUILDERS and self.weight(result) > self._room:
            raise _too_large()
        return result

    def doubts(self) -> list[str]:
        doubts = []
        # A field called `null` is absent too, so that mistake does no harm.
        if absent := [it for it, is_found in self._fields.items() if not is_found and it != "null"]:
            names = ", ".join(map(identifier, absent[:_FIELDS_NAMED]))
            doubts.append(f"The query found no field {names}. {LITERALS}")
        if texts := self._own.unparsed:
            doubts.append(
                f"to_number gave null for {len(texts):,} texts, such as {texts[0]!r:.40}."
            )
        return doubts

    def weight(self, value: Any) -> int:
        """About the length of its JSON, in time linear in the containers not yet weighed."""
        if isinstance(value, str):
            return len(value) + 2
        if value is None or isinstance(value, int | float):
            return 2
        if not isinstance(value, list | dict):
            raise UsageError("the query failed: &expression belongs in a function such as sort_by")
        if id(value) not in self._weights:
            self._check_time()
            parts = [*value, *value.values()] if isinstance(value, dict) else value
            self._weights[id(value)] = 2 + sum(map(self.weight, parts)), value
        return self._weights[id(value)][0]

    def _check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise LimitError(f"the query was stopped after {MAX_SECONDS:g} s: use a simpler one")


def _typed(value: Any) -> Any:
    return _Number(repr(value)) if type(value) is exact_json.Exact else value


def _too_large() -> LimitError:
    return LimitError("the query builds a value far larger than the result: ask for less")
