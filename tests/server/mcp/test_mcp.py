"""The official client, in both protocol generations and on both transports."""

import asyncio
import json
import signal
import subprocess

import mcp_types as types
import pytest
from mcp import Client, StdioServerParameters
from mcp.shared.exceptions import MCPError

GENERATIONS = {"legacy": "2025-11-25", "auto": "2026-07-28"}
YES = {"approve": True}
LONG = "1.000000000000000001"
ARCHIVE = {"id": "notes/v1/archiveNote", "arguments": {"body": {"title": "Old\u202e"}}}


def over_stdio(site, *options):
    program, *arguments = site.command
    return StdioServerParameters(command=program, args=[*arguments, *options], env=site.env)


async def text_of(client, name, *, fails=False, **arguments):
    result = await client.call_tool(name, arguments)
    [content] = result.content
    assert result.is_error == fails, content.text
    return content.text


@pytest.mark.parametrize("mode", GENERATIONS)
@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_search_describe_call_and_approve(site, api, service, transport, mode):
    questions = []
    answers = [("decline", YES), ("cancel", None), ("accept", None), ("accept", {})]
    answers += [("accept", {"approve": no}) for no in (False, "true", 1)] + [("accept", YES)]

    async def user(_context, params):
        questions.append(params.message)
        assert params.requested_schema["required"] == ["approve"]
        action, content = answers.pop(0)
        return types.ElicitResult(action=action, content=content)

    async def session():
        server = over_stdio(site) if transport == "stdio" else f"{api.url}/mcp"
        async with Client(server, mode=mode, elicitation_callback=user) as client:
            assert client.protocol_version == GENERATIONS[mode]
            names = [tool.name for tool in (await client.list_tools()).tools]
            assert names == [
                "search_tools",
                "describe_tool",
                "call_tool",
                "read_result",
                "list_servers",
            ]

            found = await text_of(client, "search_tools", query="add a note", server="team notes")
            id = json.loads(found)["tools"][0]["id"]
            described = json.loads(await text_of(client, "describe_tool", id=id))
            assert described["input_schema"]["required"] == ["body"]
            body = {"title": "Hello", "author": 2**63 - 1}
            reply = await text_of(client, "call_tool", id=id, arguments={"body": body})
            [request] = service.requests
            assert (request["path"], json.loads(request["body"])) == ("/acme/notes", body)
            assert site.secret in request["headers"]
            assert site.secret not in reply

            for refused, cause in [
                ({"id": id, "arguments": {"body": {}}}, "title"),
                ({"id": "notes/v1/archiveNote"}, "body"),
                ({"id": "notes/v1/clearNotes"}, "`deny`"),
                ({"id": "notes/v2/listNotes"}, "not configured"),
                ({"id": "notes/v1/listNote"}, "notes/v1/listNotes"),
            ]:
                assert cause in await text_of(client, "call_tool", fails=True, **refused)
            assert not questions
            for _ in range(len(answers) - 1):
                assert "not approve" in await text_of(client, "call_tool", fails=True, **ARCHIVE)
            assert len(service.requests) == 1
            await text_of(client, "call_tool", **ARCHIVE)
            assert service.requests[1]["path"] == "/archive"

            with pytest.raises(MCPError, match="call_tool"):
                await client.call_tool("addNote", {})

    asyncio.run(session())
    assert len(questions) == 8
    assert f"POST http://127.0.0.1:{service.server_port}/archive" in questions[0]
    assert "Old\\u202e" in questions[0]
    assert '```\nSummary: "Archive a note"\nPOST' in questions[0]


@pytest.mark.parametrize("mode", GENERATIONS)
def test_a_client_that_cannot_ask_is_refused(api, service, mode):
    async def session():
        async with Client(f"{api.url}/mcp", mode=mode) as client:
            return await text_of(client, "call_tool", fails=True, **ARCHIVE)

    assert "`allow`" in asyncio.run(session())
    assert not service.requests


def test_the_question_shows_every_argument_or_the_call_is_refused(api, service):
    questions = []

    async def user(_context, params):
        questions.append(params.message)
        return types.ElicitResult(action="accept", content=YES)

    async def archive(fails=False, **body):
        async with Client(f"{api.url}/mcp", elicitation_callback=user) as client:
            call = ARCHIVE | {"arguments": {"body": body}}
            return await text_of(client, "call_tool", fails=fails, **call)

    readers = [f"desk-{n}@branch-office.example" for n in range(250)]
    title = "\n```\n<!-- \ufe0f\U000e0041" + "a" * 100_000 + "the end"
    asyncio.run(archive(title=title, readers=readers))
    assert all(f'"{reader}"' in questions[0] for reader in readers)
    assert r'"\n```\n<!-- \ufe0f\U000e0041aaa' in questions[0]
    assert '" … 96,019 characters not shown … "' in questions[0]
    assert 'the end"' in questions[0]
    assert json.loads(service.requests[0]["body"])["title"] == title

    assert "smaller calls" in asyncio.run(archive(fails=True, title="", readers=readers * 4))
    assert len(questions) == len(service.requests) == 1


@pytest.mark.parametrize("way", ["stdio", "handshake", "stateless", "api"])
def test_decimals_keep_their_digits(site, api, service, way):
    def text(message):
        return json.dumps({"jsonrpc": "2.0", **message}).replace('"LONG"', LONG)

    call = {"id": "notes/v1/addNote", "arguments": {"body": {"title": LONG, "rate": "LONG"}}}
    params = {"name": "call_tool", "arguments": call}
    request = {"id": 2, "method": "tools/call", "params": params}
    client = {"name": "raw", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    opening = [{"id": 1, "method": "initialize", "params": hello}]
    opening += [{"method": "notifications/initialized"}]
    headers = {"accept": "application/json, text/event-stream", "content-type": "application/json"}
    if way == "stdio":
        lines = "".join(text(each) + "\n" for each in [*opening, request])
        reply = subprocess.run(
            site.command, env=site.env, input=lines, capture_output=True, text=True, check=True
        ).stdout
    elif way == "handshake":
        for each in [*opening, request]:
            response = api.post("/mcp", content=text(each), headers=headers)
            headers["mcp-session-id"] = response.headers["mcp-session-id"]
        reply = response.text
    elif way == "stateless":
        params["_meta"] = {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        }
        headers |= {"mcp-protocol-version": "2026-07-28", "mcp-method": "tools/call"}
        headers |= {"mcp-name": "call_tool"}
        reply = api.post("/mcp", content=text(request), headers=headers).text
    else:
        reply = api.post("/api/call", content=json.dumps(call).replace('"LONG"', LONG)).text
    assert service.requests[0]["body"] == f'{{"title":"{LONG}","rate":{LONG}}}'
    assert f":{service.total}" in reply


def test_an_approval_counts_once_and_only_for_its_call(api, service):
    def call(arguments, ticket=None):
        meta = {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
        }
        params = {"name": "call_tool", "arguments": arguments, "_meta": meta}
        if ticket:
            answer = {"action": "accept", "content": YES}
            params |= {"requestState": ticket, "inputResponses": {"approval": answer}}
        headers = {
            "accept": "application/json, text/event-stream",
            "mcp-protocol-version": "2026-07-28",
            "mcp-method": "tools/call",
            "mcp-name": "call_tool",
        }
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        reply = api.post("/mcp", json=message, headers=headers).text
        return json.loads(reply[reply.index("{") :])["result"].get("requestState")

    other = ARCHIVE | {"arguments": {"body": {"title": "Another"}}}
    assert call(ARCHIVE, "made-up")
    assert call(other, call(ARCHIVE))
    assert not service.requests
    ticket = call(ARCHIVE)
    assert call(ARCHIVE, ticket) is None
    assert call(ARCHIVE, ticket)
    assert len(service.requests) == 1


def test_chosen_tools_are_listed_in_pages_and_follow_the_catalog(own_site, service):
    many = {f"read{n}": f"Read gauge {n}" for n in range(120)}
    own_site.add("gauges", many)

    async def pages_of(client):
        pages = [await client.list_tools()]
        while cursor := pages[-1].next_cursor:
            pages.append(await client.list_tools(cursor=cursor))
        return [[tool.name for tool in page.tools] for page in pages]

    async def session(url):
        told = asyncio.Event()

        async def handler(message):
            if isinstance(message, types.ToolListChangedNotification):
                told.set()

        async with Client(url) as new, Client(url, mode="legacy", message_handler=handler) as old:
            pages = await pages_of(new)
            assert [len(page) for page in pages] == [50, 50, 21]
            assert [name for page in pages for name in page] == [*many, "listNotes"]
            with pytest.raises(MCPError, match="cursor"):
                await new.list_tools(cursor="nonsense")
            await text_of(old, "listNotes", query={"state": "open"})
            assert service.requests[0]["path"] == "/acme/notes?state=open"

            async with asyncio.timeout(30), new.listen(tools_list_changed=True) as events:
                own_site.add("gauges", {"only": "Read the only gauge"})
                await anext(aiter(events))
                await told.wait()
            assert await pages_of(new) == await pages_of(old) == [["only", "listNotes"]]

    with own_site.serve("--no-auth", "--tools", "gauges", "--tools", "notes/v1/list*") as api:
        asyncio.run(session(f"{api.url}/mcp"))


@pytest.mark.parametrize("ending", ["close", signal.SIGTERM, signal.SIGINT])
def test_stdio_survives_nonsense_and_ends_cleanly(site, ending):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(site.command, env=site.env, **pipes) as process:
        try:
            process.stdin.write(b'\xff{\n{"jsonrpc": "2.0", "id": 7, "method": "ping"}\n')
            process.stdin.flush()
            while (reply := json.loads(process.stdout.readline()))["id"] != 7:
                assert "error" in reply
            process.stdin.close() if ending == "close" else process.send_signal(ending)
            assert process.wait(30) == 0
        finally:
            process.kill()
        assert process.stdout.read() == b""
        assert b"Traceback" not in process.stderr.read()


def test_piped_requests_are_answered_though_the_input_ends_and_the_log_closes(site, service):
    def lines(*messages):
        return "".join(json.dumps({"jsonrpc": "2.0", **each}) + "\r\n" for each in messages)

    def call(id, name, /, **arguments):
        return {"id": id, "method": "tools/call", "params": {"name": name, "arguments": arguments}}

    client = {"name": "pipe", "version": "1"}
    hello = {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": client}
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(site.command, env=site.env, encoding="utf-8", **pipes) as process:
        assert any("Serving" in line for line in process.stderr)
        process.stderr.close()
        process.stdin.write("\ufeff" + lines({"id": 1, "method": "initialize", "params": hello}))
        process.stdin.write(
            lines(
                {"method": "notifications/initialized"},
                call(2, "search_tools", query="add a note"),
                call(3, "call_tool", id="notes/v1/listNotes"),
            )
        )
        process.stdin.close()
        results = {reply["id"]: reply["result"] for reply in map(json.loads, process.stdout)}
    assert "addNote" in results[2]["content"][0]["text"]
    assert "/acme/notes" in results[3]["content"][0]["text"]
