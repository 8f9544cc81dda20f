"""JSON whose numbers keep their digits."""

import json
import math
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any, Literal, Self

import jiter
import orjson

# A float holds 15 digits, with an exponent of two.
_BEYOND_FLOAT = re.compile(rb"\d[\d.]{16}|\d[eE][-+]?\d{3}")


class Exact(float):
    """A number with more digits than a float keeps. `str` and `repr` give them all."""

    __slots__ = ("_digits",)
    _digits: str

    def __new__(cls, digits: str) -> Self:
        number = super().__new__(cls, digits)
        number._digits = digits
        return number

    def __repr__(self) -> str:
        return self._digits

    def __reduce__(self) -> tuple[type[Self], tuple[str]]:
        return type(self), (self._digits,)


def loads(text: str | bytes, *, partial: bool = False, unique_keys: bool = False) -> Any:
    """Parse JSON. With `partial`, the text may be cut off, and is closed where it ends.

    Raises:
        ValueError: It is not JSON, or has a number such as `1e999` that no float comes near.
    """
    content = text.encode() if isinstance(text, str) else text
    mode: Literal["off", "trailing-strings"] = "off"
    if partial and not _has_several_values(content):
        # A number that was cut in two would be a wrong number.
        content, mode = content.rstrip(b"0123456789.eE+-"), "trailing-strings"
    has_long = _BEYOND_FLOAT.search(content)
    value = jiter.from_json(
        content,
        allow_inf_nan=False,
        partial_mode=mode,
        catch_duplicate_keys=unique_keys,
        float_mode="decimal" if has_long else "float",
    )
    return map_scalars(value, _as_float) if has_long else value


def dumps(value: Any, *, indent: bool = False) -> str:
    """Compact JSON, with `Exact` and `Decimal` as numbers. NaN and the infinities become null."""
    options = orjson.OPT_NON_STR_KEYS | (orjson.OPT_INDENT_2 if indent else 0)
    try:
        return orjson.dumps(value, _digits, options).decode()
    except TypeError:
        return orjson.dumps(map_scalars(value, _prewritten), _digits, options).decode()


def _has_several_values(content: bytes) -> bool:
    """As JSON Lines has. In its partial mode, jiter would give the first and drop the others."""
    try:
        jiter.from_json(content)
    except ValueError as error:
        return str(error).startswith("trailing characters")
    return False


def map_scalars(value: Any, convert: Callable[[Any], Any]) -> Any:
    """A copy of a JSON value, in which `convert` has replaced each scalar."""
    if isinstance(value, dict):
        return {key: map_scalars(member, convert) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [map_scalars(item, convert) for item in value]
    return convert(value)


def _as_float(value: Any) -> Any:
    if not isinstance(value, Decimal):
        return value
    if math.isinf(number := float(value)):
        raise ValueError(f"the number {value:.3e} is out of range")
    return number if Decimal(repr(number)) == value else Exact(_spelling(value))


def _spelling(number: Decimal) -> str:
    """Without an exponent where that stays short, as amounts are written."""
    return f"{number:f}" if abs(number.adjusted()) < 40 else str(number)


def _digits(value: Any) -> orjson.Fragment | float:
    if isinstance(value, Exact):
        return orjson.Fragment(repr(value))
    if isinstance(value, Decimal) and value.is_finite():
        return orjson.Fragment(_spelling(value))
    if isinstance(value, float | Decimal):
        return float(value)
    raise TypeError(f"{type(value).__name__} has no JSON form")


def _prewritten(value: Any) -> Any:
    """orjson refuses integers beyond 64 bits and lone surrogates, which JSON can hold."""
    if isinstance(value, str | int):
        written = json.dumps(value, ensure_ascii=False)
        return orjson.Fragment(written.encode(errors="backslashreplace"))
    return value
