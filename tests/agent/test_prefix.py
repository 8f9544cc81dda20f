"""The system prompt, the tool list and earlier messages never change."""

import json

import httpx2
import openai
import pytest

import toolvane as tv
from toolvane.agent import Called

from .scripted import FORMATS, Say, call

REFUND = call("search_tools", query="refund a charge", server="payments")
FORECAST = call("search_tools", query="get the daily forecast", server="weather")
ARGUMENTS = {"path": {"chargeId": "ch_1"}, "body": {"reason": "duplicate"}}
APPENDING = ["openai-responses", "anthropic"]


@pytest.fixture
def executor(catalog):
    """Its servers answer with the path that was asked for."""
    transport = httpx2.MockTransport(lambda request: httpx2.Response(200, json=request.url.path))
    server = {"base_url": "http://127.0.0.1:1", "allow": ["*"]}
    config = {"servers": {"payments": server, "weather": server}}
    with tv.Executor(catalog, config, transport=transport) as executor:
        yield executor


def saved(run):
    return json.loads(json.dumps(run.messages))


def is_refunded(seen):
    return "/ch_1/" in seen.results[0]


@pytest.mark.parametrize("change", ["system", "tools", "message"])
def test_the_scripted_server_refuses_a_changed_prefix(scripted, dialect, change):
    def one() -> int:
        return 1

    def two() -> int:
        return 2

    model = scripted(call("one"), "Done.", dialect=dialect)
    run = tv.Agent(model.client(), "scripted", one, dialect=dialect).run("Count.")
    history = json.loads(json.dumps(run.messages).replace("Count.", "Sum.", change == "message"))
    tools, instructions = [one, two][: 1 + (change == "tools")], "Be brief." * (change == "system")
    other = tv.Agent(model.client(), "scripted", tools, dialect=dialect, instructions=instructions)
    with pytest.raises(tv.ProviderError, match="changed"):
        other.run("Again.", history=history)
    model.faults.clear()


def test_found_tools_are_called_through_call_tool_or_by_name(agent, executor, dialect):
    given = json.dumps(ARGUMENTS) if dialect == "gemini" else ARGUMENTS
    script = [
        REFUND,
        call("call_tool", id="payments/createRefund", arguments=None),
        call("call_tool", id="payments/createRefund", arguments=given),
        FORECAST,
        call("createRefund", **ARGUMENTS),
        "Done.",
        call("payments_createRefund", **ARGUMENTS),
        "Done again.",
    ]
    runner, model = agent(script, executor, dialect=dialect)
    *events, run = runner.stream("Refund.")
    assert [it.tool.name for it in events if isinstance(it, Called)] == ["createRefund"] * 2
    assert "/path" in model.seen[2].results[0]
    assert "weather" in model.seen[0].system

    later = tv.Agent(model.client(), "scripted", executor, dialect=dialect)
    assert later.run("Again.", history=saved(run)).text == "Done again."
    assert all(is_refunded(model.seen[at]) for at in (3, 5, 7))
    assert all(seen.tools == model.seen[0].tools and not seen.added for seen in model.seen)


def test_a_build_between_two_runs_leaves_the_system_prompt_alone(agent, examples, tmp_path):
    catalog = tv.Catalog.build(examples / "specs/payments.json", tmp_path / "apis")
    config = {"servers": {"payments": {}, "weather": {}}}
    script = ["Hi.", call("list_servers"), "Done."]
    runner, model = agent(script, catalog, dialect="anthropic", config=config)
    run = runner.run("Hello.")
    tv.Catalog.build(examples / "specs", tmp_path / "apis")
    assert runner.run("What is new?", history=run.messages).text == "Done."
    assert "weather" in model.seen[2].results[0]


@pytest.mark.parametrize("dialect", APPENDING)
@pytest.mark.parametrize("options", [{"strict": True}, {"offer": "load"}])
def test_definitions_are_appended_in_the_providers_way(agent, executor, catalog, dialect, options):
    strict, tool = "strict" in options, catalog.tool("payments/createRefund")
    refund = Say(calls=[tv.Toolset([tool], dialect, strict=strict).express(tool, ARGUMENTS)])
    script = [REFUND, refund, FORECAST, REFUND, "Done.", refund, REFUND, "Done again."]
    runner, model = agent(script, executor, dialect=dialect, **options)
    run = runner.run("Refund.")
    assert runner.run("Again.", history=saved(run)).text == "Done again."
    assert ("tool_search" in model.seen[0].tools) == (dialect == "openai-responses")
    assert bool(model.seen[1].added["createRefund"].get("strict")) == strict
    assert "getForecast" in model.seen[3].added
    assert all(is_refunded(model.seen[at]) for at in (2, 6))


@pytest.mark.parametrize("dialect", APPENDING)
def test_an_appended_tool_keeps_its_name_when_a_namesake_is_found(agent, dialect):
    tools = [
        {"server": server, "name": "order", "description": f"Order {what}.", "inputSchema": {}}
        for server, what in [("bakery", "bread"), ("florist", "flowers")]
    ]
    bread, flowers = (call("search_tools", query=f"order {it}") for it in ("bread", "flowers"))
    script = [bread, flowers, Say(calls=[("order", {}), ("florist_order", {})]), "Done."]
    options = {"offer": "load", "search": {"k": 1}, "max_steps": 2}
    runner, _ = agent(script, tv.Catalog.from_tools(tools), dialect=dialect, **options)
    # The first run ends on a search's answer, which for Anthropic is a system message.
    events = runner.stream("Go on.", history=saved(runner.run("Shop.")))
    called = [it.tool.id for it in events if isinstance(it, Called)]
    assert called == ["bakery/order", "florist/order"]


@pytest.mark.parametrize("dialect", ["openai", "gemini"])
def test_elsewhere_the_list_grows_and_the_cost_is_said(agent, executor, dialect, caplog):
    script = [REFUND, FORECAST, "Done.", call("createRefund", **ARGUMENTS), "Done again."]
    runner, model = agent(script, executor, dialect=dialect, offer="load")
    model.binds = False
    assert "paid for again" in caplog.text
    runner.run("Again.", history=saved(runner.run("Refund.")))
    first, second, third, resumed, last = (list(seen.tools) for seen in model.seen)
    assert second[: len(first) + 1] == [*first, "createRefund"]
    assert third[: len(second)] == second
    assert third == resumed == last
    assert is_refunded(model.seen[4])


@pytest.mark.parametrize("protocol", ["native", "tags"])
def test_a_later_tasks_retrieval_goes_in_its_message(agent, executor, dialect, protocol, tmp_path):
    (tmp_path / "rules.md").write_text("A forecast of the weather is never a reason for a refund.")
    made = json.dumps({"name": "payments/createRefund", "arguments": ARGUMENTS})
    tag = f"<function_call>{made}</function_call>"
    refund = tag if protocol == "tags" else call("createRefund", **ARGUMENTS)
    options = {"offer": "retrieve", "search": {"k": 1}, "knowledge": tv.Knowledge(tmp_path)}
    script = ["Sunny.", "Sure?", refund, "Done."]
    runner, model = agent(script, executor, dialect=dialect, protocol=protocol, **options)
    run = runner.run("Get the daily forecast")
    run = runner.run("Refund a charge", history=saved(run))
    *events, run = runner.stream("Yes, refund that charge", history=saved(run))
    assert len({(seen.system, *seen.tools) for seen in model.seen}) == 1
    assert ["chargeId" in seen.text for seen in model.seen[:3]] == [False, True, False]
    assert [it.result.ok for it in events if isinstance(it, Called)] == [True]


@pytest.mark.parametrize(
    "marker", ["default", {"type": "ephemeral", "ttl": "1h"}, None], ids=["default", "1h", "off"]
)
def test_anthropics_breakpoints_are_on_the_system_prompt_and_the_end(agent, marker):
    request = {} if marker == "default" else {"cache_control": marker}
    runner, model = agent(["Hi."], dialect="anthropic", request=request)
    assert "cache_control" not in json.dumps(runner.run("Hello.").messages)
    body, marker = model.seen[0].body, request.get("cache_control", {"type": "ephemeral"})
    if marker:
        assert body["cache_control"] == body["system"][-1]["cache_control"] == marker
    else:
        assert "cache_control" not in json.dumps(body)


def test_the_callers_breakpoints_and_betas_stay(agent, catalog):
    blocks = [{"type": "text", "text": "Note.", "cache_control": {"type": "ephemeral"}}] * 4
    request = {"extra_headers": {"Anthropic-Beta": "other"}}
    runner, model = agent(["Hi."], catalog, dialect="anthropic", offer="load", request=request)
    runner.run("Hello.", history=[{"role": "user", "content": blocks}])
    assert model.betas == ["other", "inline-tools-2026-09-15"]
    assert model.seen[0].body["messages"][0]["content"] == blocks


@pytest.mark.parametrize(
    ("base_url", "dialect", "speaks"),
    [
        ("https://api.openai.com/v1", None, "openai-responses"),
        ("https://eu.api.openai.com/v1", None, "openai-responses"),
        ("https://api.openai.com/v1", "openai", "openai"),
        ("https://api.openai.com.example/v1", None, "openai"),
        ("http://127.0.0.1:11434/v1", None, "openai"),
    ],
)
def test_only_openai_itself_gets_responses_by_default(base_url, dialect, speaks):
    wire, bodies = FORMATS[speaks], []

    def reply(request):
        assert request.url.path == wire.path
        bodies.append(json.loads(request.content))
        return httpx2.Response(200, json=wire.say(Say("Hi."), [], 1))

    http = httpx2.Client(transport=httpx2.MockTransport(reply))
    client = openai.OpenAI(base_url=base_url, api_key="dummy", http_client=http)
    request = {"max_tokens": 9, "reasoning_effort": "low"}
    assert tv.Agent(client, "scripted", dialect=dialect, request=request).run("Hi.").text == "Hi."
    renamed = {"max_output_tokens": 9, "reasoning": {"effort": "low"}}
    assert bodies[0].items() >= (request if speaks == "openai" else renamed).items()


def test_empty_reasoning_goes_back_as_it_came(agent):
    made = {"id": "c", "function": {"name": "nothing", "arguments": "{}"}}
    message = {"role": "assistant", "content": "", "reasoning_content": "", "tool_calls": [made]}
    runner, model = agent([{"choices": [{"message": message}]}, "Done."])
    runner.run("Go.")
    assert model.seen[1].body["messages"][2]["reasoning_content"] == ""
