"""Each framework's agent behind one interface, driven by that framework's own test model.

A script's step is a text, or a name and arguments. `decide` answers each request for approval.
"""

import asyncio
import json
from dataclasses import dataclass, field


@dataclass
class Transcript:
    results: list = field(default_factory=list)
    """The text of each tool result, and whether the framework holds it to be a failure."""
    tools: list = field(default_factory=list)
    """The names of the tools in each request."""
    asked: list = field(default_factory=list)
    images: int = 0


def run_langchain(source, script, decisions=(), *, awaited=False, in_one_turn=False, **options):
    from langchain.agents import create_agent
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage
    from langchain_core.utils.function_calling import convert_to_openai_tool
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.types import Command

    from toolvane.integrations import langchain

    seen, decisions = Transcript(), iter(decisions)

    class Model(GenericFakeChatModel):
        def bind_tools(self, tools, **_):
            seen.tools.append([convert_to_openai_tool(it)["function"]["name"] for it in tools])
            return self

    replies = [
        AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": f"c{at}"}])
        for at, (name, arguments) in enumerate(script)
    ]
    if in_one_turn:
        replies = [AIMessage("", tool_calls=[it.tool_calls[0] for it in replies])]
    model = Model(messages=iter([*replies, "Done."]))
    middleware = langchain.middleware(source, **options)
    agent = create_agent(model, middleware=[middleware], checkpointer=InMemorySaver())

    given, config = {"messages": "Go."}, {"configurable": {"thread_id": "1"}}
    config |= {"max_concurrency": 1} if in_one_turn else {}
    while given:
        state = (
            asyncio.run(agent.ainvoke(given, config)) if awaited else agent.invoke(given, config)
        )
        given = None
        for interrupt in state.get("__interrupt__", ()):
            [action] = interrupt.value["action_requests"]
            seen.asked.append((action["name"], action["args"]))
            decision = {"type": {True: "approve", False: "reject"}.get(it := next(decisions), it)}
            given = Command(resume={"decisions": [decision]})
    for message in (it for it in state["messages"] if it.type == "tool"):
        seen.results.append((str(message.text), message.status == "error"))
        seen.images += sum(block["type"] == "image" for block in message.content_blocks)
    return seen


def run_pydantic_ai(source, script, decisions=(), *, awaited=False, in_one_turn=False, **options):
    from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    from toolvane.integrations import pydantic_ai

    seen, decisions = Transcript(), iter(decisions)
    calls = [ToolCallPart(*step) for step in script]
    parts = iter([*([calls] if in_one_turn else ([it] for it in calls)), [TextPart("Done.")]])

    def reply(_messages, info):
        seen.tools.append([tool.name for tool in info.function_tools])
        return ModelResponse(next(parts))

    toolset = pydantic_ai.toolset(source, **options)
    agent = Agent(FunctionModel(reply), toolsets=[toolset], output_type=[str, DeferredToolRequests])

    def run(*task, **more):
        return asyncio.run(agent.run(*task, **more)) if awaited else agent.run_sync(*task, **more)

    result = run("Go.")
    while isinstance(result.output, DeferredToolRequests):
        [(id, about)] = result.output.metadata.items()
        seen.asked.append((about["tool"], about["arguments"]))
        answers = DeferredToolResults(approvals={id: next(decisions)})
        result = run(message_history=result.all_messages(), deferred_tool_results=answers)
    for part in (part for message in result.all_messages() for part in message.parts):
        if part.part_kind in ("tool-return", "retry-prompt"):
            text, *images = [part.content] if isinstance(part.content, str) else part.content
            failed = part.part_kind == "retry-prompt" or part.outcome != "success"
            seen.results.append((text, failed))
            seen.images += sum(it.is_image for it in images)
    return seen


def run_openai_agents(source, script, decisions=(), *, awaited=False, in_one_turn=False, **options):
    from agents import Agent, Runner, TracingProcessor, set_trace_processors, set_tracing_disabled
    from agents.run_config import RunConfig, ToolExecutionConfig
    from agents.testing import ScriptedModel, assistant_message, function_call

    from toolvane.integrations import openai_agents

    seen, decisions, failed = Transcript(), iter(decisions), set()

    class Failures(TracingProcessor):
        """It takes the place of the exporter, so that no trace leaves the process."""

        def on_span_end(self, span):
            if span.span_data.type == "function" and span.error:
                failed.add(len(model.calls) - 1)

        on_trace_start = on_trace_end = on_span_start = shutdown = force_flush = lambda *_: None

    calls = [
        [function_call(name, json.dumps(arguments), call_id=f"c{at}")]
        for at, (name, arguments) in enumerate(script)
    ]
    settings = RunConfig()
    if in_one_turn:
        calls = [[it for [it] in calls]]
        settings = RunConfig(tool_execution=ToolExecutionConfig(max_function_tool_concurrency=1))
    model = ScriptedModel([*calls, [assistant_message("Done.")]])
    agent = Agent("test", model=model, tools=openai_agents.tools(source, **options))

    def run(given):
        if awaited:
            return asyncio.run(Runner.run(agent, given, run_config=settings))
        return Runner.run_sync(agent, given, run_config=settings)

    set_trace_processors([Failures()])
    set_tracing_disabled(False)
    try:
        result = run("Go.")
        while result.interruptions:
            [request], state = result.interruptions, result.to_state()
            given = json.loads(request.arguments)
            seen.asked.append((given.get("id", request.name), given.get("arguments", given)))
            if next(decisions):
                state.approve(request)
            else:
                state.reject(request)
                failed.add(len(model.calls) - 1)
            result = run(state)
    finally:
        set_tracing_disabled(True)
    seen.tools = [[tool.name for tool in call.tools] for call in model.calls]
    outputs = (it["output"] for it in result.to_input_list() if "output" in it)
    for at, output in enumerate(outputs):
        text, *images = [{"text": output}] if isinstance(output, str) else output
        seen.results.append((text["text"], at in failed))
        seen.images += sum(it["type"] == "input_image" for it in images)
    return seen


FRAMEWORKS = {
    "langchain": run_langchain,
    "pydantic-ai": run_pydantic_ai,
    "openai-agents": run_openai_agents,
}
