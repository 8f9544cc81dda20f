import asyncio
import threading
from dataclasses import dataclass
from datetime import date

import pytest

import toolvane as tv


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
