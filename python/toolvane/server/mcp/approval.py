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
from toolvane.schema import Tool

SECONDS_TO_ANSWER = 900
MAX_PENDING = 1024
URL_CHARACTERS = 2000

_KEY = "approval"
_FIELD = "approve"
# Some clients accept a form without asking if it has no field, or if each field has a default.
_FORM: dict[str, Any] = {
    "type": "object",
    "properties": {_FIELD: {"type": "boolean", "title": "Make this call"}},
    "required": [_FIELD],
}


def can_ask(context: ServerRequestContext[Any]) -> bool:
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
    if request := dry_run.request:
        # A long URL can be cut, because its values are also shown among the arguments.
        url = request.url[:URL_CHARACTERS] + "…" * (len(request.url) > URL_CHARACTERS)
        lines.append(visible(f"{request.method} {url}"))
    if call.arguments:
        lines.append(shown_arguments(call.id, call.arguments))
    # Where a client renders Markdown, the fence keeps a comment or a link from hiding text.
    # No text can close the fence early, since each string is quoted and on one line.
    fenced = ["```", *lines, "```"] if lines else []
    return "\n".join([visible(f"Allow this call to {call.id}?"), *fenced])


def _is_yes(answer: object) -> bool:
    if not isinstance(answer, types.ElicitResult) or answer.action != "accept":
        return False
    return (answer.content or {}).get(_FIELD) is True


class Approvals:
    """Asks for approval by elicitation, in either protocol generation."""

    def __init__(self) -> None:
        # By nonce, oldest first: the hash of the call, and the deadline for an answer.
        self._pending: dict[str, tuple[bytes, float]] = {}

    async def ask(
        self,
        context: ServerRequestContext[Any],
        params: types.CallToolRequestParams,
        call: CallRequest,
        message: str,
    ) -> bool | types.InputRequiredResult:
        """The user's answer, or a result that tells the client to ask and then repeat the call."""
        if context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
            try:
                reply = await context.session.elicit_form(message, _FORM, context.request_id)
            except (MCPError, ValidationError):
                return False
            return _is_yes(reply)

        # An answer cannot be replayed, and is valid only for the call that the user was shown.
        whole = exact_json.dumps([message, call.arguments])
        digest = hashlib.sha256(whole.encode(errors="surrogatepass")).digest()
        asked, deadline = self._pending.pop(params.request_state or "", (b"", 0.0))
        answer = (params.input_responses or {}).get(_KEY)
        if asked == digest and time.monotonic() < deadline and answer is not None:
            return _is_yes(answer)

        if len(self._pending) >= MAX_PENDING:
            del self._pending[next(iter(self._pending))]
        nonce = secrets.token_urlsafe()
        self._pending[nonce] = digest, time.monotonic() + SECONDS_TO_ANSWER
        form = types.ElicitRequestFormParams(message=message, requested_schema=_FORM)
        requests: types.InputRequests = {_KEY: types.ElicitRequest(params=form)}
        return types.InputRequiredResult(input_requests=requests, request_state=nonce)
