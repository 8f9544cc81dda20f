"""FastMCP as a searching gateway over a folder of specs, on stdio. It runs in FastMCP's venv."""

import json
import logging
import sys
from pathlib import Path

import httpx2
from fastmcp import FastMCP
from fastmcp.server.providers.openapi import OpenAPIProvider
from fastmcp.server.transforms.search import (
    BM25SearchTransform,
    serialize_tools_for_output_markdown,
)

logging.disable()

# Tuned: compact results, no output schemas to check, and one client, which can send nothing.
search = BM25SearchTransform(search_result_serializer=serialize_tools_for_output_markdown)
gateway = FastMCP("peer", transforms=[search])
client = httpx2.AsyncClient(transport=httpx2.MockTransport(lambda _: httpx2.Response(501)))
refused = 0
for number, spec in enumerate(sorted(Path(sys.argv[1]).rglob("*.json"))):
    try:
        provider = OpenAPIProvider(json.loads(spec.read_bytes()), client, validate_output=False)
    except Exception:
        refused += 1
    else:
        gateway.add_provider(provider, namespace=f"s{number}")
print(f"FastMCP refused {refused} specs", file=sys.stderr)
gateway.run(show_banner=False)
