"""A model debugs a script with tools that it must first ask for, from two MCP servers.

It works on a copy of debugging/project, which it leaves in ./debugging-run.
"""

import json
import shutil
import sys
from pathlib import Path

from local_model import connect

import toolvane as tv
from toolvane.agent import Called, Run, Searched

HERE = Path(__file__).resolve().parent


def approve(tool: tv.Tool, arguments: dict) -> bool:
    return input(f"Allow {tool.id} {arguments!a}? [y/N] ") == "y"


client, model, options = connect()
work = Path("debugging-run")
shutil.copytree(HERE / "debugging/project", work / "project", dirs_exist_ok=True)
servers = {
    name: {
        "command": sys.executable,
        "args": [str(HERE / f"debugging/{name}_server.py")],
        "cwd": "project",
    }
    for name in ("files", "terminal")
}
(work / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
sources = [work / "mcp.json", HERE / "debugging/other-tools.jsonl", HERE / "specs"]
catalog = tv.Catalog.build(sources, work / "catalog")
print(f"{len(catalog)} tools on {len(catalog.servers())} servers")

with tv.Agent(
    client,
    model,
    catalog,
    config={"servers": {"files": {"allow": ["read_file", "list_directory"]}, "terminal": {}}},
    approve=approve,
    # By default only the configured servers are searched. Here all the others compete.
    search={"servers": "*", "k": 3},
    **options,
) as agent:
    for event in agent.stream("Debug my code: src/train.py"):
        match event:
            case Searched(query, _, tools):
                print(f"{query}: {', '.join(tool.id for tool in tools)}")
            case Called(tool, _, result):
                print(f"{tool.id}: {result.text}")
            case Run(text=text, reason=reason, usage=usage):
                print(f"{text}\n({reason}, {usage.total:,} tokens)")
