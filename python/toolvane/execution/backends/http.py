"""The back end for HTTP operations."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import httpx2

from toolvane.errors import CallError, ConfigError, SpecError
from toolvane.execution.auth.credentials import Credentials
from toolvane.execution.auth.tokens import Tokens
from toolvane.execution.call import Call
from toolvane.execution.http.exchange import Reply, SendContext
from toolvane.execution.http.sender import Sender
from toolvane.execution.policy import fixed
from toolvane.execution.results.decoding import decode
from toolvane.execution.results.outcome import CAUTION, Outcome
from toolvane.execution.secret import Secret
from toolvane.masking import MASK, may_be_key, spellings
from toolvane.schema import Request, internals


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
            if name not in (path := call.tool.path or ""):
                if call.tool.method == "delete" and not path.rstrip("/").endswith("}"):
                    raise SpecError(
                        f"the spec's path has no place for path.{name}, and without it the call "
                        f"might delete all of {path}"
                    )
                call.notes.append(f"path.{name} was not sent: the spec's path has no place for it.")
        for pointer in request.left_out:
            call.notes.append(
                f"The filter {pointer} is empty, so it was left out: it had no effect."
            )
        address = request.url.partition("?")[0]
        if "://" not in address or "{" in address:
            table = f'[servers."{call.tool.server}"]'
            problem = f"the spec names no whole address: set `base_url` under {table}"
            if not call.dry_run:
                raise ConfigError(problem)
            call.notes.append(f"It cannot be sent, because {problem}.")
        return request

    async def run(self, call: Call, request: Request) -> Outcome:
        credentials = Credentials(call, self._tokens)
        if call.dry_run:
            shown = await credentials.apply(_without_secrets(request, call))
            url, headers = call.mask.text(shown.url), call.mask.json(dict(shown.headers))
            body = shown.body and call.mask.data(shown.body)
            return Outcome(ok=True, request=replace(shown, url=url, headers=headers, body=body))

        async def send(context: SendContext) -> Reply:
            signed = await credentials.apply(context.request)
            return await call.waiter.io(self._sender.send(replace(context, request=signed)))

        is_change = not call.tool.read_only
        context = SendContext(
            request,
            trusted=call.server.base_url is not None,
            repeatable=not is_change,
            limits=call.server,
            mask=call.mask,
            server=call.tool.server,
            caution=CAUTION if is_change else "",
        )
        reply = await send(context)
        # A 401 says that nothing came of the very request that it answers, so only that goes again.
        if reply.status == 401 and not reply.context.cross_origin and credentials.refused():
            again = reply.context if is_change and reply.context.redirects else context
            try:
                reply = await send(again)
            except (CallError, ConfigError) as error:
                if again.redirects and CAUTION not in str(error):
                    error.args = (str(error).removesuffix(".") + CAUTION,)
                raise
        if advice := credentials.advice(reply.status):
            call.notes.append(advice)

        if is_change and reply.status == 303:
            return await call.waiter.compute(_see_other, reply, call)
        outcome = await call.waiter.compute(_outcome, reply, call.notes)
        if is_change and _in_doubt(reply):
            call.notes.append(CAUTION.removeprefix(". "))
        return replace(outcome, declared_headers=tuple(internals.access(call.tool).reply_headers))


def _outcome(reply: Reply, notes: list[str]) -> Outcome:
    if reply.cut:
        notes.append(f"{reply.cut}.")
    content_type = reply.headers.get("content-type", "")
    return Outcome(
        ok=reply.status // 100 == 2,
        value=decode(reply.content, content_type, not reply.cut, notes),
        raw=reply.content,
        complete=not reply.cut,
        media_type=content_type.partition(";")[0].strip().lower(),
        status=reply.status,
        headers=reply.headers,
    )


def _in_doubt(reply: Reply) -> bool:
    """Whether a change that got this reply may have been made, though it does not look done."""
    if reply.status // 100 == 2:
        return bool(reply.cut)
    # Many servers answer a change that they made with a 302, and a 5xx can come at any stage.
    unclear = reply.status in (301, 302, 408) or (reply.status >= 500 and reply.status != 501)
    return unclear or reply.context.redirects > 0


def _see_other(reply: Reply, call: Call) -> Outcome:
    """The change's own status and location, with the body of the page that it led to."""
    page = reply.page
    if isinstance(page, Reply) and page.status // 100 == 2:
        call.notes.append(
            "The change was answered with a 303, so do not repeat it. The body is the page that "
            f"this led to, which answered HTTP {page.status}."
        )
        headers = page.headers.copy()
        headers["location"] = reply.headers["location"]
        return replace(_outcome(page, call.notes), status=reply.status, headers=headers)
    if isinstance(page, Reply):
        page = f"HTTP {page.status}"
    why = f"could not be read: {page.removesuffix('.')}" if page else "was not fetched"
    call.notes.append(
        "The change was answered with a 303, so it may well have been carried out: do not repeat "
        f"it. The page that this leads to {why}."
    )
    return Outcome(ok=True, status=reply.status, headers=reply.headers)


def _without_secrets(request: Request, call: Call) -> Request:
    """Hide what `fixed` and `base_url` put in, however short, which a reply's mask would spare."""
    secrets = {secret.peek() for secret in call.server.planned_secrets()} - {""}
    forms = "|".join(map(spellings.escaped, sorted(secrets, key=len, reverse=True)))
    word = re.compile(rf"(?:(?<![A-Za-z0-9])|(?<=%[0-9A-F]{{2}}))(?:{forms})(?![A-Za-z0-9])")

    def hidden(text: str) -> str:
        return word.sub(MASK, text) if secrets else text

    url = request.url
    if query := (call.server.base_url or "").partition("?")[2]:
        for pair in query.split("&"):
            name, _, value = pair.partition("=")
            if may_be_key(name, value):
                url = url.replace(pair, f"{name}={MASK}")
    start = len(found[0]) if (found := re.match(r"\w+://[^/?]*", url)) else 0
    body = request.body
    return replace(
        request,
        url=url[:start] + hidden(url[start:]),
        headers={name: hidden(value) for name, value in request.headers.items()},
        body=body
        and hidden(body.decode(errors="surrogateescape")).encode(errors="surrogateescape"),
    )
