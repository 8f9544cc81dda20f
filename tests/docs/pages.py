"""The manual's pages, as the blocks, links and anchors that they hold."""

import re
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]

CHECKOUT_COMMAND = re.compile(
    r"(\w+=\S* +)*(make|cargo|pip|pytest|\.venv/bin/\S+|\.ci/run|python (benches|scripts)/\S+)\b"
)


@dataclass(frozen=True)
class Block:
    line: int
    language: str
    code: str
    marked: bool
    """Whether the page says that it is not run."""


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text())


def blocks(page):
    found = tokens(page)
    for before, token in zip([None, *found], found, strict=False):
        if token.type == "fence":
            marked = re.fullmatch(r"<!-- not run: .+ -->\n", before.content)
            yield Block(token.map[0] + 1, token.info, token.content, bool(marked))


def inline(page):
    return [child for token in tokens(page) for child in token.children or ()]


def links(page):
    return [target for it in inline(page) if (target := it.attrs.get("href", it.attrs.get("src")))]


def anchors(page):
    """The headings' ids, as GitHub makes them."""
    found = tokens(page)
    titles = [found[at + 1].content for at, it in enumerate(found) if it.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}
