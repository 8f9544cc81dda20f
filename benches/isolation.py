"""What one hung upstream costs the gateway's other work: searches, and calls to another server.

Quiet rounds alternate with rounds in which 500 clients call the hung server. They come all at once,
and those that are refused try again when `Retry-After` tells them to. It exits with 1 if anything
else failed, or if its median or mean time more than doubled.
"""

import argparse
import asyncio
import itertools
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import toolvane as tv
from harness import corpus
from harness.process import TOOLVANE, machine

HUNG_CALLS = 500
SPEC = {
    "openapi": "3.1.0",
    "info": {"title": "Items", "version": "1"},
    "paths": {"/items": {"get": {"operationId": "list", "responses": {}}}},
}
# Each query is new, so the model reads every one.
QUERIES = (f"refund the charge of order {number}" for number in itertools.count())


async def fine(reader, writer):
    with closing(writer):
        async for line in reader:
            if line == b"\r\n":
                writer.write(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n[]")


async def hung(reader, writer):
    with closing(writer):
        await reader.read()


async def ask(connection, target, body=b""):
    reader, writer = connection
    head = f"{target} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    writer.write(head.encode() + body)
    head = await reader.readuntil(b"\r\n\r\n")
    body = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
    return int(head.split()[1]), json.loads(body)


async def call(connection, server):
    return await ask(connection, "POST /api/call", json.dumps({"id": f"{server}/list"}).encode())


async def search(connection):
    return await ask(connection, f"GET /api/search?q={quote(next(QUERIES))}")


async def insist(port, refusals):
    """Call the hung server until cancelled."""
    connection = await asyncio.open_connection("127.0.0.1", port)
    with closing(connection[1]):
        while True:
            status, _ = await call(connection, "hung")
            refusals[status] += 1
            await asyncio.sleep(1)


async def measure(port, seconds, times, failures):
    connection = await asyncio.open_connection("127.0.0.1", port)
    deadline = time.perf_counter() + seconds
    with closing(connection[1]):
        while time.perf_counter() < deadline:
            for kind in "search", "call":
                started = time.perf_counter()
                _, reply = await (
                    call(connection, "fine") if kind == "call" else search(connection)
                )
                times[kind].append(1000 * (time.perf_counter() - started))
                failures[kind] += not (reply.get("hits") or reply.get("ok"))


async def compare(port, rounds, seconds):
    quiet, loaded, failures, refusals = defaultdict(list), defaultdict(list), Counter(), Counter()
    await measure(port, 1, defaultdict(list), failures)
    for _ in range(rounds):
        await measure(port, seconds, quiet, failures)
        clients = [asyncio.create_task(insist(port, refusals)) for _ in range(HUNG_CALLS)]
        await measure(port, seconds, loaded, failures)
        assert all(client.cancel() for client in clients), "a client of the hung server failed"
        await asyncio.sleep(1)
    print(f"replies to the hung server's {HUNG_CALLS} clients: {dict(refusals)}")
    ratios = []
    for kind in quiet:
        print(
            f"{kind}: {len(quiet[kind])} quiet, {len(loaded[kind])} hung, {failures[kind]} failed"
        )
        for name, figure in {"median": statistics.median, "mean": statistics.mean}.items():
            before, during = figure(quiet[kind]), figure(loaded[kind])
            ratios.append(during / before)
            print(f"  {name} {before:.1f} ms quiet, {during:.1f} ms hung: {ratios[-1]:.2f}x")
        print(f"  slowest {max(quiet[kind]):.0f} ms quiet, {max(loaded[kind]):.0f} ms hung")
    return not failures.total() and max(ratios) <= 2


async def run(folder, rounds, seconds):
    config, upstreams = folder / "config.toml", {}
    for name, handler in {"fine": fine, "hung": hung}.items():
        upstreams[name] = await asyncio.start_server(handler, "127.0.0.1", 0, backlog=HUNG_CALLS)
        port = upstreams[name].sockets[0].getsockname()[1]
        with config.open("a") as file:
            print(f'servers.{name}.base_url = "http://127.0.0.1:{port}"', file=file)
        (folder / f"{name}.json").write_text(json.dumps(SPEC))
    tv.Catalog.build([*folder.glob("*.json"), corpus.ROOT / "examples/specs"], folder / "apis")
    command = [*TOOLVANE, "serve", "-c", folder / "apis", "--config", config, "--http", "--port=0"]
    log = folder / "log"
    with log.open("w") as stderr, subprocess.Popen(command, stderr=stderr) as process:
        try:
            while not (found := re.search(r"tools at \S+:(\d+) ", log.read_text())):
                assert process.poll() is None, log.read_text()
                await asyncio.sleep(0.1)
            return await compare(int(found[1]), rounds, seconds)
        finally:
            process.terminate()
            # Meanwhile the upstreams see their connections close.
            await asyncio.to_thread(process.wait)
            await asyncio.sleep(0.1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=6)
    arguments = parser.parse_args()
    print(machine())
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if asyncio.run(run(Path(folder), arguments.rounds, arguments.seconds)) else 1)


if __name__ == "__main__":
    main()
