"""Asking an MCP client's user whether a call may be made."""

import hashlib
import json
import secrets
import time
from typing import Any

import mcp_types as types
from mcp.server import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from toolvane.execution import Result
from toolvane.execution.sizing import shorten
from toolvane.server.gateway import Call

SECONDS_TO_ANSWER = 900
MAX_OPEN_QUESTIONS = 1024
ARGUMENT_CHARACTERS = 4000

_KEY = "approval"
# A form without fields: accepting it is the approval.
_FORM: dict[str, Any] = {"type": "object", "properties": {}}


def can_ask(context: ServerRequestContext[Any]) -> bool:
    capabilities = context.session.client_capabilities
    elicitation = capabilities.elicitation if capabilities else None
    # Clients from before there were two modes declare neither, and mean forms.
    return elicitation is not None and (elicitation.form is not None or elicitation.url is None)


def question(call: Call, dry_run: Result) -> str:
    """What the user reads. Characters that could disguise it are spelt out."""
    lines = [f"Allow this call to {call.id}?"]
    if request := dry_run.request:
        lines.append(f"{request.method} {request.url}"[:ARGUMENT_CHARACTERS])
    if call.arguments:
        shown = shorten(dict(call.arguments), ARGUMENT_CHARACTERS)
        lines += json.dumps(shown, indent=2, ensure_ascii=False).split("\n")
    return "\n".join(
        "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line) for line in lines
    )


class Approvals:
    """Puts questions to clients of either protocol generation."""

    def __init__(self) -> None:
        # By ticket, the oldest first: what was asked about, and until when an answer counts.
        self._open: dict[str, tuple[bytes, float]] = {}

    async def ask(
        self,
        context: ServerRequestContext[Any],
        params: types.CallToolRequestParams,
        call: Call,
        message: str,
    ) -> bool | types.InputRequiredResult:
        """The user's answer, or the result that makes the client come back with it."""
        if context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
            try:
                reply = await context.session.elicit_form(message, _FORM, context.request_id)
            except MCPError:
                return False
            return reply.action == "accept"

        # An answer counts once, and only for the very call that the user was shown.
        whole = json.dumps([message, call.arguments], sort_keys=True)
        subject = hashlib.sha256(whole.encode()).digest()
        asked, deadline = self._open.pop(params.request_state or "", (b"", 0.0))
        answer = (params.input_responses or {}).get(_KEY)
        if asked == subject and time.monotonic() < deadline and answer is not None:
            return isinstance(answer, types.ElicitResult) and answer.action == "accept"

        if len(self._open) >= MAX_OPEN_QUESTIONS:
            del self._open[next(iter(self._open))]
        ticket = secrets.token_urlsafe()
        self._open[ticket] = subject, time.monotonic() + SECONDS_TO_ANSWER
        form = types.ElicitRequestFormParams(message=message, requested_schema=_FORM)
        requests: types.InputRequests = {_KEY: types.ElicitRequest(params=form)}
        return types.InputRequiredResult(input_requests=requests, request_state=ticket)
