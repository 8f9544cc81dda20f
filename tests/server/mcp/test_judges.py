"""Independent judges: schemathesis, the MCP inspector and the MCP conformance suite."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

JUDGES = Path(__file__).parents[3] / ".cache/judges"
# The others need the suite's own sample tools, or resources, prompts, completion or logging.
SCENARIOS = [
    "server-initialize",
    "ping",
    "tools-list",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
]


def run(command, folder, env=None):
    options = {"capture_output": True, "encoding": "utf-8", "timeout": 600}
    done = subprocess.run(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def node(site, tmp_path):
    if not (JUDGES / "installed").exists():
        pytest.skip("the MCP judges are absent: `make judges` installs them")
    programs = JUDGES / "conda/bin"
    env = site.env | {"PATH": f"{programs}:{site.env['PATH']}", "HOME": str(tmp_path)}
    return lambda name, *rest: run([JUDGES / "npm/node_modules/.bin" / name, *rest], tmp_path, env)


def test_schemathesis_finds_no_server_error_and_no_undocumented_reply(api, check_all, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance"
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{api.url}/openapi.json"]
    command += ["--checks", f"{checks},response_schema_conformance", "--seed", "1"]
    command += ["--phases", "examples,coverage,fuzzing" if check_all else "examples,fuzzing"]
    command += ["--max-examples", "100" if check_all else "10", "--suppress-health-check", "all"]
    paths = api.get("/openapi.json").json()["paths"].values()
    operations = sum(method in item for item in paths for method in ("get", "post"))
    assert f"Tested: {operations}\n" in run(command, tmp_path)


@pytest.mark.services
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_conformance(api, node, scenario):
    output = node("conformance", "server", "--url", f"{api.url}/mcp", "--scenario", scenario)
    assert "0 failed" in output
    assert "Passed: 0/" not in output


@pytest.mark.services
@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_the_inspector_searches(site, api, node, tmp_path, transport):
    program, *arguments = site.command
    servers = {
        "stdio": {"command": program, "args": arguments, "env": site.env},
        "http": {"type": "http", "url": f"{api.url}/mcp"},
    }
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
    call = [
        "--method",
        "tools/call",
        "--tool-name",
        "search_tools",
        "--tool-arg",
        "query=add a note",
    ]
    output = node("mcp-inspector", "--cli", "--config", "mcp.json", "--server", transport, *call)
    found = json.loads(json.loads(output)["content"][0]["text"])
    assert found["tools"][0]["id"] == "notes/v1/addNote"
