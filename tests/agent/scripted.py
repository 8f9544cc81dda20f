"""A loopback server that plays a model in each provider's wire format, and checks each request.

It is written from the providers' rules and shares no code with the adapters that it judges.
"""

import base64
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer

LONG = "1.000000000000000001"
"""In a call's arguments, the string "LONG" is sent as this number."""
TOKENS_IN, TOKENS_CACHED, TOKENS_OUT = 100, 40, 10


@dataclass
class Say:
    text: str = ""
    calls: list = field(default_factory=list)
    """Pairs of a name and its arguments. Arguments that are text are sent as they are."""
    stop: str | None = None


@dataclass
class Seen:
    """One request."""

    body: dict
    system: str
    tools: dict
    """Each name's schema."""
    results: list
    """The texts that answer the last turn's calls."""
    text: str
    """The last message, if it is the user's words."""
    errors: list | None = None
    """For each result, whether it is flagged, where the format has a flag."""


def call(name, /, **arguments):
    return Say(calls=[(name, arguments)])


def as_json(value):
    return json.dumps(value).replace('"LONG"', LONG)


def as_text(arguments):
    return arguments if isinstance(arguments, str) else as_json(arguments)


class Chat:
    path = "/v1/chat/completions"

    def see(self, body):
        system, pending, results = "", [], []
        for at, message in enumerate(body["messages"]):
            if message["role"] == "tool":
                assert message["tool_call_id"] == pending.pop(0)
                results.append(message["content"])
                continue
            assert not pending, "a call has no answer"
            assert isinstance(message["content"], str)
            assert message.get("tool_calls", True), "an empty list of calls is refused"
            assert "annotations" not in message
            results = []
            for made in message.get("tool_calls", []):
                assert isinstance(json.loads(made["function"]["arguments"]), dict)
                assert message["reasoning_content"] == "hm"
                pending.append(made["id"])
            if message["role"] == "system":
                assert at == 0
                system = message["content"]
        assert not pending, "a call has no answer"
        assert message["role"] != "assistant"
        tools = {t["function"]["name"]: t["function"]["parameters"] for t in body.get("tools", [])}
        return Seen(body, system, tools, results, "" if results else message["content"])

    def say(self, say, ids):
        calls = [
            {"id": id, "type": "function", "function": {"name": n, "arguments": as_text(a)}}
            for id, (n, a) in zip(ids, say.calls, strict=True)
        ]
        message = {"role": "assistant", "content": say.text or None, "refusal": None}
        message |= {"annotations": [], "tool_calls": calls, "reasoning_content": "hm"}
        stops = {"cut": "length", "refuse": "content_filter", None: "stop"}
        usage = {"prompt_tokens": TOKENS_IN, "completion_tokens": TOKENS_OUT}
        return {
            "choices": [{"index": 0, "message": message, "finish_reason": stops[say.stop]}],
            "usage": usage | {"prompt_tokens_details": {"cached_tokens": TOKENS_CACHED}},
        }


class Responses:
    path = "/v1/responses"

    def see(self, body):
        pending, results, before = [], [], {}
        for item in body["input"]:
            if item.get("type") == "function_call_output":
                assert item["call_id"] == pending.pop(0)
                results.append(item["output"])
            elif item.get("type") == "function_call":
                assert pending or "encrypted_content" in before or before["type"] == "message"
                pending.append(item["call_id"])
            else:
                assert not pending, "a call has no answer"
                assert "type" in item or "summary" not in before, "lone reasoning is refused"
                assert item.get("type") != "message" or before["encrypted_content"] == "sealed"
                results = []
            before = item
        assert not pending, "a call has no answer"
        tools = {tool["name"]: tool["parameters"] for tool in body.get("tools", [])}
        return Seen(body, body["instructions"], tools, results, "" if results else item["content"])

    def say(self, say, ids):
        output = [{"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": "sealed"}]
        if say.text:
            part = {"type": "output_text", "text": say.text, "annotations": []}
            output.append({"type": "message", "id": "m", "role": "assistant", "content": [part]})
        output += [
            {"type": "function_call", "call_id": id, "name": name, "arguments": as_text(arguments)}
            for id, (name, arguments) in zip(ids, say.calls, strict=True)
        ]
        cuts = {"cut": "max_output_tokens", "refuse": "content_filter"}
        usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT}
        return {
            "output": output,
            "status": "incomplete" if say.stop else "completed",
            "incomplete_details": say.stop and {"reason": cuts[say.stop]},
            "usage": usage | {"input_tokens_details": {"cached_tokens": TOKENS_CACHED}},
        }


class Anthropic:
    path = "/v1/messages"

    def see(self, body):
        assert body["max_tokens"] > 0
        pending = []
        for message in body["messages"]:
            assert message["content"], "an empty message is refused"
            blocks = message["content"] if isinstance(message["content"], list) else []
            assert all(block["text"] for block in blocks if block["type"] == "text")
            answers = [block for block in blocks if block["type"] == "tool_result"]
            assert [block["tool_use_id"] for block in answers] == pending
            assert not blocks or blocks[-1]["type"] != "thinking", "a last thought is refused"
            pending = [block["id"] for block in blocks if block["type"] == "tool_use"]
            assert not pending or blocks[0] == self.thinking
        assert message["role"] == "user" or blocks[-1]["type"] == "server_tool_use"
        return Seen(
            body,
            body["system"],
            {tool["name"]: tool["input_schema"] for tool in body.get("tools", [])},
            [block.get("content", "") for block in answers],
            "" if answers else message["content"],
            [block.get("is_error", False) for block in answers],
        )

    @property
    def thinking(self):
        return {"type": "thinking", "thinking": "hm", "signature": "signed"}

    def say(self, say, ids):
        calls = [
            {"type": "tool_use", "id": id, "name": name, "input": arguments}
            for id, (name, arguments) in zip(ids, say.calls, strict=True)
        ]
        stops = {"cut": "max_tokens", "refuse": "refusal", "garble": "schema_enforcement_failed"}
        usage = {"input_tokens": TOKENS_IN - TOKENS_CACHED, "output_tokens": TOKENS_OUT}
        return {
            "role": "assistant",
            "content": [self.thinking, {"type": "text", "text": say.text}, *calls],
            "stop_reason": stops.get(say.stop, "tool_use" if calls else "end_turn"),
            "usage": usage | {"cache_read_input_tokens": TOKENS_CACHED},
        }


class Gemini:
    path = "/v1/models/scripted:generateContent"
    signature = b"\xfb\xff\x00signed"

    def see(self, body):
        pending = []
        for content in body["contents"]:
            parts = content["parts"]
            assert parts
            assert content["role"] in ("user", "model")
            answers = [part["functionResponse"] for part in parts if "functionResponse" in part]
            assert [answer["name"] for answer in answers] == pending
            calls = [part for part in parts if "functionCall" in part]
            pending = [part["functionCall"]["name"] for part in calls]
            if calls:
                assert base64.urlsafe_b64decode(calls[0]["thoughtSignature"]) == self.signature
        assert content["role"] == "user"
        declared = [it for tool in body.get("tools", []) for it in tool["functionDeclarations"]]
        return Seen(
            body,
            body["systemInstruction"]["parts"][0]["text"],
            {it["name"]: it.get("parameters") for it in declared},
            [text for answer in answers for text in answer["response"].values()],
            parts[0].get("text", ""),
            ["error" in answer["response"] for answer in answers],
        )

    def say(self, say, ids):
        calls = [{"functionCall": {"name": name, "args": given}} for name, given in say.calls]
        if calls:
            calls[0]["thoughtSignature"] = base64.b64encode(self.signature).decode()
        parts = [{"text": "hm", "thought": True}, *[{"text": say.text}] * bool(say.text), *calls]
        stops = {"cut": "MAX_TOKENS", "refuse": "SAFETY", "garble": "MALFORMED_FUNCTION_CALL"}
        content = {"role": "model", "parts": parts}
        return {
            "candidates": [{"content": content, "finishReason": stops.get(say.stop, "STOP")}],
            "usageMetadata": {
                "promptTokenCount": TOKENS_IN,
                "cachedContentTokenCount": TOKENS_CACHED,
                "candidatesTokenCount": TOKENS_OUT - 3,
                "thoughtsTokenCount": 3,
            },
        }


FORMATS = {
    "openai": Chat(),
    "openai-responses": Responses(),
    "anthropic": Anthropic(),
    "gemini": Gemini(),
}


class Model(HTTPServer):
    """Plays `script`, whose steps are a `Say`, its text, a raw body, an HTTP status, or a function
    from what was `Seen` to one of those."""

    def __init__(self, dialect, script):
        super().__init__(("127.0.0.1", 0), Handler)
        self.dialect, self.script = dialect, list(script)
        self.seen, self.faults = [], []
        self.url = f"http://127.0.0.1:{self.server_port}" + "/v1" * dialect.startswith("openai")
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def client(self, *, awaited=False):
        if self.dialect == "gemini":
            from google import genai

            http = {"base_url": self.url}
            self.owner = genai.Client(api_key="dummy", vertexai=False, http_options=http)
            return self.owner.aio if awaited else self.owner
        sdk = __import__(self.dialect.partition("-")[0])
        kind = sdk.AsyncClient if awaited else sdk.Client
        return kind(base_url=self.url, api_key="dummy", max_retries=1)

    def answer(self, path, body):
        wire = FORMATS[self.dialect]
        assert path == wire.path
        assert body.get("tools", True), "an empty list of tools is refused"
        self.seen.append(seen := wire.see(body))
        assert all(re.fullmatch(r"[A-Za-z_][\w-]{0,63}", name) for name in seen.tools)
        step = self.script.pop(0)
        step = step(seen) if callable(step) else step
        if isinstance(step, int):
            return step, {"error": {"code": step, "message": "scripted failure"}}
        if isinstance(step, dict):
            return 200, step
        say = Say(step) if isinstance(step, str) else step
        return 200, wire.say(say, [f"call_{len(self.seen)}_{n}" for n in range(len(say.calls))])


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.last_request = self.rfile.read(int(self.headers["Content-Length"])).decode()
        body = json.loads(self.server.last_request)
        try:
            status, reply = self.server.answer(self.path, body)
        except Exception as fault:
            self.server.faults.append(fault)
            status, reply = 400, {"error": {"message": repr(fault)}}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(as_json(reply).encode())

    def log_message(self, *_):
        pass
