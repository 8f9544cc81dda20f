"""The loop, through each provider's real SDK."""

import asyncio
import json
import threading
from dataclasses import dataclass
from datetime import date

import pytest

import toolvane as tv
from toolvane.agent import Called, Calling, Corrected, Replied, Run, Usage

from .scripted import Say, call


def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


@dataclass
class Trip:
    day: date
    stops: list[str]


async def collect(events):
    return [event async for event in events]


@pytest.mark.parametrize("way", ["plain", "async", "async on a plain client"])
def test_parallel_calls_are_answered_in_order_and_mistakes_fed_back(agent, dialect, way):
    calls = [
        ("add", {"a": 1, "b": 2}),
        ("add", {"a": "one"}),
        ("ad", {}),
        ("add", {"a": 4, "b": 5}),
    ]
    script = [Say("Adding.", calls), "3 and 9"]
    runner, model = agent(
        script, [add], dialect=dialect, awaited=way == "async", instructions="Be brief."
    )
    task = "Add these."
    events = (
        list(runner.stream(task)) if way == "plain" else asyncio.run(collect(runner.astream(task)))
    )

    first, second = model.seen
    assert (first.text, list(first.tools)) == (task, ["add", "read_result"])
    assert first.system.startswith("Be brief.")
    three, invalid, unknown, nine = second.results
    assert (three, nine) == ("3", "9")
    assert "/a" in invalid
    assert "integer" in invalid
    assert "did you mean 'add'" in unknown
    assert second.errors in (None, [False, True, True, False])

    kinds = [Replied, Corrected, Corrected, Calling, Called, Calling, Called, Replied, Run]
    assert list(map(type, events)) == kinds
    assert events[0] == Replied(1, "Adding.", Usage(100, 10, 40), final=False)
    run = events[-1]
    assert (run.reason, run.text, run.steps, run.usage) == (
        "done",
        "3 and 9",
        2,
        Usage(200, 20, 80),
    )


@pytest.mark.parametrize(
    ("limit", "reason"),
    [({"max_steps": 2}, "max_steps"), ({"max_total_tokens": 111}, "max_total_tokens")],
)
def test_a_limit_returns_a_transcript_that_can_be_saved_and_resumed(agent, dialect, limit, reason):
    script = [call("add", a=1, b=1), call("add", a=2, b=2), "4"]
    runner, model = agent(script, add, dialect=dialect, **limit)
    run = runner.run("Count.")
    assert (run.reason, run.steps, len(model.seen)) == (reason, 2, 2)

    history = json.loads(json.dumps(run.messages))
    resumed = runner.run("Go on.", history=history)
    assert (resumed.reason, resumed.text) == ("done", "4")
    assert resumed.messages[: len(history)] == history == run.messages


@pytest.mark.parametrize(("stop", "reason"), [("cut", "truncated"), ("refuse", "refused")])
def test_the_calls_of_an_unfinished_reply_are_not_run(agent, dialect, stop, reason):
    script = [Say("So", [("add", {"a": 1, "b": 1})], stop), "Done."]
    runner, _ = agent(script, add, dialect=dialect)
    replied, run = runner.stream("Add.")
    assert (run.reason, run.text, replied.final) == (reason, "So", True)
    assert runner.run("Go on.", history=run.messages).reason == "done"


@pytest.mark.parametrize("dialect", ["anthropic", "gemini"])
def test_a_reply_that_the_provider_calls_malformed_is_asked_for_again(agent, dialect):
    script = [Say("", [("add", {"a": 1, "b": 1})], "garble"), "Done."]
    runner, model = agent(script, add, dialect=dialect)
    assert list(map(type, runner.stream("Add."))) == [Replied, Corrected, Replied, Run]
    assert "Try again" in model.seen[1].text


@pytest.mark.parametrize("dialect", ["openai", "openai-responses"])
@pytest.mark.parametrize("broken", ['{"a": 1,', "[1, 2]", "[" * 5000])
def test_broken_json_is_fed_back(agent, dialect, broken):
    runner, model = agent([Say(calls=[("add", broken)]), "Sorry."], add, dialect=dialect)
    assert runner.run("Add.").reason == "done"
    assert model.seen[1].results[0].startswith("Error: ")


def test_a_local_server_may_omit_ids_and_usage_and_send_arguments_as_objects(agent):
    made = {"function": {"name": "add", "arguments": {"a": 1, "b": 2}}}
    message = {"role": "assistant", "reasoning_content": "hm", "tool_calls": [made, made]}
    runner, model = agent([{"choices": [{"message": message}]}, "3"], add)
    usage = runner.run("Add.").usage
    assert model.seen[1].results == ["3", "3"]
    assert usage.estimated
    assert usage.input > 150


@pytest.mark.parametrize(
    ("dialect", "strict"),
    [("gemini", False), ("openai", False), ("openai-responses", True), ("anthropic", True)],
)
def test_a_run_ends_in_a_typed_output(agent, dialect, strict):
    good = {"answer": {"day": "2027-01-05", "stops": ["Ghent"]}}
    script = [
        "In prose.",
        call("final_answer", answer={"day": "soon", "stops": []}),
        Say(calls=[("add", {"a": 1, "b": 1}), ("final_answer", good)]),
        Say(calls=[("final_answer", good)]),
    ]
    runner, model = agent(script, add, dialect=dialect, output=Trip, strict=strict)
    run = runner.run("Plan a trip.")
    assert (run.reason, run.output) == ("done", Trip(date(2027, 1, 5), ["Ghent"]))
    assert "calling final_answer" in model.seen[1].text
    assert "/answer/day" in model.seen[2].results[0]
    assert "alone" in model.seen[3].results[1]


def test_a_failed_request_keeps_the_transcript(agent, dialect):
    runner, _ = agent([call("add", a=1, b=2), 401], add, dialect=dialect)
    with pytest.raises(tv.ProviderError, match="scripted failure") as caught:
        runner.run("Add.")
    run = caught.value.run
    assert (run.reason, run.steps) == ("error", 1)
    assert '"3"' in json.dumps(run.messages[-1])


def test_a_reply_in_another_format_is_named(agent, dialect):
    runner, _ = agent([{"hello": "world"}], dialect=dialect)
    with pytest.raises(tv.ProviderError, match=f"no reply in the {dialect} format"):
        runner.run("Hello.")


def test_the_clients_retries_and_request_options_hold(agent):
    runner, model = agent([429, "Hi."], request={"temperature": 0.25})
    assert runner.run("Hello.").steps == 1
    assert [seen.body["temperature"] for seen in model.seen] == [0.25, 0.25]


@pytest.mark.parametrize("awaited", [False, True])
def test_only_an_approved_call_runs(agent, awaited):
    asked = []

    def approve(tool, arguments):
        asked.append((tool.name, arguments["a"]))
        return arguments["a"] == 2

    script = [Say(calls=[("add", {"a": 1, "b": 1}), ("add", {"a": 2, "b": 2})]), "Done."]
    runner, model = agent(script, add, approve=approve, parallel="all", awaited=awaited)
    asyncio.run(runner.arun("Add.")) if awaited else runner.run("Add.")
    refused, four = model.seen[1].results
    assert asked == [("add", 1), ("add", 2)]
    assert "did not approve" in refused
    assert four == "4"


@pytest.mark.parametrize("awaited", [False, True])
def test_calls_overlap_when_that_is_allowed(agent, awaited):
    both = threading.Barrier(2, timeout=20)

    def meet() -> int:
        return both.wait()

    script = [Say(calls=[("meet", {})] * 2), "Met."]
    runner, model = agent(script, meet, parallel="all", awaited=awaited)
    asyncio.run(runner.arun("Meet.")) if awaited else runner.run("Meet.")
    assert sorted(model.seen[1].results) == ["0", "1"]


def test_neighbouring_reads_overlap_and_a_change_waits_its_turn(agent, example_specs):
    import httpx2

    transport = httpx2.MockTransport(lambda request: httpx2.Response(200, json=request.method))
    config = {"servers": {"payments": {"base_url": "http://127.0.0.1:1", "allow": "delete*"}}}
    app = tv.application(example_specs / "payments.json")
    [name] = app.tool("deleteCustomer").input_schema["properties"]["path"]["properties"]
    read, change = ("listCharges", {}), ("deleteCustomer", {"path": {name: "c1"}})
    with tv.Executor(app, config, transport=transport) as executor:
        runner, model = agent([Say(calls=[read, read, change, read]), "Done."], executor)
        events = [type(event) for event in runner.stream("Tidy up.")]
    assert events[1:-2] == [Calling, Calling, Called, Called, *[Calling, Called] * 2]
    assert model.seen[1].results == ["GET", "GET", "DELETE", "GET"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"protocol": "xml"}, "native, tags"),
        ({"offer": "on-demand"}, "needs a catalog"),
        ({"offer": "some"}, "offer must be"),
        ({"max_steps": 0}, "max_steps"),
        ({"dialect": "gemini"}, "OpenAI speaks"),
        ({"request": {"stream": True}}, "stream"),
        ({"request": {"system": "Be brief."}}, "instructions="),
        ({"request": {"model": "other"}}, "second argument"),
        ({"request": [("seed", 1)]}, "should be a dict"),
        ({"protocol": "tags", "strict": True}, "strict"),
    ],
)
def test_wrong_options_are_named(scripted, options, cause):
    with pytest.raises(tv.UsageError, match=cause):
        tv.Agent(scripted().client(), "scripted", add, **options)


def test_wrong_clients_and_tasks_are_named(agent):
    with pytest.raises(tv.UsageError, match="expected a client"):
        tv.Agent("gpt", "scripted")
    with pytest.raises(tv.UsageError, match="arun"):
        agent([], awaited=True)[0].run("Hello.")
    with pytest.raises(tv.UsageError, match="empty"):
        agent([])[0].run(" ")


def test_a_file_name_that_is_not_utf8_does_not_end_the_run(agent, dialect):
    def newest_file() -> str:
        return "caf\udce9.txt"

    runner, model = agent([call("newest_file"), "Done."], newest_file, dialect=dialect)
    assert runner.run("Is it caf\udce9.txt?").reason == "done"
    assert (model.seen[0].text, model.seen[1].results) == ("Is it caf?.txt?", ["caf?.txt"])
    with tv.Toolbox(newest_file, "openai") as box:
        assert box.respond({"function": {"name": "newest_file"}})["content"] == "caf?.txt"


def test_a_reply_cut_off_while_reasoning_leaves_a_transcript_that_can_go_on(agent, dialect):
    runner, _ = agent([Say(stop="cut"), "Done."], dialect=dialect)
    run = runner.run("Think.")
    assert (run.reason, run.text) == ("truncated", "")
    assert runner.run("Go on.", history=run.messages).reason == "done"


@pytest.mark.parametrize(
    ("dialect", "reply", "cause"),
    [
        ("openai", {"error": {"message": "no credit"}}, "no credit"),
        ("openai", {"choices": [{"message": {}, "finish_reason": "error"}]}, "its reply broke off"),
        ("openai-responses", {"output": [], "error": {"message": "overloaded"}}, "overloaded"),
        ("openai-responses", {"output": [], "status": "cancelled"}, "the status .* is cancelled"),
        ("anthropic", {"type": "error", "error": {"message": "overloaded"}}, "overloaded"),
    ],
)
def test_a_failure_under_a_status_of_200_is_a_failure(agent, dialect, reply, cause):
    with pytest.raises(tv.ProviderError, match=f"scripted failed: {cause}"):
        agent([reply], dialect=dialect)[0].run("Hello.")


def test_a_prompt_that_gemini_blocks_is_refused(agent):
    runner, _ = agent([{"promptFeedback": {"blockReason": "JAILBREAK"}}], dialect="gemini")
    assert runner.run("Hello.").reason == "refused"


def test_a_paused_turn_is_sent_back_to_go_on(agent):
    searching = [{"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}}]
    paused = {"content": searching, "stop_reason": "pause_turn"}
    runner, model = agent([paused, "Done."], dialect="anthropic")
    assert runner.run("Search the web.").text == "Done."
    assert model.seen[1].body["messages"][-1]["content"] == searching


def test_a_long_anthropic_reply_needs_a_timeout_of_ones_own(agent):
    runner, _ = agent([], dialect="anthropic", request={"max_tokens": 64_000})
    with pytest.raises(tv.ProviderError, match="10 minutes"):
        runner.run("Write.")
    request = {"max_tokens": 64_000, "timeout": 1800}
    assert agent(["Done."], dialect="anthropic", request=request)[0].run("Write.").text == "Done."


def test_an_agent_closes_at_the_end_of_an_async_block(agent):
    async def work():
        async with agent([call("add", a=1, b=2), "3"], add, awaited=True)[0] as runner:
            assert (await runner.arun("Add.")).text == "3"
        return runner._tool_provider.executor

    with pytest.raises(tv.UsageError, match="closed"):
        asyncio.run(work()).call("add")
