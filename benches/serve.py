"""What `toolvane serve` costs: start-up, tokens, throughput, and a search beside FastMCP's.

Everything is measured from outside, on Linux. `make serve-peers` installs FastMCP and a tokenizer.
"""

import argparse
import asyncio
import compileall
import itertools
import json
import os
import random
import re
import shlex
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

import toolvane as tv
from harness import corpus
from harness.load import Api, McpSession, McpStateless, searches
from harness.process import TOOLVANE, machine
from harness.scoring import corpus_lookups
from toolvane.embedding.minilm import CACHED_QUERIES

PEERS = corpus.CACHE / "serve-peers"
CLIENTS = 16
ROUTES = {
    "`/api/search`": Api,
    "`search_tools`, MCP 2025-11-25": McpSession,
    "`search_tools`, MCP 2026-07-28": McpStateless,
}
OTHER = "The other"
ROUNDS, ROUND_SECONDS, WARM_UP_SECONDS = 3, 2, 1
QUERIES_PER_SERVER, QUERY_WORDS = 50, 12
WRONG_HINT_EVERY = 5
PEER_SPECS = 200
PEER_SPEC_BYTES = 2_000_000
PEER_SEARCHES = 20
WARM_UP = "load everything before the clock starts"
LOOKUPS = corpus_lookups()


class Stdio:
    """A bare MCP client, which adds next to nothing to what it times."""

    def __init__(self, process):
        self.process = process
        client = {"name": "bench", "version": "1"}
        self.ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        self._send(method="notifications/initialized")

    def _send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def ask(self, method, **params):
        self._send(id=1, method=method, params=params)
        while "id" not in (reply := json.loads(self.process.stdout.readline())):
            pass
        return reply["result"]

    def search(self, query, server=None):
        """The text of the result, and the milliseconds that it took."""
        arguments = {"query": query} | ({"server": server} if server else {})
        started = time.perf_counter()
        result = self.ask("tools/call", name="search_tools", arguments=arguments)
        assert not result.get("isError"), result
        return result["content"][0]["text"], 1000 * (time.perf_counter() - started)


@contextmanager
def running(command, **options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, **pipes, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def listening(catalog, toolvane=TOOLVANE):
    command = [*toolvane, "serve", "-c", catalog, "--http", "--port", "0"]
    with running(command, stderr=subprocess.PIPE) as process:
        ports = (re.search(r"127.0.0.1:(\d+)", line) for line in process.stderr)
        yield process, int(next(filter(None, ports))[1])


def peak_megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def tokens(texts):
    """How many each text has in OpenAI's o200k_base."""
    script = """
        const { countTokens } = require("gpt-tokenizer/encoding/o200k_base");
        const texts = JSON.parse(require("fs").readFileSync(0));
        console.log(JSON.stringify(texts.map((text) => countTokens(text))));"""
    options = {"input": json.dumps(texts).encode(), "cwd": PEERS / "npm"}
    return json.loads(subprocess.check_output(["node", "-e", script], **options))


def start(catalog):
    runs = []
    for _ in range(5):
        started = time.perf_counter()
        with running([*TOOLVANE, "serve", "-c", catalog], stderr=subprocess.DEVNULL) as process:
            client = Stdio(process)
            client.ask("tools/list")
            listed = time.perf_counter() - started
            client.search("create a refund for a charge", "card payments")
            runs.append((listed, time.perf_counter() - started, peak_megabytes(process)))
    listed, searched, peak = map(statistics.median, zip(*runs, strict=True))
    print(f"start: tools listed at {listed:.2f} s, first search done at {searched:.2f} s")
    print(f"  peak memory {peak:.0f} MB")


def sizes(catalog):
    with running([*TOOLVANE, "serve", "-c", catalog], stderr=subprocess.DEVNULL) as process:
        client = Stdio(process)
        listing = json.dumps(client.ask("tools/list")["tools"], separators=(",", ":"))
        every = itertools.chain(*LOOKUPS.values())
        texts, times = zip(*(client.search(each.text, each.hint) for each in every), strict=True)
        peak = peak_megabytes(process)
    listed, *counts = tokens([listing, *texts])
    with_schema = sum("input_schema" in json.loads(text)["tools"][0] for text in texts)
    print(
        f"tokens: the tool list {listed}; {len(counts)} search results, {with_schema} with schema"
    )
    print(f"  median {statistics.median(counts):.0f}, most {max(counts)}")
    print(f"  median {statistics.median(times):.1f} ms a search; peak memory {peak:.0f} MB")


async def update_until(deadline, catalog, spec):
    """Commit a changed spec again and again, from another process."""
    document = json.loads((corpus.ROOT / "examples/specs/payments.json").read_bytes())
    commits = 0
    while time.perf_counter() < deadline:
        document["info"]["version"] = str(time.time())
        spec.write_text(json.dumps(document))
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        build = await asyncio.create_subprocess_exec(
            *TOOLVANE, "build", spec, "-c", catalog, **quiet
        )
        assert await build.wait() == 0
        commits += 1
        await asyncio.sleep(2)
    return commits


def load(catalog, scratch, seconds):
    queries = [(each.text, each.hint) for each in itertools.chain(*LOOKUPS.values())]
    # Each text is forgotten long before it comes round again, so the model reads every raw one.
    assert len({text for text, hint in queries if not hint}) > CACHED_QUERIES

    async def run(port):
        updates = update_until(time.perf_counter() + seconds, catalog, scratch / "changing.json")
        clients = searches(Api, port, itertools.cycle(queries), clients=CLIENTS, seconds=seconds)
        return await asyncio.gather(updates, clients)

    with listening(catalog) as (process, port):
        search_over_http(port, [WARM_UP])
        server, clients = cpu_seconds(process), time.process_time()
        commits, (times, elapsed) = asyncio.run(run(port))
        server, clients = cpu_seconds(process) - server, time.process_time() - clients
        peak = peak_megabytes(process)
    cuts = statistics.quantiles(times, n=100)
    print(f"load: {len(times) / elapsed:.0f} searches/s from {CLIENTS} clients for {seconds} s")
    print(f"  median {cuts[49]:.0f} ms, p99 {cuts[98]:.0f} ms; peak memory {peak:.0f} MB")
    server, clients = (1000 * spent / len(times) for spent in (server, clients))
    print(f"  CPU a search: {server:.2f} ms in the server, {clients:.2f} ms in the clients")
    print(f"  none failed, during {commits} commits")


def hinted_queries(catalog):
    """Tools' summaries with their APIs' titles, all different, in a seeded order.

    The labelled queries would last a fraction of a second, and then come from caches. About a
    fifth of them read the whole catalog, so as many of these get another API's title.
    """
    opened, chance, queries = tv.Catalog.open(catalog), random.Random(0), {}
    for server in opened.servers():
        summaries = [tool.summary for tool in opened.tools(server.id)]
        short = [it for it in summaries if 2 <= len(it.split()) <= QUERY_WORDS]
        for summary in chance.sample(short, min(QUERIES_PER_SERVER, len(short))):
            queries[summary.lower(), server.title or server.id] = None
    titles = sorted({title for _, title in queries})
    ordered = chance.sample(list(queries), len(queries))
    for place in range(0, len(ordered), WRONG_HINT_EVERY):
        summary, _ = query = ordered[place]
        while query in queries:
            query = summary, chance.choice(titles)
        ordered[place], queries[query] = query, None
    return ordered


def hinted(catalog, scratch, other):
    """Hinted searches a second by each route. With `other`, the two versions take turns."""
    queries, versions = hinted_queries(catalog), {"This": (catalog, TOOLVANE)}
    if other:
        # It may not read this version's format.
        build = [*other, "build", corpus.FOLDER, "-c", scratch / "other"]
        subprocess.run(build, check=True, capture_output=True)
        versions[OTHER] = scratch / "other", other
    print(f"hinted: {CLIENTS} clients, {len(queries):,} queries, none sent to a server twice")
    print("| Route | Version | A second | p99 ms | Server CPU ms | Client CPU ms | Peak MB |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for route, kind in ROUTES.items():
        # Each route has new servers, which have cached nothing of the queries.
        with ExitStack() as stack:
            servers = {name: stack.enter_context(listening(*it)) for name, it in versions.items()}
            unsent, rounds = {name: iter(queries) for name in servers}, defaultdict(list)
            for seconds in (WARM_UP_SECONDS, *[ROUND_SECONDS] * ROUNDS):
                for name, server in servers.items():
                    rounds[name].append(one_round(kind, *server, unsent[name], seconds))
            peaks = {name: peak_megabytes(process) for name, (process, _) in servers.items()}
        medians = {
            name: [*map(statistics.median, zip(*timed, strict=True))]
            for name, (_, *timed) in rounds.items()
        }
        for name, (rate, server, clients, p99) in medians.items():
            ratio = f" ({rate / medians[OTHER][0]:.1f}×)" if other and name != OTHER else ""
            costs = f"{p99:,.0f} | {server:.2f} | {clients:.2f} | {peaks[name]:.0f}"
            print(f"| {route} | {name} | {rate:,.0f}{ratio} | {costs} |", flush=True)


def one_round(kind, process, port, queries, seconds):
    """Searches a second, the server's and the clients' CPU milliseconds for each, and the p99."""
    server, clients = cpu_seconds(process), time.process_time()
    times, elapsed = asyncio.run(searches(kind, port, queries, clients=CLIENTS, seconds=seconds))
    spent = cpu_seconds(process) - server, time.process_time() - clients
    p99 = statistics.quantiles(times, n=100, method="inclusive")[98]
    return len(times) / elapsed, *(1000 * it / len(times) for it in spent), p99


def over_stdio(command, requests, passes):
    """For each pass over the requests, the milliseconds of each `search_tools`."""
    env = os.environ | {"FASTMCP_CHECK_FOR_UPDATES": "off"}
    with running(command, env=env) as process:
        client = Stdio(process)
        client.search(WARM_UP)
        return [[client.search(text)[1] for text in requests] for _ in range(passes)]


def search_over_http(port, requests):
    """The milliseconds of each search."""
    times = []
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        for text in requests:
            started = time.perf_counter()
            connection.request("GET", f"/api/search?{urlencode({'q': text})}")
            assert json.load(connection.getresponse())["hits"]
            times.append(1000 * (time.perf_counter() - started))
    return times


def beside_peer(scratch):
    # Leaving out the largest specs keeps FastMCP's start short, and its search no slower.
    small = [spec for spec in corpus.fetch() if spec.stat().st_size < PEER_SPEC_BYTES]
    specs = corpus.subset(random.Random(0).sample(small, PEER_SPECS), scratch / "some")
    catalog = scratch / "few"
    print(f"peer: {len(tv.Catalog.build([specs], catalog)):,} tools of {PEER_SPECS} specs")
    requests = [f"{each.hint}: {each.text}" for each in LOOKUPS["hinted"][:PEER_SEARCHES]]
    gateway = corpus.ROOT / "benches/harness/fastmcp_gateway.py"
    [theirs] = over_stdio([PEERS / "python/bin/python", gateway, specs], requests, 1)
    new, repeated = over_stdio([*TOOLVANE, "serve", "-c", catalog], requests, 2)
    with listening(catalog) as (_, port):
        plain = search_over_http(port, [WARM_UP, *requests])[1:]
    for name, times in {
        "FastMCP's search_tools": theirs,
        "/api/search": plain,
        "search_tools": new,
        "search_tools, the same requests again": repeated,
    }.items():
        median = statistics.median(times)
        print(f"  {name}: {median:.1f} ms, {statistics.median(theirs) / median:.0f}x")


def main():
    parts = ["start", "sizes", "load", "hinted", "peer"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--catalog", type=Path, help="a catalog of the corpus, which is changed")
    parser.add_argument("--seconds", type=int, default=30, help="how long `load` runs")
    parser.add_argument(
        "--against",
        type=shlex.split,
        metavar="COMMAND",
        help="the toolvane command of another version, for `hinted` to compare with",
    )
    arguments = parser.parse_args()
    print(machine())
    # As pip leaves a package. A checkout may have no bytecode, and would compile at each start.
    compileall.compile_dir(Path(tv.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory(dir=corpus.CACHE) as folder:
        scratch = Path(folder)
        catalog = arguments.catalog or scratch / "apis"
        if not catalog.exists() and arguments.only != ["peer"]:
            corpus.fetch()
            tv.Catalog.build([corpus.FOLDER], catalog)
        if "start" in arguments.only:
            start(catalog)
        if "sizes" in arguments.only:
            sizes(catalog)
        if "load" in arguments.only:
            load(catalog, scratch, arguments.seconds)
            tv.Catalog.open(catalog).remove("changing")
        if "hinted" in arguments.only:
            hinted(catalog, scratch, arguments.against)
        if "peer" in arguments.only:
            beside_peer(scratch)


if __name__ == "__main__":
    main()
