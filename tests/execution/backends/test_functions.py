import asyncio
import math
import sys
import threading
from dataclasses import dataclass
from datetime import date

import pytest

import toolvane as tv
from toolvane import exact_json


@dataclass
class Booking:
    day: date
    guests: int


class Inn:
    def __init__(self):
        self.places = []

    def book(self, day: date, guests: int) -> Booking:
        self.places.append(threading.current_thread())
        if guests > 9:
            raise ValueError("the inn is full")
        return Booking(day, guests)

    async def rooms(self) -> int:
        self.places.append(asyncio.get_running_loop())
        return 3


@pytest.fixture
def inn():
    return Inn()


@pytest.fixture
def desk(inn, executors):
    app = tv.application(inn, server="inn")
    return lambda **settings: executors(app, {"servers": {"inn": settings}})


def test_functions_take_the_same_path(inn, desk):
    arguments = {"day": "2031-05-21", "guests": 2}
    assert isinstance(desk().call("inn/book", arguments).error, tv.PolicyError)
    assert isinstance(desk(allow="*").call("inn/book", {"guests": "x"}).error, tv.ArgumentsError)
    assert not inn.places
    assert (
        desk(allow="*", fixed={"guests": 2}).call("inn/book", {"day": "2031-05-21"}).body
        == arguments
    )
    assert inn.places == [threading.current_thread()]


def test_an_exception_is_a_failed_result(desk):
    result = desk(allow="*").call("inn/book", {"day": "2031-05-21", "guests": 12})
    assert result.text == "Error: ValueError: the inn is full"


def test_an_async_function_runs_on_its_callers_loop(inn, desk):
    executor = desk(allow="*")

    async def ask():
        return (await executor.acall("inn/rooms")).body, asyncio.get_running_loop()

    assert asyncio.run(ask()) == (3, inn.places[0])
    assert executor.call("inn/rooms").body == 3


def test_a_dry_run_runs_nothing(inn, desk):
    assert desk(allow="*").call("inn/rooms", dry_run=True).body == {
        "tool": "inn/rooms",
        "arguments": {},
    }
    assert not inn.places


def leave() -> None:
    sys.exit(2)


async def leave_later() -> None:
    sys.exit(2)


def first_of_none() -> int:
    return next(iter([]))


def extremes() -> list[float]:
    return [math.inf, math.nan]


@pytest.mark.parametrize("awaited", [False, True])
@pytest.mark.parametrize(
    ("function", "text"),
    [
        (leave, "Error: SystemExit: 2"),
        (leave_later, "Error: SystemExit: 2"),
        (first_of_none, "Error: StopIteration"),
        (extremes, '["Infinity","NaN"]'),
    ],
)
def test_any_ending_of_a_function_is_a_result(executors, function, text, awaited):
    executor = executors(tv.application(function), {"servers": {"python": {"allow": "*"}}})
    name = function.__name__
    for _ in range(2):
        result = asyncio.run(executor.acall(name)) if awaited else executor.call(name)
        assert result.text == text


def test_an_async_function_that_would_wait_for_itself_is_told(spec, api, executors):
    async def count() -> int:
        return executor.call("notes/listNotes").unwrap()

    apps = [tv.application(count), tv.application(spec, server="notes")]
    servers = {"python": {"allow": "*"}, "notes": {"base_url": api.url}}
    executor = executors(apps, {"servers": servers})
    assert "await `acall`" in executor.call("count").text


def test_a_tool_in_place_of_its_id_is_named(inn, desk):
    with pytest.raises(tv.UsageError, match="a tool's id"):
        desk().call(tv.application(inn).tools[0])


def test_a_function_passes_on_the_digits_of_a_reply(executors):
    reply = '{"amounts":[1.000000000000000001]}'

    def balance() -> dict:
        return exact_json.loads(reply)

    source = tv.application([balance], server="bank")
    executor = executors(source, {"servers": {"bank": {"allow": "*"}}})
    assert executor.call("bank/balance").text == reply
