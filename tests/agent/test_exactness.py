"""What passes between a model and a service keeps its digits, and loses its secrets."""

import asyncio

import httpx2
import pytest

import toolvane as tv

from .scripted import LONG, call

SECRET = "k3y-0123456789abcdef"
BODY = {"type": "object", "properties": {"amount": {"type": "number"}}}
PAY = {"operationId": "pay", "requestBody": {"content": {"application/json": {"schema": BODY}}}}
SPEC = {"openapi": "3.1.0", "info": {"title": "B", "version": "1"}, "paths": {"/": {"post": PAY}}}
TAG = f'<function_call>{{"name": "bank/pay", "arguments": {{"body": {{"amount": {LONG}}}}}}}</function_call>'  # noqa: E501


@pytest.mark.parametrize("way", ["openai", "openai-responses", "anthropic", "tags"])
def test_a_model_sends_and_sees_every_digit_and_no_secret(agent, way):
    sent = []

    def bank(request):
        sent.append(request.content.decode())
        text = f'{{"rate": {LONG}, "key": "{SECRET}"}}'
        return httpx2.Response(200, content=text, headers={"content-type": "application/json"})

    settings = {"base_url": "http://127.0.0.1:9", "allow": "*", "headers": {"X-Key": SECRET}}
    app, config = tv.application(SPEC, server="bank"), {"servers": {"bank": settings}}
    step = TAG if way == "tags" else call("pay", body={"amount": "LONG"})
    options = {"protocol": "tags"} if way == "tags" else {"dialect": way}
    with tv.Executor(app, config, transport=httpx2.MockTransport(bank)) as executor:
        runner, model = agent([step, "Paid."], executor, **options)
        events = list(runner.stream("Pay."))
    assert sent == [f'{{"amount":{LONG}}}']
    assert f'"rate":{LONG}' in "".join([*model.seen[1].results, model.seen[1].text])
    assert SECRET not in repr([events, events[-1].messages, model.seen])


@pytest.mark.parametrize("awaited", [False, True])
def test_earlier_anthropic_calls_keep_their_digits(agent, awaited):
    script = [call("pay", body={"amount": "LONG"}), 529, "Not paid.", "No."]
    request = {"extra_body": {"top_k": 3}}
    app = tv.application(SPEC, server="bank")
    runner, model = agent(script, app, dialect="anthropic", awaited=awaited, request=request)

    async def converse():
        history = ()
        for task in ("Pay.", "Did you?"):
            history = (await runner.arun(task, history=history)).messages
            assert f'"input":{{"body":{{"amount":{LONG}}}}}' in model.last_request
            assert model.seen[-1].body["top_k"] == 3

    asyncio.run(converse())
