"""Speaking to a gateway as one of its users."""

import time
from contextlib import asynccontextmanager

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from toolvane.execution.config import load
from toolvane.server.callers.registry import Callers
from toolvane.server.callers.roster import Roster


def callers_of(catalog, config=None):
    return Callers(catalog, Roster(*load(config), token=None))


def bearer(token, **more):
    return {"authorization": f"Bearer {token}", **more}


@asynccontextmanager
async def mcp_client(url, headers, **options):
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http), **options) as client,
    ):
        yield client


async def use(client, name, **arguments):
    """Whether it worked, and its text."""
    result = await client.call_tool(name, arguments)
    return not result.is_error, result.content[0].text


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
