"""Middleware for LangChain's `create_agent`."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, Unpack

from toolvane.agent.active_tools import ActiveTools
from toolvane.agent.parsing import ValidCall
from toolvane.agent.tool_provider import ToolOptions
from toolvane.agent.turns import ToolCall, ToolResult, in_base64
from toolvane.discovery.describe import http_line
from toolvane.errors import UnknownToolError, UsageError
from toolvane.execution.policy.approval import shown_summary, visible
from toolvane.extras import require
from toolvane.integrations.bridge import Bridge

with require("langchain", UsageError):
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ToolCallRequest
    from langchain_core.messages import SystemMessage, ToolMessage
    from langchain_core.tools import BaseTool, ToolException
    from langgraph.types import interrupt

__all__ = ["middleware"]

_HOW_TO_ANSWER = 'Resume with {"decisions": [{"type": "approve"}]} or "reject"'


def middleware(source: Any, **options: Unpack[ToolOptions]) -> AgentMiddleware:
    """Give an agent the tools of `source`, which is whatever a `Toolbox` takes.

    A failed call is a `ToolMessage` with the status `error`. A call that needs approval interrupts
    the graph, as `HumanInTheLoopMiddleware` does, unless there is an `approve`.

    Args:
        options: `config`, `approve`, `offer`, `search` and `budget`, as for `Toolbox`.
    """
    return ToolvaneMiddleware(Bridge(source, **options))


class ToolvaneMiddleware(AgentMiddleware):
    def __init__(self, bridge: Bridge) -> None:
        self._bridge = bridge

    def wrap_model_call(self, request: ModelRequest, handler: Callable[[ModelRequest], Any]) -> Any:
        return handler(self._with_tools(request))

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[Any]]
    ) -> Any:
        return await handler(await asyncio.to_thread(self._with_tools, request))

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]
    ) -> Any:
        request, advice = self._routed(request)
        return _advised(handler(request), advice)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> Any:
        request, advice = await asyncio.to_thread(self._routed, request)
        return _advised(await handler(request), advice)

    def _with_tools(self, request: ModelRequest) -> ModelRequest:
        active = self._active(request.state)
        ours = [
            self._tool(active, it["name"], it["description"], it["parameters"])
            for it in active.definitions()
        ]
        theirs = {tool.name for tool in request.tools if isinstance(tool, BaseTool)}
        if shared := theirs & {it.name for it in self._bridge.active().listed}:
            raise UsageError(f"the agent has a tool called {min(shared)!r} already: rename it")
        # A found tool yields to the agent's own, and can still be called through `call_tool`.
        ours = [tool for tool in ours if tool.name not in theirs]
        system = _extended(request.system_message, self._bridge.instructions)
        return request.override(tools=[*request.tools, *ours], system_message=system)

    def _routed(self, request: ToolCallRequest) -> tuple[ToolCallRequest, str]:
        """The request with its tool, if the agent has none of that name. Else why we have none."""
        if request.tool is not None:
            return request, ""
        active, name = self._active(request.state), request.tool_call["name"]
        try:
            _ = active.offer(name) or active.tool(name)
        except UnknownToolError as error:
            # Later middleware may still have it.
            return request, str(error)
        return request.override(tool=self._tool(active, name, "", {"type": "object"})), ""

    def _active(self, state: Any) -> ActiveTools:
        messages = state["messages"]
        return self._bridge.active(it.content for it in messages if isinstance(it, ToolMessage))

    def _tool(self, active: ActiveTools, name: str, description: str, schema: Any) -> BaseTool:
        return _Tool(
            name=name,
            description=description,
            args_schema=schema,
            handle_tool_error=True,
            bridge=self._bridge,
            active=active,
        )


class _Tool(BaseTool):
    bridge: Bridge
    active: ActiveTools

    def _run(self, /, **arguments: Any) -> Any:
        call = ToolCall(self.name, arguments)
        approved, reason = _ask(self.bridge.needing_approval(self.active, call))
        return _content(self.bridge.answer(self.active, call, approved=approved).finish(), reason)

    async def _arun(self, /, **arguments: Any) -> Any:
        call = ToolCall(self.name, arguments)
        pending = await asyncio.to_thread(self.bridge.needing_approval, self.active, call)
        approved, reason = _ask(pending)
        result = await self.bridge.answer(self.active, call, approved=approved).afinish()
        return _content(result, reason)


def _ask(call: ValidCall | None) -> tuple[bool, str]:
    """Whether the user approves, and the reason that they gave if not."""
    if call is None:
        return False, ""
    tool = call.tool
    lines = [shown_summary(tool.summary), *map(visible, http_line(tool.method, tool.path).values())]
    about = description = "\n".join(filter(None, lines))
    # The checkpointer replays every answer, so raising on a wrong one would end the thread.
    while True:
        action = {"name": tool.id, "args": call.arguments, "description": description}
        review = {"action_name": tool.id, "allowed_decisions": ["approve", "reject"]}
        match answer := interrupt({"action_requests": [action], "review_configs": [review]}):
            case {"decisions": [{"type": "approve"}]}:
                return True, ""
            case {"decisions": [{"type": "reject"} as decision]}:
                return False, decision.get("message") or ""
        description = f"{about}\n{_HOW_TO_ANSWER}, not {answer!r:.200}"


def _advised(result: Any, advice: str) -> Any:
    """LangChain's own feedback on an unknown name lists only the agent's tools."""
    if advice and isinstance(result, ToolMessage) and "is not a valid tool" in result.content:
        return result.model_copy(update={"content": f"Error: {advice}"})
    return result


def _content(result: ToolResult, reason: str) -> str | list[dict[str, str]]:
    if not result.ok:
        raise ToolException(f"{result.text}\nThe user said: {reason}" if reason else result.text)
    images = [
        {"type": "image", "base64": in_base64(it), "mime_type": it.type} for it in result.images
    ]
    return [{"type": "text", "text": result.text}, *images] if images else result.text


def _extended(system: SystemMessage | None, text: str) -> SystemMessage:
    if system is None:
        return SystemMessage(text)
    said = system.content
    content = (
        f"{said}\n\n{text}" if isinstance(said, str) else [*said, {"type": "text", "text": text}]
    )
    return system.model_copy(update={"content": content})
