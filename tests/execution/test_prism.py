"""Prism, an independent validator, judges our requests against the corpus's original specs."""

import json
import os
import random
import subprocess
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator, FormatChecker

import toolvane as tv
from judges.instances import Instances

METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace")
CALLS_A_SPEC = 25
LARGEST_SPEC = 300_000


@pytest.fixture
def prism(services, tmp_path):
    """Gives the address of a Prism that checks requests against a spec."""
    command = ["node", Path(__file__).with_name("prism.cjs")]
    env = os.environ | {"NODE_PATH": str(services / "npm/node_modules")}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=env, text=True, **pipes) as process:

        def serve(spec):
            (path := tmp_path / "spec.json").write_text(json.dumps(for_prism(spec)))
            print(path, file=process.stdin, flush=True)
            return process.stdout.readline().strip()

        yield serve
        process.kill()


def for_prism(spec):
    """The spec with 204 as its only response, so that any other status is a refusal.

    Callbacks go too, since Prism would send them. Each path gets its number as a base path, which
    stands in for the `#...` suffixes that Prism cannot route.
    """
    for item in spec["paths"].values():
        for operation in (item[method] for method in METHODS if method in item):
            operation["responses"] = {"204": {"description": "Accepted"}}
            operation.pop("callbacks", None)
    paths = enumerate(spec["paths"].items())
    return spec | {"paths": {f"/{n}{path.partition('#')[0]}": item for n, (path, item) in paths}}


def sample(corpus, count):
    """Seeded specs of different providers, but none that would make Prism fetch a reference."""
    paths = sorted(path for path in corpus.rglob("*.json") if path.stat().st_size < LARGEST_SPEC)
    random.Random(5).shuffle(paths)
    chosen = {}
    for path in paths:
        provider = path.relative_to(corpus).parts[0]
        if provider not in chosen:
            text = json.dumps(json.loads(path.read_bytes()))
            if text.count('"$ref": "') == text.count('"$ref": "#') and tv.application(path).tools:
                chosen[provider] = path
        if len(chosen) == count:
            break
    return chosen.values()


def valid_arguments(tool, rng):
    schema = tool.input_schema
    judge = Draft202012Validator(schema, format_checker=FormatChecker())
    for _ in range(10):
        arguments = Instances(schema, rng).make()
        # Whatever its schema says, no header can hold a line break.
        fits_http = "\\n" not in json.dumps(arguments.get("header"))
        if fits_http and not tool.validate(arguments) and judge.is_valid(arguments):
            return arguments
    return None


def judge(path, prism):
    """Yield each call's tool, arguments and result."""
    spec, app, rng = json.loads(path.read_bytes()), tv.application(path), random.Random(path.name)
    schemes = spec.get("components", {}).get("securitySchemes", {})
    address, paths = prism(spec), list(spec["paths"])
    tools = rng.sample(list(app.tools), min(len(app.tools), CALLS_A_SPEC))
    for tool in (tools * 5)[:CALLS_A_SPEC]:
        server = {"base_url": f"{address}/{paths.index(tool.path)}", "allow": "*", "retries": 0}
        server["auth"] = dict.fromkeys(schemes, "ann:letmein")
        if ("header", "Authorization") in tool.omitted:
            server["headers"] = {"Authorization": "Bearer letmein"}
        if (arguments := valid_arguments(tool, rng)) is not None:
            with tv.Executor(app, {"servers": {tool.server: server}}) as executor:
                yield tool, arguments, executor.call(tool.id, arguments)


def test_prism_refuses_what_it_should(spec, prism, executors):
    app = tv.application(spec, server="notes")
    spec["paths"]["/notes"]["get"]["parameters"][0]["schema"]["enum"] = ["closed"]
    server = {"base_url": f"{prism(spec)}/0"}
    anonymous = executors(app, {"servers": {"notes": server}})
    known = executors(app, {"servers": {"notes": server | {"auth": {"Header": "letmein"}}}})
    assert anonymous.call("notes/listNotes").status == 401
    assert known.call("notes/listNotes", {"query": {"state": "open"}}).status == 422
    assert known.call("notes/listNotes", {"query": {"state": "closed"}}).status == 204


def test_prism_accepts_our_requests(corpus, prism):
    paths = sample(corpus, 40)
    calls = [call for path in paths for call in judge(path, prism)]
    refused = [call for call in calls if call[2].status != 204]
    for tool, arguments, result in refused:
        print(tool.id, tool.method, tool.path, result.text, arguments, sep=" | ")
    print(f"Prism accepted {len(calls) - len(refused)} of {len(calls)}, over {len(paths)} specs")
    assert len(calls) >= 500
    assert len(refused) <= 0.02 * len(calls)
