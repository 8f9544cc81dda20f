"""A load generator on bare keep-alive connections, which leaves the cores to the server."""

import asyncio
import json
import re
import time
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urlencode

Query = tuple[str, str | None]
"""The text, and a hint at the server."""


class Connection:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    def close(self) -> None:
        self._writer.close()

    async def start(self) -> None:
        """Do what must come before the first search."""

    async def search(self, text: str, hint: str | None) -> None:
        """Raise unless the reply has hits."""
        raise NotImplementedError

    async def ask(
        self, line: str, headers: Mapping[str, str] | None = None, body: str = ""
    ) -> tuple[bytes, bytes]:
        """Return the head and the body of the reply."""
        fields = {"host": "localhost", **(headers or {})}
        if body:
            fields |= {"content-type": "application/json", "content-length": str(len(body))}
        lines = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
        self._writer.write(f"{line} HTTP/1.1\r\n{lines}\r\n{body}".encode())
        head = await self._reader.readuntil(b"\r\n\r\n")
        if length := re.search(rb"content-length: (\d+)", head):
            return head, await self._reader.readexactly(int(length[1]))
        chunks = []
        while size := int(await self._reader.readline(), 16):
            chunks.append((await self._reader.readexactly(size + 2))[:-2])
        await self._reader.readline()
        return head, b"".join(chunks)


class Api(Connection):
    async def search(self, text: str, hint: str | None) -> None:
        head, body = await self.ask(
            f"GET /api/search?{urlencode({'q': text, 'server': hint or ''})}"
        )
        assert body.startswith(b'{"hits":[{'), (head, body)


class _Mcp(Connection):
    _id = 0

    async def _post(self, headers: Mapping[str, str], **message: Any) -> tuple[bytes, bytes]:
        headers = {"accept": "application/json, text/event-stream", **headers}
        return await self.ask("POST /mcp", headers, json.dumps({"jsonrpc": "2.0", **message}))

    async def _call(self, query: Query, headers: Mapping[str, str], **more: Any) -> None:
        self._id += 1
        params = {"name": "search_tools", "arguments": {"query": query[0], "server": query[1]}}
        head, body = await self._post(
            headers, id=self._id, method="tools/call", params=params | more
        )
        assert rb"{\"tools\":[{" in body, (head, body)


class McpSession(_Mcp):
    """MCP 2025-11-25: a handshake, and then an event stream for each reply."""

    async def start(self) -> None:
        client = {"name": "bench", "version": "1"}
        params = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
        head, _ = await self._post({}, id=0, method="initialize", params=params)
        session = re.search(r"mcp-session-id: (\S+)", head.decode())[1]
        self._headers = {"mcp-protocol-version": "2025-11-25", "mcp-session-id": session}
        await self._post(self._headers, method="notifications/initialized")

    async def search(self, text: str, hint: str | None) -> None:
        await self._call((text, hint), self._headers)


class McpStateless(_Mcp):
    """MCP 2026-07-28, whose requests stand alone."""

    async def search(self, text: str, hint: str | None) -> None:
        version = "2026-07-28"
        headers = {"mcp-protocol-version": version, "mcp-method": "tools/call"}
        meta = {
            "io.modelcontextprotocol/protocolVersion": version,
            "io.modelcontextprotocol/clientCapabilities": {},
        }
        await self._call((text, hint), headers | {"mcp-name": "search_tools"}, _meta=meta)


async def searches(
    kind: type[Connection], port: int, queries: Iterator[Query], *, clients: int, seconds: float
) -> tuple[list[float], float]:
    """Have each client search again as soon as it is answered, for about `seconds`.

    Return the milliseconds of each search, and the seconds until the last one ended.
    """
    connections = [kind(*await asyncio.open_connection("127.0.0.1", port)) for _ in range(clients)]
    await asyncio.gather(*(connection.start() for connection in connections))
    times, began = [], time.perf_counter()

    async def repeat(connection: Connection) -> None:
        while (started := time.perf_counter()) < began + seconds:
            await connection.search(*next(queries))
            times.append(1000 * (time.perf_counter() - started))
        connection.close()

    await asyncio.gather(*map(repeat, connections))
    return times, time.perf_counter() - began
