"""A loopback server that plays a model in each provider's wire format, and checks each request.

It is written from the providers' rules and shares no code with the adapters that it judges.

Each reply's reasoning is signed with the number of its request. As Anthropic does, the server
refuses to take that back once the system prompt, the tools or an earlier message has changed.
"""

import base64
import json
import re
import threading
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, HTTPServer

from judges.provider_rules import anthropic_strict, check, nodes

LONG = "1.000000000000000001"
"""In a call's arguments, the string "LONG" is sent as this number."""
TOKENS_IN, TOKENS_CACHED, TOKENS_OUT = 100, 40, 10


@dataclass
class Say:
    text: str = ""
    calls: list = field(default_factory=list)
    """Pairs of a name and its arguments. Arguments that are text are sent as they are."""
    stop: str | None = None
    tool_search: bool = False
    """Its searches are calls of OpenAI's client-executed tool search."""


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
    added: dict = field(default_factory=dict)
    """By name, the definitions that messages carry."""
    images: list = field(default_factory=list)
    """The type and the bytes of each image in the results."""


def call(name, /, **arguments):
    return Say(calls=[(name, arguments)])


def signed(number):
    return f"signed-{number}"


def signatures(value):
    return [int(it) for it in re.findall(r'"signed-(\d+)"', json.dumps(value))]


def as_json(value):
    return json.dumps(value).replace('"LONG"', LONG)


def as_text(arguments):
    return arguments if isinstance(arguments, str) else as_json(arguments)


class Chat:
    path = "/v1/chat/completions"
    head, transcript = ["tools"], "messages"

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
                assert "reasoning_content" in message, "DeepSeek wants it back, even if empty"
                pending.append(made["id"])
            if message["role"] == "system":
                assert at == 0
                system = message["content"]
        assert not pending, "a call has no answer"
        assert message["role"] != "assistant"
        tools = {t["function"]["name"]: t["function"]["parameters"] for t in body.get("tools", [])}
        return Seen(body, system, tools, results, "" if results else message["content"])

    def say(self, say, ids, number):
        calls = [
            {"id": id, "type": "function", "function": {"name": n, "arguments": as_text(a)}}
            for id, (n, a) in zip(ids, say.calls, strict=True)
        ]
        message = {"role": "assistant", "content": say.text or None, "refusal": None}
        message |= {"annotations": [], "tool_calls": calls, "reasoning_content": signed(number)}
        stops = {"cut": "length", "refuse": "content_filter", None: "stop"}
        usage = {"prompt_tokens": TOKENS_IN, "completion_tokens": TOKENS_OUT}
        return {
            "choices": [{"index": 0, "message": message, "finish_reason": stops[say.stop]}],
            "usage": usage | {"prompt_tokens_details": {"cached_tokens": TOKENS_CACHED}},
        }


class Responses:
    path = "/v1/responses"
    head, transcript = ["instructions", "tools"], "input"

    def see(self, body):
        pending, results, images, added, before = [], [], [], {}, {}
        for item in body["input"]:
            kind = item.get("type", "")
            if kind in ("function_call_output", "tool_search_output"):
                assert (item["call_id"], kind.removesuffix("_output")) == pending.pop(0)
                results.append(self.result(item, images, added))
            elif kind in ("function_call", "tool_search_call"):
                assert pending or "encrypted_content" in before or before["type"] == "message"
                assert item.get("name") not in added or item["namespace"] == item["name"]
                pending.append((item["call_id"], kind.replace("search_call", "search")))
            else:
                assert not pending, "a call has no answer"
                assert "type" in item or "summary" not in before, "lone reasoning is refused"
                assert kind != "message" or signatures(before)
                results, images = [], []
            before = item
        assert not pending, "a call has no answer"
        listed = body.get("tools", [])
        assert all("strict" in it or it["execution"] == "client" for it in listed)
        tools = {tool.get("name", tool["type"]): tool["parameters"] for tool in listed}
        assert not added or "tool_search" in tools
        assert not added.keys() & tools.keys()
        text = "" if results else item["content"]
        self.added = added
        return Seen(body, body["instructions"], tools, results, text, None, added, images)

    def result(self, item, images, added):
        if item["type"] == "tool_search_output":
            assert item["execution"] == "client"
            for tool in item["tools"]:
                check("openai-responses", tool["strict"], tool)
                assert added.setdefault(tool["name"], tool) == tool, "a name has two meanings"
            return " ".join(tool["name"] for tool in item["tools"])
        if isinstance(item["output"], str):
            return item["output"]
        text, *others = item["output"]
        for image in others:
            assert image["type"] == "input_image"
            type, data = image["image_url"].removeprefix("data:").split(";base64,")
            images.append((type, base64.b64decode(data)))
        return text["text"]

    def call(self, say, id, name, arguments):
        if say.tool_search and name == "search_tools":
            made = {"type": "tool_search_call", "execution": "client", "status": "completed"}
            return made | {"id": "ts", "call_id": id, "arguments": arguments}
        made = {"type": "function_call", "call_id": id, "name": name}
        return (
            made
            | {"arguments": as_text(arguments)}
            | ({"namespace": name} if name in self.added else {})
        )

    def say(self, say, ids, number):
        sealed = {"summary": [], "encrypted_content": signed(number)}
        output = [{"type": "reasoning", "id": "rs", **sealed}]
        if say.text:
            part = {"type": "output_text", "text": say.text, "annotations": []}
            output.append({"type": "message", "id": "m", "role": "assistant", "content": [part]})
        output += [self.call(say, id, *made) for id, made in zip(ids, say.calls, strict=True)]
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
    head, transcript = ["system", "tools"], "messages"

    def see(self, body):
        assert body["max_tokens"] > 0
        assert json.dumps(body).count('"cache_control"') <= 4
        roles = " ".join(message["role"] for message in body["messages"])
        assert not re.search("^system|(assistant|system) system|system user", roles), roles
        pending, added = [], {}
        for message in body["messages"]:
            assert message["content"], "an empty message is refused"
            blocks = message["content"] if isinstance(message["content"], list) else []
            if message["role"] == "system":
                self.add(blocks, added)
                continue
            assert all(block["text"] for block in blocks if block["type"] == "text")
            answers = [block for block in blocks if block["type"] == "tool_result"]
            assert [block["tool_use_id"] for block in answers] == pending
            assert not blocks or blocks[-1]["type"] != "thinking", "a last thought is refused"
            pending = [block["id"] for block in blocks if block["type"] == "tool_use"]
            assert not pending or signatures(blocks[0])
            last = message
        assert last["role"] == "user" or blocks[-1]["type"] == "server_tool_use"
        tools = {tool["name"]: tool["input_schema"] for tool in body.get("tools", [])}
        assert not added.keys() & tools.keys()
        self.ration([*body.get("tools", []), *added.values()])
        contents = [block.get("content", "") for block in answers]
        sources = [it["source"] for each in contents if isinstance(each, list) for it in each[1:]]
        return Seen(
            body,
            self.text(body["system"]),
            tools,
            list(map(self.text, contents)),
            "" if answers else last["content"],
            [block.get("is_error", False) for block in answers],
            added,
            [(it["media_type"], base64.b64decode(it["data"])) for it in sources],
        )

    def text(self, content):
        return content if isinstance(content, str) else content[0]["text"]

    def add(self, blocks, added):
        for block in blocks:
            assert (block["type"], block["tool"]["type"]) == ("tool_addition", "tool_definition")
            tool = block["tool"]["definition"]
            check("anthropic", tool.get("strict", False), tool)
            assert added.setdefault(tool["name"], tool) is tool, "a name is defined twice"

    def ration(self, tools):
        strict = [tool["input_schema"] for tool in tools if tool.get("strict")]
        assert len(strict) <= 20
        anthropic_strict([node for schema in strict for node in nodes(schema)])

    def say(self, say, ids, number):
        calls = [
            {"type": "tool_use", "id": id, "name": name, "input": arguments}
            for id, (name, arguments) in zip(ids, say.calls, strict=True)
        ]
        stops = {"cut": "max_tokens", "refuse": "refusal", "garble": "schema_enforcement_failed"}
        usage = {"input_tokens": TOKENS_IN - TOKENS_CACHED, "output_tokens": TOKENS_OUT}
        thinking = {"type": "thinking", "thinking": "hm", "signature": signed(number)}
        return {
            "role": "assistant",
            "content": [thinking, {"type": "text", "text": say.text}, *calls],
            "stop_reason": stops.get(say.stop, "tool_use" if calls else "end_turn"),
            "usage": usage | {"cache_read_input_tokens": TOKENS_CACHED},
        }


class Gemini:
    path = "/v1/models/scripted:generateContent"
    head, transcript = ["systemInstruction", "tools"], "contents"
    not_text = b"\xfb\xff\x00"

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
                signature = base64.urlsafe_b64decode(calls[0]["thoughtSignature"])
                assert signature.startswith(self.not_text)
                calls[0]["thoughtSignature"] = signature.removeprefix(self.not_text).decode()
        assert content["role"] == "user"
        declared = [it for tool in body.get("tools", []) for it in tool["functionDeclarations"]]
        # The SDK leaves these names in snake case, which the API takes too.
        blobs = [it["inline_data"] for answer in answers for it in answer.get("parts", ())]
        return Seen(
            body,
            body["systemInstruction"]["parts"][0]["text"],
            {it["name"]: it.get("parameters") for it in declared},
            [text for answer in answers for text in answer["response"].values()],
            parts[0].get("text", ""),
            ["error" in answer["response"] for answer in answers],
            images=[(it["mime_type"], base64.urlsafe_b64decode(it["data"])) for it in blobs],
        )

    def say(self, say, ids, number):
        calls = [{"functionCall": {"name": name, "args": given}} for name, given in say.calls]
        if calls:
            signature = self.not_text + signed(number).encode()
            calls[0]["thoughtSignature"] = base64.b64encode(signature).decode()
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
        self.binds = True
        """Whether signatures are bound to the prefix."""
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

    def check_prefix(self, wire, body):
        for number in set(signatures(body[wire.transcript])) if self.binds else ():
            then = self.seen[number - 1].body
            earlier = then[wire.transcript]
            assert body[wire.transcript][: len(earlier)] == earlier, "an earlier message changed"
            for key in wire.head:
                assert json.dumps(body.get(key)) == json.dumps(then.get(key)), f"{key} changed"

    def answer(self, path, body, headers):
        wire = FORMATS[self.dialect]
        assert path == wire.path
        assert body.get("tools", True), "an empty list of tools is refused"
        self.seen.append(seen := wire.see(body))
        self.check_prefix(wire, body)
        assert all(re.fullmatch(r"[A-Za-z_][\w-]{0,63}", name) for name in seen.tools)
        self.betas = headers.get("anthropic-beta", "").split(",")
        if self.dialect == "anthropic" and seen.added:
            assert "inline-tools-2026-09-15" in self.betas
        step = self.script.pop(0)
        step = step(seen) if callable(step) else step
        if isinstance(step, int):
            return step, {"error": {"code": step, "message": "scripted failure"}}
        if isinstance(step, dict):
            return 200, step
        say = Say(step) if isinstance(step, str) else step
        say = replace(say, tool_search="tool_search" in seen.tools)
        number = len(self.seen)
        return 200, wire.say(say, [f"call_{number}_{n}" for n in range(len(say.calls))], number)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.last_request = self.rfile.read(int(self.headers["Content-Length"])).decode()
        body = json.loads(self.server.last_request)
        try:
            status, reply = self.server.answer(self.path, body, self.headers)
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
