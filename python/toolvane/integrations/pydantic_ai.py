"""A toolset for Pydantic AI."""

import asyncio
from copy import deepcopy
from typing import Any, Unpack

from toolvane import exact_json
from toolvane.agent.active_tools import ActiveTools
from toolvane.agent.offers import OfferedTool
from toolvane.agent.tool_provider import ToolOptions
from toolvane.agent.turns import ToolCall
from toolvane.errors import UsageError
from toolvane.extras import require
from toolvane.integrations.bridge import Bridge

with require("pydantic-ai", UsageError):
    from pydantic_ai import (
        ApprovalRequired,
        BinaryContent,
        ModelRetry,
        RunContext,
        ToolDefinition,
        ToolFailed,
        ToolReturnPart,
    )
    from pydantic_ai.toolsets import AbstractToolset, ToolsetTool

__all__ = ["toolset"]


class _Unchecked:
    """Our own check coerces values and gives better feedback, and our parser keeps every digit."""

    def validate_json(self, input: str | bytes | bytearray, **_: Any) -> Any:
        text = input if isinstance(input, str) else input.decode(errors="replace")
        try:
            return exact_json.loads(text)
        except ValueError:
            return text

    def validate_python(self, input: Any, **_: Any) -> Any:
        return input


def toolset(source: Any, **options: Unpack[ToolOptions]) -> AbstractToolset[Any]:
    """Give an agent the tools of `source`, which is whatever a `Toolbox` takes.

    A wrong call raises `ModelRetry`, and a refused or failed one `ToolFailed`. A call that needs
    approval raises `ApprovalRequired`, unless there is an `approve`.

    Args:
        options: `config`, `approve`, `offer`, `search` and `budget`, as for `Toolbox`.
    """
    return ToolvaneToolset(Bridge(source, **options))


class ToolvaneToolset(AbstractToolset[Any]):
    def __init__(self, bridge: Bridge) -> None:
        self._bridge = bridge

    @property
    def id(self) -> str | None:
        return None

    async def get_instructions(self, ctx: RunContext[Any]) -> str:
        return await asyncio.to_thread(lambda: self._bridge.instructions)

    async def get_tools(self, ctx: RunContext[Any]) -> dict[str, ToolsetTool[Any]]:
        offers = (await self._active(ctx)).listed
        return {it.name: self._tool(it, ctx.max_retries) for it in offers}

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[Any], tool: ToolsetTool[Any]
    ) -> Any:
        bridge, active, call = self._bridge, await self._active(ctx), ToolCall(name, tool_args)
        approved = ctx.tool_call_approved
        if not approved and (
            asked := await asyncio.to_thread(bridge.needing_approval, active, call)
        ):
            raise ApprovalRequired({"tool": asked.tool.id, "arguments": asked.arguments})
        result = await bridge.answer(active, call, approved=approved).afinish()
        if result.ok:
            images = [BinaryContent(it.data, media_type=it.type) for it in result.images]
            return [result.text, *images] if images else result.text
        # All tools share the retries of `call_tool`, and one more `ModelRetry` would end the run.
        may_retry = result.mistake is not None and ctx.retry < tool.max_retries
        raise (ModelRetry if may_retry else ToolFailed)(result.text)

    async def _active(self, ctx: RunContext[Any]) -> ActiveTools:
        parts = (part for message in ctx.messages for part in message.parts)
        results = [part.content for part in parts if isinstance(part, ToolReturnPart)]
        return await asyncio.to_thread(self._bridge.active, results)

    def _tool(self, offer: OfferedTool, max_retries: int) -> ToolsetTool[Any]:
        definition = deepcopy(offer.definition)
        described = ToolDefinition(
            name=definition["name"],
            description=definition["description"],
            parameters_json_schema=definition["parameters"],
            strict=False,
            # A turn's changes run in the order in which the model asked for them.
            sequential=not offer.tool.read_only,
        )
        return ToolsetTool(
            toolset=self, tool_def=described, max_retries=max_retries, args_validator=_Unchecked()
        )
