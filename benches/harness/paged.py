"""Drawing the corpus's operations that may be paged lists, to be labelled."""

import random
import re
from collections.abc import Iterator

import toolvane as tv

from . import corpus

SEED = 17
# Far wider than what `pages` knows, so that the sample also holds what it does not.
_HINT = re.compile(
    r"pag(e|ing|inat)|cursor|offset|limit|skip|marker|token|after|start|next|continu|scroll"
    r"|max|top$|count$|size$|^from$|since|range",
    re.IGNORECASE,
)


def names(tool: tv.Tool) -> list[str]:
    """Each argument as `group.name`."""
    groups = tool.input_schema.get("properties", {})
    return [f"{group}.{name}" for group in groups for name in groups[group].get("properties", ())]


def candidates() -> Iterator[tv.Tool]:
    """In a seeded order, one read with a hint of paging from each spec that has any.

    Three providers have half of the corpus's specs, so each provider gives at most 12.
    """
    rng, specs = random.Random(SEED), corpus.fetch()
    rng.shuffle(specs)
    given: dict[str, int] = {}
    for spec in specs:
        server = spec.relative_to(corpus.FOLDER).with_suffix("").as_posix()
        provider = server.partition("/")[0]
        if given.get(provider, 0) >= 12:
            continue
        tools = [tool for tool in tv.application(spec, server=server).tools if tool.read_only]
        rng.shuffle(tools)
        for tool in tools:
            if any(_HINT.search(name.partition(".")[2]) for name in names(tool)):
                given[provider] = given.get(provider, 0) + 1
                yield tool
                break
