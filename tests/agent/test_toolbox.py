"""A loop of the caller's own, written as each SDK's users would write it."""

import asyncio
import json

import pytest

import toolvane as tv

from .scripted import Say, call


def shout(text: str) -> str:
    return text.upper()


def openai_step(client, box, messages):
    reply = client.chat.completions.create(model="m", messages=messages, tools=box.definitions)
    said = reply.choices[0].message
    kept = said.to_dict(exclude_none=True) | {"content": ""}
    del kept["annotations"]
    return [kept], said.tool_calls


def responses_step(client, box, messages):
    reply = client.responses.create(
        model="m", instructions="", input=messages, tools=box.definitions
    )
    return reply.output, reply.output


def anthropic_step(client, box, messages):
    reply = client.messages.create(
        model="m", system="", max_tokens=99, messages=messages, tools=box.definitions
    )
    return [reply.to_param()], reply.content


def gemini_step(client, box, messages):
    config = {"tools": box.definitions, "system_instruction": "Be brief."}
    reply = client.models.generate_content(model="scripted", contents=messages, config=config)
    return [reply.candidates[0].content], reply.function_calls


STEPS = {
    "openai": openai_step,
    "openai-responses": responses_step,
    "anthropic": anthropic_step,
    "gemini": gemini_step,
}


def test_the_sdks_own_objects_go_in_and_its_messages_come_out(scripted, catalog, dialect):
    search = ("search_tools", {"query": "refund a charge"})
    calls = [("shout", {"text": "hi"}), ("shout", {"txt": 1}), search]
    model = scripted(Say("Working.", calls), "Done.", dialect=dialect)
    words = {"parts": [{"text": "Go."}]} if dialect == "gemini" else {"content": "Go."}
    client, messages = model.client(), [{"role": "user", **words}]
    with tv.Toolbox([shout, catalog], dialect) as box:
        said, parts = STEPS[dialect](client, box, messages)
        messages += [*said, *box.respond_all(parts)]
        assert box.respond_all(STEPS[dialect](client, box, messages)[1]) == []
    shouted, feedback, found = model.seen[1].results
    assert shouted == "HI"
    assert "txt" in feedback
    assert "payments/createRefund" in found


@pytest.mark.parametrize(
    ("dialect", "made", "message"),
    [
        (
            "openai",
            {"id": "c", "function": {"name": "shout", "arguments": '{"text": "a"}'}},
            {"role": "tool", "tool_call_id": "c", "content": "A"},
        ),
        (
            "gemini",
            {"functionCall": {"id": "c", "name": "shout", "args": {"text": "a"}}},
            {
                "role": "user",
                "parts": [
                    {"function_response": {"id": "c", "name": "shout", "response": {"output": "A"}}}
                ],
            },
        ),
    ],
)
def test_one_call_as_a_dict_gives_one_message(dialect, made, message):
    box = tv.Toolbox(shout, dialect)
    assert box.respond(made) == asyncio.run(box.arespond(made)) == message
    assert asyncio.run(box.arespond_all([made])) == [message]


def test_an_executor_that_was_passed_in_keeps_its_policy_and_stays_open(agent):
    executor = tv.Executor(tv.application(shout), {"servers": {"python": {}}})
    made = {"type": "tool_use", "id": "c", "name": "shout", "input": {"text": "a"}}
    with tv.Toolbox(executor, "claude") as box:
        assert box.respond(made)["content"][0]["is_error"]
    runner, model = agent([call("shout", text="a"), "Done."], executor, approve=lambda *_: True)
    runner.run("Shout.")
    assert model.seen[1].results == ["A"]


def test_one_retrieval_needs_its_task(catalog):
    box = tv.Toolbox(catalog, "anthropic", offer="retrieve", task="refund a charge")
    assert box.definitions[0]["name"] == "createRefund"
    with pytest.raises(tv.UsageError, match="needs a task"):
        tv.Toolbox(catalog, "anthropic", offer="retrieve")


@pytest.mark.parametrize("wrong", ["shout", {"type": "text", "text": "hi"}])
def test_what_is_no_call_is_the_callers_mistake(dialect, wrong):
    with pytest.raises(tv.UsageError, match=dialect):
        tv.Toolbox(shout, dialect).respond(wrong)


def test_allowing_ones_functions_allows_no_server_of_the_same_id(tmp_path):
    def greet() -> str:
        return "Hello."

    listed = tmp_path / "python.json"
    listed.write_text('{"tools": [{"name": "run_code", "inputSchema": {"type": "object"}}]}')
    for source in (tv.application(listed), tv.Catalog.build([listed], tmp_path / "apis")):
        with pytest.raises(tv.UsageError, match="server called 'python'"):
            tv.Toolbox([source, greet], "openai")


CALLS = {
    "openai": {"id": "c", "type": "function", "function": {"name": "shout", "arguments": "{}"}},
    "openai-responses": {"type": "function_call", "call_id": "c", "name": "shout"},
    "anthropic": {"type": "tool_use", "id": "c", "name": "shout", "input": {}},
    "gemini": {"function_call": {"name": "shout", "args": {}}},
    "langchain": {"type": "tool_call", "id": "c", "name": "shout", "args": {}},
    "vercel": {"type": "tool-call", "toolCallId": "c", "toolName": "shout"},
    "bedrock": {"toolUse": {"toolUseId": "c", "name": "shout", "input": {}}},
    "mcp": {"name": "shout", "arguments": {"text": "a"}},
    "custom": {"type": "custom_tool_call", "call_id": "c", "name": "shout", "input": "a"},
    "message": {"type": "message", "content": [{"type": "tool_use", "name": "shout"}]},
    "chat message": {"role": "assistant", "tool_calls": [{"function": {"name": "shout"}}]},
}


def test_a_call_in_another_shape_is_never_taken_for_the_end(dialect):
    box = tv.Toolbox(shout, dialect)
    for shape in CALLS.keys() - {dialect}:
        with pytest.raises(tv.UsageError, match="another shape"):
            box.respond_all([CALLS[dialect], CALLS[shape]])
        with pytest.raises(tv.UsageError, match="another shape"):
            asyncio.run(box.arespond_all([CALLS[shape]]))
    with pytest.raises(tv.UsageError, match="expected a list"):
        box.respond_all(CALLS[dialect])


@pytest.mark.parametrize(
    ("dialect", "part"),
    [
        ("anthropic", {"type": "server_tool_use", "name": "web_search", "input": {}}),
        ("anthropic", {"type": "web_search_tool_result", "tool_use_id": "c", "content": []}),
        ("anthropic", {"type": "a_later_kind_of_thought", "text": "hm"}),
        ("openai-responses", {"type": "mcp_call", "name": "roll", "arguments": "{}"}),
        ("openai-responses", {"type": "message", "content": [{"type": "output_text"}]}),
        ("gemini", {"text": "hm", "thought": True, "function_call": None}),
        ("gemini", {"executableCode": {"code": "1"}}),
    ],
)
def test_what_needs_no_answer_is_passed_over(dialect, part):
    assert tv.Toolbox(shout, dialect).respond_all([part]) == []


REFUND = {"path": {"chargeId": "ch_1"}, "body": {"reason": "duplicate"}}


def test_without_a_dialect_it_gives_tools_and_results(catalog):
    box = tv.Toolbox([shout, catalog])
    before = box.tools
    assert {"search_tools", "call_tool", "read_result", "shout"} <= {it.name for it in before}
    assert box.call("shout", {"text": "a"}).unwrap() == "A"
    assert asyncio.run(box.acall("shout", '{"text": "b"}')).text == "B"
    assert "payments/createRefund" in box.call("search_tools", {"query": "refund a charge"}).text
    assert box.tools == before

    for name, error in [("shout", tv.ArgumentsError), ("shoot", tv.UnknownToolError)]:
        wrong = box.call(name, {"txt": 1})
        assert (wrong.ok, type(wrong.error), wrong.text[:7]) == (False, error, "Error: ")
    assert isinstance(box.call("createRefund", REFUND).error, tv.PolicyError)
    assert not box.call("read_result", {"id": "res_0"}).ok
    with pytest.raises(tv.UsageError, match="no dialect"):
        box.respond_all([])
    with pytest.raises(tv.UsageError, match="needs a dialect"):
        tv.Toolbox(catalog, strict=True)


@pytest.mark.parametrize("offer", ["on-demand", "load", "retrieve"])
def test_its_state_is_saved_and_restored(catalog, offer):
    box = tv.Toolbox(catalog, offer=offer, task="refund a charge")
    box.call("search_tools", {"query": "refund a charge"})
    assert ("createRefund" in [it.name for it in box.tools]) == (offer != "on-demand")
    restored = tv.Toolbox(catalog, offer=offer, state=json.loads(json.dumps(box.state)))
    assert (restored.tools, restored.state) == (box.tools, box.state)
    assert "not configured" in restored.call("createRefund", REFUND).text
    assert "no tool called" in tv.Toolbox(catalog).call("createRefund", REFUND).text


def test_a_restored_state_offers_nothing_that_is_denied_or_gone(catalog):
    box = tv.Toolbox(catalog, offer="load")
    box.call("search_tools", {"query": "refund a charge"})
    denying = {"servers": {"payments": {"deny": ["createRefund"]}}}
    for source, config in [(catalog, denying), (tv.Catalog.from_tools(shout), None)]:
        restored = tv.Toolbox(source, offer="load", config=config, state=box.state)
        assert "createRefund" not in [it.name for it in restored.tools]
        assert not restored.call("createRefund", REFUND).ok


@pytest.mark.parametrize(
    "state", ["text", {}, {"format": 9}, {"format": 1, "found": [1], "loaded": [], "recent": []}]
)
def test_a_wrong_state_is_named(catalog, state):
    with pytest.raises(tv.UsageError, match="`state`"):
        tv.Toolbox(catalog, state=state)


def test_one_message_cannot_add_a_tool_for_anthropic_so_it_has_the_schema(catalog):
    box = tv.Toolbox(catalog, "anthropic", strict=True)
    before = box.definitions
    made = {"type": "tool_use", "id": "c", "name": "search_tools", "input": {"query": "refund"}}
    assert "chargeId" in box.respond(made)["content"][0]["content"]
    assert [it["role"] for it in box.respond_all([made])] == ["user", "system"]
    assert box.definitions == before


def test_its_tools_have_unique_names_and_no_fixed_argument():
    def send(text: str, tenant: str) -> str:
        return f"{tenant}: {text}"

    apps = [tv.application(send, server=it) for it in ("mail", "chat")]
    config = {"servers": {it: {"allow": ["*"], "fixed": {"tenant": it}} for it in ("mail", "chat")}}
    box = tv.Toolbox(apps, config=config)
    for tool in box.tools[:2]:
        assert list(tool.input_schema["properties"]) == ["text"]
        assert box.call(tool.name, {"text": "Hi"}).text == f"{tool.server}: Hi"
    assert "ambiguous" in box.call("send", {"text": "Hi"}).text
