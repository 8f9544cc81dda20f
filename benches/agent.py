"""Prompt tokens, and whether the needed tools were offered, for each way to give tools.

The loop, the SDK and retrieval are real. The model is a script that makes a task's recorded
searches, one a step, and then stops. It calls no tool, so nothing here measures solving a task.
"""

import itertools
import json
import random
import statistics
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import anthropic
import httpx2
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

import toolvane as tv
from harness import corpus, scoring
from toolvane.agent import Searched

TOKENIZER = "openai-community/gpt2"
LIVE = corpus.ROOT.parent / "shared/lookups"
SEED = 0
SAMPLES = (300, 3_000)
JUDGED_SAMPLE, LEAST_SAVING = 3_000, 98
# On demand, the dearest catalog may cost this many times what the cheapest does.
MOST_GROWTH = 1.5
# On LiveMCPBench: half of the 9,542 that were uncached when each search changed the tool list.
MOST_UNCACHED = 4_771
METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace")
WAYS = {
    "all in the prompt": {"offer": "all"},
    "one retrieval": {"offer": "retrieve"},
    "on demand, native": {"offer": "on-demand"},
    "on demand, loaded": {"offer": "load"},
    "on demand, tags": {"offer": "on-demand", "protocol": "tags"},
}


@dataclass(frozen=True)
class Task:
    text: str
    searches: Sequence[tuple[str, str | None]]
    needs: Sequence[frozenset[str]]
    """For each needed tool, the ids of those that would do."""


@dataclass(frozen=True)
class Cost:
    """A task's prompt tokens, over all its requests."""

    tokens: float
    uncached: float
    """Those outside the prefix that a request shares with the one before."""


class ScriptedModel:
    """Answers in Anthropic's format, which has no limit on the number of tools."""

    def __init__(self) -> None:
        self.searches: list[tuple[str, str | None]] = []
        self.previous: list[str] = []
        """The pieces of the task's last request, which a provider would have in its cache."""
        tokenizer = Tokenizer.from_file(hf_hub_download(TOKENIZER, "tokenizer.json")).compile()
        self._count = cache(lambda text: len(tokenizer.encode(text).ids))
        http = httpx2.Client(transport=httpx2.MockTransport(self._reply))
        self.client = anthropic.Client(base_url="http://127.0.0.1", api_key="-", http_client=http)

    def _reply(self, request: httpx2.Request) -> httpx2.Response:
        body = json.loads(request.content)
        # In the order of the provider's cache, which ends at the first piece that has changed.
        # The tools are one piece, since any change to them voids the whole cache.
        contents = [body["system"], *(message["content"] for message in body["messages"])]
        texts = [compact(body["tools"]) if "tools" in body else "", *map(as_text, contents)]
        pairs = zip(texts, self.previous, strict=False)
        same = len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], pairs)))
        self.previous = texts
        usage = {
            "cache_read_input_tokens": sum(map(self._count, texts[:same])),
            "input_tokens": sum(map(self._count, texts[same:])),
            "output_tokens": 0,
        }
        return httpx2.Response(200, json={"content": [self._block(body)], "usage": usage})

    def _block(self, body: dict) -> dict:
        if not self.searches:
            return {"type": "text", "text": "Done."}
        query, server = self.searches.pop(0)
        if "tools" in body:
            arguments = {"query": query, "server": server}
            return {"type": "tool_use", "id": "call", "name": "search_tools", "input": arguments}
        request = f"<tool_assistant>\nserver: {server or ''}\ntool: {query}\n</tool_assistant>"
        return {"type": "text", "text": request}


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def as_text(content: str | list[dict]) -> str:
    """What the model reads. A cache breakpoint is no part of it."""
    if isinstance(content, str):
        return content
    blocks = [{k: v for k, v in block.items() if k != "cache_control"} for block in content]
    return blocks[0]["text"] if [it["type"] for it in blocks] == ["text"] else compact(blocks)


def measure(model: ScriptedModel, catalog: tv.Catalog, tasks: list[Task], way: str) -> Cost:
    """Print a row, and return the means over the tasks."""
    offer = WAYS[way]["offer"]
    agent = tv.Agent(model.client, "scripted", catalog, max_steps=100, **WAYS[way])
    everything = {tool.id for tool in catalog} if offer == "all" else set()
    runs, met = [], []
    for task in tasks:
        offered = set(everything)
        # With all tools in it, one task's prompt differs from the next by a few words.
        if offer != "all" or not runs:
            model.searches = list(task.searches) if offer in ("on-demand", "load") else []
            model.previous = []
            *events, run = agent.stream(task.text)
            assert run.reason == "done"
            offered |= {t.id for it in events if isinstance(it, Searched) for t in it.tools}
            runs.append(run)
        met.append([bool(need & offered) for need in task.needs])
    tokens = statistics.fmean(run.usage.input for run in runs)
    uncached = statistics.fmean(run.usage.input - run.usage.cached for run in runs)
    steps = statistics.fmean(run.steps for run in runs)
    every, share = (statistics.fmean(map(judge, met)) for judge in (all, statistics.fmean))
    row = f"{len(catalog):,} | {way} | {steps:.1f} | {tokens:,.0f} | {uncached:,.0f}"
    print(f"| {row} | {every:.0%} | {share:.0%} |", flush=True)
    return Cost(tokens, uncached)


def heading(title: str) -> None:
    print(f"\n{title}\n")
    print("| Tools | Way | Requests | Prompt tokens | Uncached | All offered | Share offered |")
    print("|---|---|---|---|---|---|---|")


def live_tasks() -> list[Task]:
    """A request belongs to the task whose labels it carries. Without any, the task is searched."""
    requests = defaultdict(list)
    for row in scoring.read_lines(LIVE / "livemcp_route/queries.jsonl"):
        requests[*row["relevant"]].append((row["tool_hint"], row["server_hint"]))
    tasks = []
    for row in scoring.read_lines(LIVE / "livemcpbench/queries.jsonl"):
        # The labels are names, so one that several servers have stands for any of them.
        by_name = defaultdict(set)
        for id in row["relevant"]:
            by_name[id.rpartition("/")[2]].add(id)
        searches = requests[*row["relevant"]] or [(row["query"], None)]
        tasks.append(Task(row["query"], searches, list(map(frozenset, by_name.values()))))
    return tasks


def corpus_tasks(places: dict[str, tuple]) -> list[Task]:
    ids = {" ".join(place): id for id, place in places.items()}
    lookups = scoring.corpus_lookups()
    return [
        Task(raw.text, [hinted.query], [frozenset(map(ids.get, raw.relevant))])
        for raw, hinted in zip(lookups["raw"], lookups["hinted"], strict=True)
    ]


def sample(places: Sequence[tuple], folder: Path) -> tv.Catalog:
    """A catalog of the corpus's specs with only these operations left in them."""
    kept = defaultdict(lambda: defaultdict(set))
    for server, method, path in places:
        kept[server][path].add(method)
    for server, paths in kept.items():
        spec = json.loads((corpus.FOLDER / f"{server}.json").read_bytes())
        # References may lead into the paths, so those that are left out stay within reach.
        spec["x-paths"] = spec["paths"]
        spec["paths"] = {
            path: {k: v for k, v in spec["paths"][path].items() if k in methods or k not in METHODS}
            for path, methods in paths.items()
        }
        text = compact(spec).replace('"$ref":"#/paths/', '"$ref":"#/x-paths/')
        file = folder / "specs" / f"{server}.json"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, errors="backslashreplace")
    return tv.Catalog.build([folder / "specs"], folder / "apis")


def main(scratch: Path) -> int:
    model = ScriptedModel()
    print(f"Tokens are those of {TOKENIZER}, summed over a task's requests. The model is scripted.")
    passed = True
    if LIVE.is_dir():
        catalog = tv.Catalog.build([LIVE / "livemcpbench/tools.jsonl"], scratch / "live")
        heading(f"LiveMCPBench, {len(tasks := live_tasks())} tasks")
        costs = {way: measure(model, catalog, tasks, way) for way in WAYS}
        passed = costs["on demand, native"].uncached <= MOST_UNCACHED
    else:
        print("LiveMCPBench is skipped: ../shared is absent.")

    corpus.fetch()
    whole = tv.Catalog.build([corpus.FOLDER], scratch / "whole")
    places = {tool.id: (tool.server, tool.method, tool.path) for tool in whole}
    tasks = corpus_tasks(places)
    # Each sample holds the smaller ones, and a right tool for every task.
    chance = random.Random(SEED)
    needed = [chance.choice(sorted(task.needs[0])) for task in tasks]
    order = list(dict.fromkeys([*needed, *chance.sample(sorted(places), len(places))]))

    heading(f"The corpus, {len(tasks)} tasks")
    tokens: dict[str, dict[int, float]] = defaultdict(dict)
    for size in (*SAMPLES, len(whole)):
        chosen = [places[id] for id in order[:size]]
        catalog = whole if size == len(whole) else sample(chosen, scratch / str(size))
        for way in list(WAYS)[size > JUDGED_SAMPLE :]:
            tokens[way][size] = measure(model, catalog, tasks, way).tokens

    for way in list(WAYS)[2:]:
        saving = 100 * (1 - tokens[way][JUDGED_SAMPLE] / tokens["all in the prompt"][JUDGED_SAMPLE])
        growth = max(tokens[way].values()) / min(tokens[way].values())
        print(f"\n{way}: {saving:.2f}% fewer tokens at {JUDGED_SAMPLE:,} tools;", end=" ")
        print(f"the dearest catalog costs {growth:.2f} times the cheapest")
        passed &= saving >= LEAST_SAVING and growth <= MOST_GROWTH
    return 0 if passed else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir=corpus.CACHE) as folder:
        sys.exit(main(Path(folder)))
