"""Function tools for the OpenAI Agents SDK."""

import asyncio
from typing import Any, Unpack

from toolvane.agent.offers import OfferedTool
from toolvane.agent.tool_provider import ToolOptions
from toolvane.agent.turns import ToolCall, data_url
from toolvane.errors import UsageError
from toolvane.extras import require
from toolvane.integrations.bridge import Bridge

with require("openai-agents", UsageError):
    from agents import FunctionTool, SpanError, ToolOutputImage, ToolOutputText, get_current_span
    from agents.tool import Tool
    from agents.tool_context import ToolContext

__all__ = ["tools"]


def tools(source: Any, **options: Unpack[ToolOptions]) -> list[Tool]:
    """Give an agent the tools of `source`, which is whatever a `Toolbox` takes.

    A failed call marks its span with an error, and tells the model why. A call that needs approval
    interrupts the run, unless there is an `approve`.

    Args:
        options: `config`, `approve`, `offer` and `search`, as for `Toolbox`.
    """
    if options.get("offer") == "load":
        raise UsageError("this SDK's runner cannot add tools, so use offer='on-demand' or 'all'")
    bridge = Bridge(source, **options)
    return [_function_tool(bridge, offer) for offer in bridge.active().listed]


def _function_tool(bridge: Bridge, offer: OfferedTool) -> FunctionTool:
    async def needs_approval(_context: Any, arguments: dict[str, Any], _id: str) -> bool:
        call = ToolCall(offer.name, arguments)
        return await asyncio.to_thread(bridge.needing_approval, bridge.active(), call) is not None

    async def invoke(context: ToolContext[Any], arguments: str) -> Any:
        approved = context.is_tool_approved(context.tool_name, context.tool_call_id) is True
        call = ToolCall(offer.name, arguments)
        result = await bridge.answer(bridge.active(), call, approved=approved).afinish()
        if not result.ok and (span := get_current_span()):
            # As the SDK's own tools report a failure. An exception would end the run.
            error = SpanError(
                message="Error running tool (non-fatal)", data={"tool_name": offer.name}
            )
            span.set_error(error)
        images = [ToolOutputImage(image_url=data_url(it)) for it in result.images]
        return [ToolOutputText(text=result.text), *images] if images else result.text

    # Given a function, the SDK asks about every call whose arguments are empty or broken.
    asks = offer.name == "call_tool" or bridge.tool_provider.asks(offer.tool)
    return FunctionTool(
        name=offer.name,
        description=offer.definition["description"],
        params_json_schema=offer.definition["parameters"],
        on_invoke_tool=invoke,
        strict_json_schema=False,
        needs_approval=needs_approval if asks and bridge.framework_asks else False,
    )
