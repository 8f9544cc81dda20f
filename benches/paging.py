"""For how many of the corpus's paged list operations does `pages` know how to go on?

No API is called. Each operation gets a first page that is made from its own response schema and
declared headers, and the way on that toolvane picks is compared with the label. Such a page has
no totals or flags, and no header that the spec leaves out.

    python benches/paging.py [--misses]
    python benches/paging.py --draw 300     # the seeded order in which operations were labelled
"""

import argparse
import itertools
import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

import toolvane as tv
from harness import corpus, paged
from toolvane.execution.paging.next_page import next_page
from toolvane.execution.paging.page import read_page
from toolvane.execution.paging.parameters import parameters_of
from toolvane.schema import internals

LABELS = Path(__file__).parent / "data/paging.jsonl"
ROWS = [{"id": 1}, {"id": 2}]
URL = "https://api.test/rows?more=1"
_ADDRESS = re.compile(r"ur[li]|link|href|https?://", re.IGNORECASE)


def example(schema: Any, root: dict[str, Any], path: str = "") -> Any:
    """A value for `schema`: rows for a list, and an address for text that is said to be one."""
    if not isinstance(schema, dict) or path.count("/") > 4:
        return None
    if "$ref" in schema:
        target = root.get("$defs", {}).get(schema["$ref"].rpartition("/")[2], {})
        rest = {key: value for key, value in schema.items() if key != "$ref"}
        return example(target | rest, root, path)
    kind = schema.get("type", "")
    if "array" in kind:
        return ROWS
    if "string" in kind:
        said = [path, *(schema.get(key, "") for key in ("format", "description", "examples"))]
        return URL if _ADDRESS.search(str(said)) else "opaque"
    if "properties" in schema:
        members = schema["properties"].items()
        values = {name: example(it, root, f"{path}/{name}") for name, it in members}
        return {name: value for name, value in values.items() if value is not None}
    branches = (
        example(it, root, f"{path}/") for it in schema.get("oneOf", schema.get("anyOf", ()))
    )
    return next((it for it in branches if it is not None), None)


def way_on(tool: tv.Tool) -> str | None:
    schema = tool.output_schema
    body = example(schema, schema) if schema else None
    headers = {
        name: f'<{URL}>; rel="next"' if name.lower() == "link" else "opaque"
        for name in internals.access(tool).reply_headers
    }
    page = read_page(body or ROWS, headers)
    found = next_page(parameters_of(tool), {}, page)
    if page.rows_at is None or found.way is None:
        return None
    return " ".join([found.way, *(".".join(steps) for steps in found.changes)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--misses", action="store_true", help="list what is not right")
    parser.add_argument("--draw", type=int, metavar="N", help="print the first N candidates")
    options = parser.parse_args()
    if options.draw:
        print(*(tool.id for tool in itertools.islice(paged.candidates(), options.draw)), sep="\n")
        return

    corpus.fetch()
    counts: Counter[tuple[bool, str]] = Counter()
    for label in map(json.loads, LABELS.read_text().splitlines()):
        server = label["id"].rpartition("/")[0]
        tools = tv.application(corpus.FOLDER / f"{server}.json", server=server).tools
        way = way_on(next(tool for tool in tools if tool.id == label["id"]))
        verdict = "unknown" if way is None else "right" if way in label["ways"] else "wrong"
        counts[bool(label["ways"]), verdict] += 1
        if options.misses and (verdict == "wrong" or (label["ways"] and way is None)):
            print(f"{verdict}: {label['id']}: {way}, labelled {label['ways']}")
    right, unknown, wrong = (counts[True, it] for it in ("right", "unknown", "wrong"))
    total = right + unknown + wrong
    print(f"{total} paged: {right} right ({right / total:.1%}), {unknown} unknown, {wrong} wrong")
    wrong = counts[False, "wrong"]
    print(f"{counts[False, 'unknown'] + wrong} not paged: {wrong} taken for paged")


if __name__ == "__main__":
    main()
