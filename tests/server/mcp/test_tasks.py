"""Everyday tasks through the official client, which sees only what the gateway returns."""

import asyncio
import base64
import hashlib
import json
import re
import sys
from contextlib import ExitStack, closing, contextmanager

import httpx2
import mcp_types as types
import pytest
from mcp import Client

import toolvane as tv
from depot_site import CSV, LOG, ORDERS, PNG, SPEC, running_depot
from gitea_service import PASSWORD
from team_site import callers_of
from toolvane.discovery import MetaTools
from toolvane.server.gateway import Gateway
from toolvane.server.mcp import approval
from toolvane.server.mcp.direct import DirectTools
from toolvane.server.mcp.protocol import McpServer

STUDIO = """
from mcp.server.mcpserver import MCPServer
from mcp.types import *

server = MCPServer("studio")

@server.tool()
def record() -> CallToolResult:
    memo = TextResourceContents(uri="memo://1", text="Remember to buy more tape today.")
    blob = BlobResourceContents(uri="tape://1", mime_type="application/zip", blob="AP8=")
    return CallToolResult(content=[
        AudioContent(data="UklGRg==", mime_type="audio/wav"),
        EmbeddedResource(resource=blob),
        EmbeddedResource(resource=memo),
        ResourceLink(name="lyrics", uri="lyrics://1"),
    ])

@server.resource("lyrics://1")
def lyrics() -> str:
    return "first verse\\nlast verse"

server.run()
"""


def tokens(text):
    """An estimate: the pieces into which BPE tokenizers split text, with long ones cut up."""
    return len(re.findall(r" ?[A-Za-z]{1,7}|\d{1,3}| ?[^\w\s]{1,2}|\s+|.", text))


def run(server, work, **options):
    async def session():
        async with Client(server, **options) as client:
            return await work(client)

    return asyncio.run(session())


@contextmanager
def gateway_of(folder, specs, servers, programs=None):
    for name, spec in specs.items():
        (folder / f"{name}.json").write_text(json.dumps(spec))
    sources = [folder / f"{name}.json" for name in specs]
    if programs:
        (folder / "mcp.json").write_text(json.dumps({"mcpServers": programs}))
        tv.Catalog.build([folder / "mcp.json"], folder / "apis")
    catalog = tv.Catalog.build(sources, folder / "apis")
    with closing(Gateway(callers_of(catalog, {"servers": servers}))) as gateway:
        yield gateway


def served(gateway):
    return McpServer(gateway, MetaTools)


class Task:
    """Counts the calls after the searches, and their text."""

    def __init__(self, client):
        self.client, self.texts = client, []

    async def find(self, query, server, name):
        found = await self.client.call_tool("search_tools", {"query": query, "server": server})
        hits = {hit["id"]: hit["callable"] for hit in json.loads(found.content[0].text)["tools"]}
        assert hits[f"{server}/{name}"] == "yes"
        return f"{server}/{name}"

    async def use(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        self.texts += (block.text for block in result.content if block.type == "text")
        assert not result.is_error, self.texts
        assert len(self.texts) <= 4
        assert tokens("".join(self.texts)) <= 3000
        self.images = [base64.b64decode(it.data) for it in result.content if it.type == "image"]
        return self.texts[-1]

    async def handle(self, id, arguments, **options):
        text = await self.use("call_tool", id=id, arguments=arguments, **options)
        return re.search(r"res_\w+", text)[0]

    async def download(self, name):
        id = await self.find("download a file", "depot", "getFile")
        return await self.handle(id, {"path": {"name": name}})


@pytest.fixture(scope="module")
def depot():
    with running_depot() as server:
        yield server


@pytest.fixture(scope="module")
def local(depot, tmp_path_factory):
    servers = {"depot": {"base_url": depot.url}, "studio": {"allow": "*"}}
    programs = {"studio": {"command": sys.executable, "args": ["-c", STUDIO]}}
    folder = tmp_path_factory.mktemp("local")
    with gateway_of(folder, {"depot": SPEC}, servers, programs) as gateway:
        yield gateway


@pytest.fixture(scope="module")
def real(depot, services, gitea, kinto, tmp_path_factory):
    """A gateway to Gitea, Kinto, the filesystem server and the depot."""
    folder, files = tmp_path_factory.mktemp("real"), tmp_path_factory.mktemp("files")
    (files / "chart.png").write_bytes(PNG)
    (files / "build.log").write_text(LOG)
    (files / "people.csv").write_bytes(CSV)
    script = services / "npm/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js"
    programs = {"files": {"command": "node", "args": [str(script), str(files)]}}
    with ExitStack() as stack:
        api = f"{gitea[0]}/api/v1"
        ann = httpx2.Client(base_url=api, auth=("ann", PASSWORD), trust_env=False, timeout=60)
        stack.enter_context(ann).post("/user/repos", json={"name": "tasks"}).raise_for_status()
        stack.callback(ann.delete, "/repos/ann/tasks")
        ann.post("/repos/ann/tasks/issues", json={"title": "A chart"}).raise_for_status()
        specs = {
            "depot": SPEC,
            "gitea": ann.get(f"{gitea[0]}/swagger.v1.json").json(),
            "kinto": httpx2.get(f"{kinto}/__api__", trust_env=False).json(),
        }
        servers = {
            "depot": {"base_url": depot.url, "allow": "*"},
            "gitea": {"base_url": api, "auth": {"BasicAuth": f"ann:{PASSWORD}"}, "allow": "*"},
            "kinto": {"base_url": kinto},
            "files": {"trust_hints": True, "allow": "write_file"},
        }
        gateway = stack.enter_context(gateway_of(folder, specs, servers, programs))
        gateway.files, gateway.ann = files, ann
        yield gateway


def task_of(gateway, work):
    return run(served(gateway), lambda client: work(Task(client)))


def test_the_tool_list_is_small(local):
    listed = run(served(local), lambda client: client.list_tools()).tools
    definitions = [tool.model_dump(by_alias=True, exclude_none=True) for tool in listed]
    assert tokens(json.dumps(definitions, separators=(",", ":"), ensure_ascii=False)) < 900


def test_a_field_is_summed_over_1200_paged_rows(local):
    async def work(task):
        id = await task.find("list orders", "depot", "listOrders")
        handle = await task.handle(id, {}, pages=20)
        return await task.use("read_result", id=handle, query="sum(items[?state=='paid'].cents)")

    assert task_of(local, work) == str(sum(it["cents"] for it in ORDERS if it["state"] == "paid"))


def test_all_of_kintos_records_are_counted(real):
    async def work(task):
        id = await task.find("list the records of a collection", "kinto", "get_records")
        path = {"bucket_id": "shop", "collection_id": "orders"}
        handle = await task.handle(id, {"path": path}, pages=10)
        return await task.use("read_result", id=handle, query="length(data)")

    assert task_of(real, work) == "250"


async def read_file(task, gateway, name):
    kind = "media" if name.endswith(".png") else "text"
    id = await task.find(f"read a {kind} file", "files", f"read_{kind}_file")
    return await task.handle(id, {"path": str(gateway.files / name)})


def fetch(task, gateway, source, name):
    return task.download(name) if source == "http" else read_file(task, gateway, name)


@pytest.mark.parametrize("source", ["http", "files"])
def test_the_last_line_of_a_long_log_is_found(real, source):
    async def work(task):
        return await task.use(
            "read_result", id=await fetch(task, real, source, "build.log"), tail=1
        )

    assert len(LOG) > 160_000
    assert task_of(real, work).startswith("12:59:59 FATAL the disk is full\n")


@pytest.mark.parametrize("source", ["http", "files"])
def test_an_image_is_seen_and_attached_to_a_gitea_issue(real, source):
    async def work(task):
        handle = await fetch(task, real, source, "chart.png")
        assert task.images == [PNG]
        assert len(task.texts[0]) < 400
        id = await task.find("attach a file to an issue", "gitea", "issueCreateIssueAttachment")
        path = {"owner": "ann", "repo": "tasks", "index": 1}
        arguments = {"path": path, "body": {"attachment": {"$result": handle}}}
        return await task.use("call_tool", id=id, arguments=arguments)

    url = re.search(r'"browser_download_url":"([^"]+)', task_of(real, work))[1]
    assert real.ann.get(url).content == PNG


@pytest.mark.parametrize("route", ["http to gitea", "http to files", "files to depot"])
def test_a_large_csv_is_copied_between_services(real, depot, route):
    source, _, target = route.split()

    async def work(task):
        content = {"$result": await fetch(task, real, source, "people.csv")}
        if target == "gitea":
            id = await task.find("create a file in a repository", target, "repoCreateFile")
            path = {"owner": "ann", "repo": "tasks", "filepath": "people.csv"}
            arguments = {"path": path, "body": {"content": content}}
        elif target == "files":
            id = await task.find("write a file", target, "write_file")
            arguments = {"path": str(real.files / "copy.csv"), "content": content}
        else:
            id = await task.find("upload a file", target, "part")
            arguments = {"body": {"file": content}}
        await task.use("call_tool", id=id, arguments=arguments)

    task_of(real, work)
    copy = {
        "gitea": lambda: real.ann.get("/repos/ann/tasks/raw/people.csv").content,
        "files": (real.files / "copy.csv").read_bytes,
        "depot": depot.uploads.pop,
    }[target]()
    assert len(CSV) > 160_000
    assert hashlib.sha256(copy).digest() == hashlib.sha256(CSV).digest()


def test_blocks_pass_through_and_a_link_can_be_read(local):
    async def work(client):
        result = await client.call_tool("call_tool", {"id": "studio/record"})
        text, audio, blob, link, memo = result.content
        assert (audio.type, audio.mime_type, audio.data) == ("audio", "audio/wav", "UklGRg==")
        assert (blob.resource.uri, blob.resource.blob) == ("tape://1", "AP8=")
        assert memo.resource.text == "Remember to buy more tape today."
        handle = re.search(r"lyrics://1, for read_result: (\w+)", text.text)[1]
        last = await client.call_tool("read_result", {"id": handle, "tail": 1})
        assert last.content[0].text.startswith("last verse")
        assert (await client.read_resource(link.uri)).contents[0].text == "first verse\nlast verse"
        assert (await client.call_tool("read_result", {"id": "lyrics://2"})).is_error

    run(served(local), work)


def test_listed_tools_give_images_but_no_handle_that_nothing_could_read(local):
    async def work(client):
        names = ("chart.png", "build.log")
        return [await client.call_tool("getFile", {"path": {"name": it}}) for it in names]

    image, log = run(McpServer(local, lambda own: DirectTools(own, ["depot/getFile"])), work)
    assert base64.b64decode(image.content[1].data) == PNG
    assert len(log.content[0].text) > 30_000
    assert "res_" not in log.content[0].text


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_an_approval_names_the_source_and_lasts_only_if_the_box_is_ticked(local, mode, monkeypatch):
    asked, answer = [], {}

    async def user(_context, params):
        assert params.requested_schema["properties"]["remember"]["default"] is False
        asked.append(params.message)
        return types.ElicitResult(action="accept", content=answer)

    async def work(client):
        body = {"$result": await Task(client).download("people.csv")}

        async def prompts(name, **ticked):
            answer.clear()
            answer.update(ticked)
            before = len(asked)
            for _ in range(2):
                call = {"id": f"depot/{name}", "arguments": {"body": body}}
                assert (await client.call_tool("call_tool", call)).is_error != ticked["approve"]
            return len(asked) - before

        assert await prompts("blob", approve=True) == 2
        assert await prompts("blob", approve=False, remember=True) == 2
        assert await prompts("blob", approve=True, remember=True) == 1
        assert await prompts("sheet", approve=False) == 2
        monkeypatch.setattr(approval, "STANDING_SECONDS", -1)
        assert await prompts("sheet", approve=True, remember=True) == 2

    run(served(local), work, mode=mode, elicitation_callback=user)
    assert '"from": "depot/getFile"' in asked[0]
    assert f'"bytes": {len(CSV)}' in asked[0]
    assert len(asked[0]) < 400
