"""The back end for HTTP operations."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import httpx2

from toolvane.errors import ConfigError
from toolvane.execution import fixed
from toolvane.execution.call import Call
from toolvane.execution.config import Secret
from toolvane.execution.credentials import Credentials
from toolvane.execution.decoding import decode
from toolvane.execution.oauth import Grant, Tokens
from toolvane.execution.outcome import Outcome
from toolvane.execution.sender import Errand, Reply, Sender
from toolvane.schema import Request


class Http:
    def __init__(self, sender: Sender) -> None:
        self._sender = sender
        self._tokens = Tokens(sender)

    def plan(self, call: Call, arguments: Any, source: Callable[[], str]) -> Request:
        """The request without credentials. `source` tells where the spec came from."""
        server = call.server
        if not server.base_url and any(isinstance(v, Secret) for v in server.fixed.values()):
            raise ConfigError("`base_url` is required beside a secret under `fixed`")
        request = call.tool.request(arguments, server.base_url, multi_segment=server.multi_segment)
        fixed.check_sent(request, arguments, server.fixed)
        if "://" not in request.url.partition("?")[0] and source().startswith(("http:", "https:")):
            request = replace(request, url=str(httpx2.URL(source()).join(request.url)))
        for name in arguments.get("path", ()):
            if name not in (call.tool.path or ""):
                call.notes.append(f"path.{name} was not sent: the spec's path has no place for it.")
        address = request.url.partition("?")[0]
        if "://" not in address or "{" in address:
            table = f'[servers."{call.tool.server}"]'
            problem = f"the spec names no whole address: set `base_url` under {table}"
            if not call.dry_run:
                raise ConfigError(problem)
            call.notes.append(f"It cannot be sent, because {problem}.")
        return request

    async def run(self, call: Call, request: Request) -> Outcome:
        credentials, mask = Credentials(call), call.mask
        errand = Errand(
            request, call.server.base_url is not None, call.tool.idempotent, call.server, mask
        )
        used: set[str] = set()
        refused: frozenset[str] = frozenset()

        async def token(grant: Grant) -> str:
            found = await call.waiter.io(self._tokens.get(grant, errand, refused))
            used.add(found)
            return found

        async def send() -> Reply:
            signed = await credentials.apply(request, token)
            return await call.waiter.io(self._sender.send(replace(errand, request=signed)))

        if call.dry_run:
            shown = await credentials.apply(request, token)
            url, headers = mask.text(shown.url), mask.json(dict(shown.headers))
            body = shown.body and mask.data(shown.body)
            return Outcome(ok=True, request=replace(shown, url=url, headers=headers, body=body))

        reply = await send()
        # A token may be revoked early. A 401 says that nothing was done, so any call can go again.
        if reply.status == 401 and used:
            refused = frozenset(used)
            reply = await send()
        if reply.status in (401, 403) and (advice := credentials.advice()):
            call.notes.append(advice)
        if not reply.complete:
            call.notes.append(f"The download was stopped after {call.server.max_bytes:,} bytes.")

        content_type = reply.headers.get("content-type", "")
        return Outcome(
            ok=reply.status // 100 == 2,
            value=decode(reply.content, content_type, reply.complete, call.notes),
            raw=reply.content,
            complete=reply.complete,
            media_type=content_type.partition(";")[0].strip().lower(),
            status=reply.status,
            headers=reply.headers,
        )
