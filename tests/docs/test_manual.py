"""The README and the docs run as they are written, and what they point to exists."""

import asyncio
import json
import os
import re
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from .pages import CHECKOUT_COMMAND, PAGES, ROOT, anchors, blocks, inline, links
from .stage import Stage

MOST_MARKED = 6
TARGETS = re.findall(r"(?m)^([a-z-]+):", (ROOT / "Makefile").read_text())
CHECKOUT_PATH = re.compile(r"(?<![\w./-])(?:benches|examples|fuzz|rust|scripts|tests)/[\w./-]*")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture
def stage(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("TOOLVANE_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("GITEA_LOGIN", "ann:a-password")
    with Stage() as stage:
        for provider, address in ("OPENAI", ":11434/v1"), ("ANTHROPIC", ":11434"):
            monkeypatch.setenv(f"{provider}_BASE_URL", stage.local(f"http://127.0.0.1{address}"))
            monkeypatch.setenv(f"{provider}_API_KEY", "none")
        yield stage


@each_page
def test_its_blocks_run(page, stage):
    if page.name == "README.md":
        Path("toolvane.toml").unlink()  # It starts from nothing.
    if page.name == "registry.md":
        stage.shell("git init; git config user.name test; git config user.email test@example.com")
    for block in blocks(page):
        if not block.marked:
            stage.run(block, page)


def test_few_blocks_are_left_out():
    marked = [(page.name, it.line) for page in PAGES for it in blocks(page) if it.marked]
    assert len(marked) <= MOST_MARKED, marked


def test_the_readme_leads_to_a_gateway_that_calls(stage, tmp_path):
    readme = list(blocks(ROOT / "README.md"))
    Path("toolvane.toml").unlink()
    stage.run(next(it for it in readme if "toolvane add" in it.code), "README.md")
    stage.stand_in.requests.clear()
    text = next(it.code for it in readme if "mcpServers" in it.code)
    text = text.replace("/path/to/.venv", sys.prefix).replace("/path/to", str(tmp_path))
    entry = json.loads(text)["mcpServers"]["toolvane"]
    entry["env"]["HF_HUB_OFFLINE"] = "1"

    async def use():
        async with Client(StdioServerParameters(**entry, cwd="/")) as client:
            found = await client.call_tool("search_tools", {"query": "search open tickets"})
            assert "tracker/searchTickets" in found.content[0].text
            return await client.call_tool("call_tool", {"id": "tracker/searchTickets"})

    assert "A typo" in asyncio.run(use()).content[0].text
    [(method, path, headers)] = stage.stand_in.requests
    assert (method, path, headers["X-Token"]) == ("GET", "/api/tickets", "your-token")


@each_page
def test_its_links_lead_somewhere(page):
    def exists(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors(target))

    assert [link for link in links(page) if "://" not in link and not exists(link)] == []


@each_page
def test_the_targets_and_files_that_it_names_exist(page):
    lines = [line for block in blocks(page) for line in block.code.splitlines()]
    mentions = [line.partition("#")[0] for line in lines if CHECKOUT_COMMAND.match(line)]
    mentions += [it.content for it in inline(page) if it.type == "code_inline"]
    targets = [found[1] for it in mentions if (found := re.match(r"make ([a-z-]+)", it))]
    assert [target for target in targets if target not in TARGETS] == []
    paths = [path for it in mentions for path in CHECKOUT_PATH.findall(it)]
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_readme_lists_every_page():
    listed = {ROOT / link for link in links(ROOT / "README.md")}
    assert set(PAGES) - listed == {ROOT / "README.md"}


def test_the_architecture_page_maps_every_folder():
    rows = re.findall(r"(?m)^\|(?: \|)? ([^|]+)\|", (ROOT / "docs/architecture.md").read_text())
    mapped = set(re.findall(r"`([\w/]+)/`", " ".join(rows)))
    folders = {
        file.parent.relative_to(root).as_posix()
        for root in (ROOT / "python/toolvane", *ROOT.glob("rust/*/src"))
        for file in root.rglob("*.*")
        if file.parent != root and "__pycache__" not in file.parts
    }
    assert folders - mapped == set()
    assert {name for name in mapped - folders if not (ROOT / name).is_dir()} == set()
