"""Large results, pages and images reach a model however its tools are offered."""

import gc
import json
import re
import weakref

import httpx2
import pytest

import toolvane as tv
from toolvane.agent import Called

from .scripted import Say, call

PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256))
ROWS = [{"id": n, "note": "x" * 20} for n in range(600)]
FILE = {"content": {"image/png": {"schema": {"type": "string", "format": "binary"}}}}
PAGE = {"name": "page", "in": "query", "schema": {"type": "integer"}}
SPEC = {
    "openapi": "3.0.3",
    "info": {"title": "Album", "version": "1"},
    "paths": {
        "/rows": {"get": {"operationId": "listRows", "parameters": [PAGE]}},
        "/lost": {"get": {"operationId": "getLost"}},
        "/photo": {
            "get": {"operationId": "getPhoto"},
            "put": {"operationId": "putPhoto", "requestBody": FILE},
        },
    },
}


@pytest.fixture
def uploads():
    return []


@pytest.fixture
def album(uploads):
    def serve(request):
        if request.method == "PUT":
            uploads.append(request.content)
            return httpx2.Response(204)
        if request.url.path in ("/photo", "/lost"):
            status = 200 if request.url.path == "/photo" else 404
            return httpx2.Response(status, content=PNG, headers={"content-type": "image/png"})
        if request.url.params.get("page") == "2":
            return httpx2.Response(200, json=ROWS[400:])
        return httpx2.Response(200, json=ROWS[:400], headers={"link": '</rows?page=2>; rel="next"'})

    catalog = tv.Catalog.from_tools(tv.application(SPEC, server="album"))
    config = {"servers": {"album": {"base_url": "http://127.0.0.1:1", "allow": ["*"]}}}
    with tv.Executor(catalog, config, transport=httpx2.MockTransport(serve)) as executor:
        yield executor


def handle(text):
    return re.search(r"res_\w{16,}", text)[0]


@pytest.mark.parametrize("offer", ["all", "on-demand"])
def test_pages_are_fetched_and_read_by_their_handle(agent, album, dialect, offer):
    script = [
        call("call_tool", id="album/listRows", pages=5),
        lambda seen: call("read_result", id=handle(seen.results[0]), query="sum([].id)"),
        "Done.",
    ]
    runner, model = agent(script, album, dialect=dialect, offer=offer)
    [called] = [it for it in runner.stream("Add up.") if isinstance(it, Called)]
    assert (called.result.text, called.result.data) == (model.seen[1].results[0], ROWS)
    assert len(called.result.text) < 4000
    assert str(sum(range(600))) in model.seen[2].results[0]


@pytest.mark.parametrize("strict", [False, True])
def test_an_image_is_shown_where_the_provider_takes_one_and_passed_on(
    agent, album, uploads, dialect, strict
):
    def upload(seen):
        reference = {"$result": handle(seen.results[0])}
        return call("putPhoto", body=json.dumps(reference) if strict else reference)

    script = [call("getPhoto"), upload, "Done."]
    options = {"offer": "all", "strict": strict and dialect != "gemini"}
    runner, model = agent(script, album, dialect=dialect, **options)
    *_, uploaded, _, run = runner.stream("Copy the photo.")
    assert model.seen[1].images == [("image/png", PNG)] * (dialect != "openai")
    assert ("cannot be shown" in model.seen[1].results[0]) == (dialect == "openai")
    assert uploads == [PNG]
    assert uploaded.arguments["body"]["bytes"] == len(PNG)
    assert json.dumps(run.messages)


def test_a_failure_is_only_text(agent, album):
    runner, model = agent([call("getLost"), "Done."], album, dialect="anthropic", offer="all")
    runner.run("Show it.")
    assert "HTTP 404" in model.seen[1].results[0]
    assert not model.seen[1].images


def test_a_functions_large_result_is_read_in_either_protocol(agent):
    def log() -> str:
        return "".join(f"line {n}\n" for n in range(5000))

    def tag(name, **arguments):
        made = json.dumps({"name": name, "arguments": arguments})
        return Say(f"<function_call>{made}</function_call>")

    script = [tag("python/log"), lambda seen: tag("read_result", id=handle(seen.text), tail=1), "."]
    runner, model = agent(script, log, protocol="tags")
    runner.run("Read the log.")
    assert "line 4999" in model.seen[2].text

    box = tv.Toolbox(log)
    result = box.call("log")
    assert result.unwrap() == log()
    assert "line 4999" in box.call("read_result", {"id": handle(result.text), "tail": 1}).text


def echo(text: str) -> str:
    return text


def test_a_toolbox_restored_on_its_executor_has_its_handles_and_no_other_does(album):
    box = tv.Toolbox(album)
    count = {"id": handle(box.call("album/listRows").text), "query": "length(@)"}
    state = json.loads(json.dumps(box.state))
    del box
    gc.collect()
    assert tv.Toolbox(album, state=state).call("read_result", count).text.startswith("400")
    assert "unknown handle" in tv.Toolbox(album).call("read_result", count).text
    assert "has expired" in tv.Toolbox(echo, state=state).call("read_result", count).text


def test_kept_results_do_not_keep_their_executor_open():
    executor = tv.Executor(tv.application(echo))
    tv.Toolbox(executor)
    alive = weakref.ref(executor)
    del executor
    gc.collect()
    assert alive() is None


def test_functions_that_a_config_leaves_out_are_pointed_out(caplog):
    tv.Toolbox(echo, config={"servers": {"album": {}}})
    assert "[servers.python]" in caplog.text
