import asyncio
import contextvars
import threading
from contextlib import closing
from functools import partial

import pytest

import toolvane as tv
from toolvane.execution.call import before_change
from toolvane.server.capacity import BusyError, Capacity, server_of


def test_a_cancelled_batch_drops_its_other_parts_and_frees_its_place():
    started, release, done = threading.Event(), threading.Event(), []

    def part(number):
        started.set()
        release.wait(30)
        done.append(number)

    async def run(searches):
        batch = asyncio.create_task(searches.run_in_turn(partial(part, n) for n in range(9)))
        await asyncio.to_thread(started.wait, 30)
        with pytest.raises(BusyError):
            await searches.run(part, "refused")
        batch.cancel()
        await asyncio.wait([batch])
        release.set()
        await searches.run(part, "next")

    with closing(Capacity(1)) as capacity:
        asyncio.run(run(capacity.searches))
    assert set(done) - {0} == {"next"}


def test_a_change_that_is_abandoned_at_the_last_moment_is_not_sent():
    checking, abandoned, sent = threading.Event(), threading.Event(), []

    async def change():
        checking.set()
        # This blocks the calls' loop, so no cancellation can arrive the usual way.
        abandoned.wait(30)
        before_change.get()()
        sent.append(True)

    async def run(calls):
        call = asyncio.create_task(calls.run("shop", change))
        await asyncio.to_thread(checking.wait, 30)
        call.cancel()
        await asyncio.wait([call])
        abandoned.set()

    with closing(Capacity()) as capacity:
        asyncio.run(run(capacity.calls))
    assert not sent
    assert capacity.calls.outcomes == {("shop", "dropped"): 1}


def test_a_burst_waits_for_places_as_far_as_the_queue_goes(monkeypatch):
    monkeypatch.setattr("toolvane.server.capacity.QUEUE_SECONDS", 30)
    release = threading.Event()

    async def call():
        return tv.Result(ok=await asyncio.to_thread(release.wait, 30))

    async def run(calls):
        *taken, refused = (asyncio.create_task(calls.run("shop", call)) for _ in range(6))
        with pytest.raises(BusyError, match="shop is busy"):
            await refused
        assert calls.in_flight == {"shop": 1}
        release.set()
        await asyncio.gather(*taken)

    with closing(Capacity(1)) as capacity:
        asyncio.run(run(capacity.calls))
    assert capacity.calls.outcomes == {("shop", "ok"): 5, ("shop", "busy"): 1}


def test_one_user_leaves_half_of_the_places_to_the_others(monkeypatch):
    monkeypatch.setattr("toolvane.server.capacity.QUEUE_SECONDS", 0)
    user, release = contextvars.ContextVar("user"), threading.Event()

    async def call():
        return tv.Result(ok=await asyncio.to_thread(release.wait, 30))

    async def crowd(start):
        release.clear()
        tasks = []
        for name in "ann", "ann", "ann", "bob", "bob", "cy":
            user.set(name)
            tasks.append(asyncio.create_task(start()))
        await asyncio.wait([tasks[2], tasks[5]])
        release.set()
        outcomes = await asyncio.gather(*tasks, return_exceptions=True)
        return {at: str(it) for at, it in enumerate(outcomes) if isinstance(it, BusyError)}

    async def run(capacity):
        calling = partial(capacity.calls.run, "shop", call)
        # Each round needs all the places that the one before took.
        for start in 2 * [calling, partial(capacity.searches.run, release.wait, 30)]:
            refused = await crowd(start)
            assert {at: "of yours" in text for at, text in refused.items()} == {2: True, 5: False}

    with closing(Capacity(4, user.get)) as capacity:
        asyncio.run(run(capacity))


def test_work_on_other_threads_has_its_callers_context():
    caller = contextvars.ContextVar("caller")

    async def who():
        raise LookupError(caller.get())

    async def run(capacity):
        caller.set("ana")
        with pytest.raises(LookupError, match="ana"):
            await capacity.calls.run("shop", who)
        return await capacity.searches.run(caller.get)

    with closing(Capacity()) as capacity:
        assert asyncio.run(run(capacity)) == "ana"


def test_a_call_counts_towards_the_longest_configured_server():
    ids = ["notes/v1/list", "notes/list", "notesy/list"]
    assert [server_of(id, ["notes", "notes/v1"]) for id in ids] == ["notes/v1", "notes", ""]
