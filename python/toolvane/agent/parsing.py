"""What a model's call asks for, with its dialect's rewrites undone. Nothing is run here."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from toolvane import exact_json
from toolvane.agent.active_tools import ActiveTools
from toolvane.agent.offers import OfferedTool
from toolvane.agent.turns import ToolCall
from toolvane.discovery import CallRequest, references
from toolvane.errors import ArgumentsError, LimitError, PolicyError, UnknownToolError, UsageError
from toolvane.execution.references import labelled
from toolvane.schema import Tool

MISTAKES = (ArgumentsError, LimitError, PolicyError, UnknownToolError, UsageError)
"""The errors whose message is feedback for the model."""


@dataclass(frozen=True, slots=True)
class ValidCall:
    """A call of one of the caller's tools."""

    tool: Tool
    request: CallRequest

    @property
    def arguments(self) -> dict[str, Any]:
        """For a person: where they hold a result's content, its origin and size stand instead."""
        return dict(labelled(self.request.arguments))


@dataclass(frozen=True, slots=True)
class MetaCall:
    """A call of a meta-tool other than `call_tool`, or of the tool that ends the run."""

    tool: Tool
    arguments: dict[str, Any]


def parse_call(active: ActiveTools, call: ToolCall) -> ValidCall | MetaCall:
    """It blocks, and raises one of `MISTAKES`."""
    if call.parse_error:
        raise UsageError(call.parse_error)
    offer, given = active.offer(call.name), _as_data(call.arguments)
    options: dict[str, Any] = {}
    if offer and active.is_meta(offer):
        options = _meta_arguments(offer, given)
        if offer.name == "describe_tool":
            options["id"] = active.tool(options["id"]).id
        if offer.name != "call_tool":
            return MetaCall(offer.tool, options)
        tool, given, offer = active.tool(options["id"]), options.get("arguments"), None
    else:
        tool = active.tool(call.name)
        offer = active.offer(tool.id)

    provider = active.tool_provider
    if tool is active.final:
        toolset = offer.toolset if offer else provider.discovery.toolset([tool])
        return MetaCall(*toolset.resolve(tool.id, given))
    # A tool without a definition was described in its own form, which `mcp` leaves as it is.
    toolset = offer.toolset if offer else provider.discovery.toolset([tool], budget=None)
    try:
        given = references.resolve(toolset, tool.id, given)[1]
    except ArgumentsError:
        # The executor's refusal says more than feedback on a call that can never be made.
        if provider.discovery.access.permission(tool).verdict != "deny":
            raise
        given = given if isinstance(given, Mapping) else {}
    request = provider.meta_tools.handle("call_tool", options | {"id": tool.id, "arguments": given})
    assert isinstance(request, CallRequest)
    return ValidCall(tool, provider.discovery.prepare(request))


def _meta_arguments(offer: OfferedTool, given: Any) -> dict[str, Any]:
    if isinstance(given, Mapping):
        # Models often send null for an argument that they leave out.
        given = {key: value for key, value in given.items() if value is not None}
    return offer.toolset.resolve(offer.tool.id, given)[1]


def _as_data(arguments: Any) -> Any:
    """JSON text as data. Broken text stays, for the tool's own check to explain."""
    if isinstance(arguments, str):
        with contextlib.suppress(ValueError):
            data = exact_json.loads(arguments) if arguments.strip() else {}
            return data if isinstance(data, dict) else arguments
    return arguments
