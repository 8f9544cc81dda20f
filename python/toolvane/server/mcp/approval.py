"""Asking an MCP client's user whether a call may be made."""

import hashlib
import secrets
import time
from typing import Any

import mcp_types as types
from mcp.server import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from toolvane import exact_json
from toolvane.discovery import CallRequest
from toolvane.execution import Result
from toolvane.execution.policy.approval import shown_arguments, shown_summary, visible
from toolvane.execution.references import labelled
from toolvane.schema import Tool

SECONDS_TO_ANSWER = 900
STANDING_SECONDS = 300
MAX_PENDING = 1024
URL_CHARACTERS = 2000
JSON_ONLY = "toolvane.json_only"
"""In the ASGI scope of a request whose client reads no event stream."""

_KEY = "approval"
_FIELD = "approve"
_STANDING_FIELD = "remember"
# Some clients accept a form without asking if it has no field, or if each field has a default.
_FORM: dict[str, Any] = {
    "type": "object",
    "properties": {
        _FIELD: {"type": "boolean", "title": "Make this call"},
        _STANDING_FIELD: {
            "type": "boolean",
            "title": f"Allow any call of this tool for {STANDING_SECONDS // 60} minutes",
            "default": False,
        },
    },
    "required": [_FIELD],
}


def can_ask(context: ServerRequestContext[Any]) -> bool:
    # The older protocol asks through the stream.
    is_json_only = context.request is not None and JSON_ONLY in context.request.scope
    if is_json_only and context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
        return False
    capabilities = context.session.client_capabilities
    elicitation = capabilities.elicitation if capabilities else None
    # Clients from before there were two modes declare neither, and mean forms.
    return elicitation is not None and (elicitation.form is not None or elicitation.url is None)


def question(tool: Tool, call: CallRequest, dry_run: Result) -> str:
    """The text of the question: the tool's summary, the request line and the arguments.

    Raises:
        PolicyError: The arguments are too many to show.
    """
    lines = [shown_summary(tool.summary)] if tool.summary else []
    shown = labelled(call.arguments)
    if request := dry_run.request:
        # A long URL can be cut, because its values are also shown among the arguments.
        url = request.url[:URL_CHARACTERS]
        if shown.get("query") != call.arguments.get("query"):
            url = url.partition("?")[0]
        url += "…" * (url != request.url)
        lines.append(visible(f"{request.method} {url}"))
    if call.arguments:
        lines.append(shown_arguments(call.id, shown))
    # Where a client renders Markdown, the fence keeps a comment or a link from hiding text.
    # No text can close the fence early, since each string is quoted and on one line.
    fenced = ["```", *lines, "```"] if lines else []
    return "\n".join([visible(f"Allow this call to {call.id}?"), *fenced])


def _client(context: ServerRequestContext[Any]) -> tuple[str, ...]:
    """What tells clients apart. On stdio there is one, and the newer protocol has no sessions."""
    if (request := context.request) is None:
        return ()
    params = context.session.client_params
    return (
        request.headers.get("mcp-session-id", ""),
        request.client.host if request.client else "",
        params.client_info.name if params else "",
    )


def _is_ticked(answer: object, field: str) -> bool:
    if not isinstance(answer, types.ElicitResult) or answer.action != "accept":
        return False
    return (answer.content or {}).get(field) is True


class Approvals:
    """Asks for approval by elicitation, in either protocol generation."""

    def __init__(self) -> None:
        # By nonce, oldest first: the hash of the call, and the deadline for an answer.
        self._pending: dict[str, tuple[bytes, float]] = {}
        # By client and tool id, oldest first: the tool as it was approved, and until when.
        self._standing: dict[tuple[str, ...], tuple[Tool, float]] = {}

    def is_standing(self, context: ServerRequestContext[Any], tool: Tool) -> bool:
        """Whether this client's user has allowed the tool for a while, and it has not changed."""
        approved, deadline = self._standing.get((*_client(context), tool.id), (None, 0.0))
        return time.monotonic() < deadline and approved == tool

    async def ask(
        self,
        context: ServerRequestContext[Any],
        params: types.CallToolRequestParams,
        tool: Tool,
        call: CallRequest,
        message: str,
    ) -> bool | types.InputRequiredResult:
        """The user's answer, or a result that tells the client to ask and then repeat the call."""
        if context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
            try:
                reply = await context.session.elicit_form(message, _FORM, context.request_id)
            except (MCPError, ValidationError):
                return False
            return self._accept(context, tool, reply)

        # An answer cannot be replayed, and is valid only for the call that the user was shown.
        whole = exact_json.dumps([message, call.arguments])
        digest = hashlib.sha256(whole.encode(errors="surrogatepass")).digest()
        asked, deadline = self._pending.pop(params.request_state or "", (b"", 0.0))
        answer = (params.input_responses or {}).get(_KEY)
        if asked == digest and time.monotonic() < deadline and answer is not None:
            return self._accept(context, tool, answer)

        if len(self._pending) >= MAX_PENDING:
            del self._pending[next(iter(self._pending))]
        nonce = secrets.token_urlsafe()
        self._pending[nonce] = digest, time.monotonic() + SECONDS_TO_ANSWER
        form = types.ElicitRequestFormParams(message=message, requested_schema=_FORM)
        requests: types.InputRequests = {_KEY: types.ElicitRequest(params=form)}
        return types.InputRequiredResult(input_requests=requests, request_state=nonce)

    def _accept(self, context: ServerRequestContext[Any], tool: Tool, answer: object) -> bool:
        """Whether the answer is yes. If it says so, it stands for the next few minutes."""
        is_yes = _is_ticked(answer, _FIELD)
        if is_yes and _is_ticked(answer, _STANDING_FIELD):
            if len(self._standing) >= MAX_PENDING:
                del self._standing[next(iter(self._standing))]
            self._standing[*_client(context), tool.id] = tool, time.monotonic() + STANDING_SECONDS
        return is_yes
