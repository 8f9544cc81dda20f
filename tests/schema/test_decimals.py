from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import pytest

import toolvane as tv
from toolvane.exact_json import Exact

LONG = "1.000000000000000001"
NUMBER = {"type": "number"}


def transfer(media_type="application/json", amount=NUMBER):
    places = [{"name": "n", "in": it, "schema": NUMBER} for it in ("path", "query", "header")]
    body = {"content": {media_type: {"schema": {"type": "object", "properties": {"n": amount}}}}}
    operation = {"operationId": "transfer", "parameters": places, "requestBody": body}
    return tv.application({"openapi": "3.1.0", "paths": {"/{n}": {"post": operation}}}).tools[0]


def everywhere(value):
    return {group: {"n": value} for group in ("path", "query", "header", "body")}


@pytest.mark.parametrize(
    "media_type", ["application/json", "application/x-www-form-urlencoded", "multipart/form-data"]
)
@pytest.mark.parametrize(
    ("value", "digits"),
    [
        *((Decimal(LONG), LONG), (Exact(LONG), LONG), (Decimal("1E-7"), "0.0000001")),
        *((Decimal("1.10"), "1.10"), (np.float64(2.5), "2.5")),
    ],
)
def test_a_request_has_every_digit(media_type, value, digits):
    request = transfer(media_type).request(everywhere(value), "http://h")
    assert (request.url, request.headers["n"]) == (f"http://h/{digits}?n={digits}", digits)
    assert digits.encode() in request.body


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("written", [LONG, f'"{LONG}"'])
def test_what_a_model_wrote_keeps_its_digits(strict, written):
    text = f'{{"path": {{"n": 0.5}}, "body": {{"n": {written}}}}}'
    tool, arguments = tv.Toolset([transfer()], "openai", strict=strict).resolve("transfer", text)
    assert type(arguments["path"]["n"]) is float
    assert tool.request(arguments).body == f'{{"n":{LONG}}}'.encode()


def test_checks_see_every_digit():
    tool = transfer(amount={"type": "number", "maximum": 1})
    assert [it.code for it in tool.validate(everywhere(Decimal(LONG)))] == ["out-of-range"]
    assert [it.code for it in tool.validate(everywhere(Decimal("NaN")))] == ["not-json"]


@dataclass
class Line:
    price: Decimal | None
    weight: float | str


def test_a_function_gets_every_digit():
    def bill(total: Decimal, lines: list[Line], rates: dict[str, Decimal]):
        return total, lines, rates

    long = Decimal(LONG)
    arguments = {"total": long, "lines": [{"price": long, "weight": long}], "rates": {"a": long}}
    assert tv.application(bill).tools[0].function(arguments) == (
        long,
        [Line(long, 1.0)],
        {"a": long},
    )
    assert tv.parameters(Decimal, "openai").parse(f'{{"value": {LONG}}}') == long
