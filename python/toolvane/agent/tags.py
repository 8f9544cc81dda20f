"""Reading the tags with which a model that lacks function calling asks for tools and calls them.

Only the model's own reply is ever read for tags.
"""

import json
import re
from dataclasses import dataclass, field

from toolvane import exact_json
from toolvane.agent.turns import Call

SEARCH_ID = "toolvane/search_tools"
MOST_TAGS = 32

_REQUESTS = "tool_assistant|function_call"
_RESPONSES = "tool_response|function_call_response"
# Models that were trained on these names fall back on them.
_LOOKALIKES = "tool_calls?|function_calls|tool_use|function[- ]call|tool[- ]assistant"
_NAMES = f"{_REQUESTS}|{_RESPONSES}|{_LOOKALIKES}"
# A lone tag between backticks is a mention.
_TAG = re.compile(rf"`</?\w+>`|<think(?:ing)?>|<(/?) ?({_NAMES})\b( ?>)?", re.IGNORECASE)
_THOUGHT_END = re.compile(r"</ ?think(?:ing)? ?>", re.IGNORECASE)
# No JSON string holds a line break, so this closing tag is never in a call's arguments.
_THOUGHT_EDGE = re.compile(r"<think>|^(</think>)", re.IGNORECASE | re.MULTILINE)
_TAG_START = re.compile(rf"<(?=/? ?(?:{_NAMES})\b)", re.IGNORECASE)
_FIELD = re.compile(r"\b(server|tool)[ \t*]*[:\uff1a]", re.IGNORECASE)
_LINE_FIELD = re.compile(rf"^[ \t*-]*{_FIELD.pattern}", re.IGNORECASE | re.MULTILINE)
_BEFORE_JSON = re.compile(r"\s*(?:```(?:json)?\s*)?")
_AFTER_JSON = re.compile(r"\s*(?:```\s*)?</ ?function_call ?>", re.IGNORECASE)

_SEARCH_FORM = "<tool_assistant>\nserver: THE SERVICE\ntool: WHAT IT SHOULD DO\n</tool_assistant>"
_CALL_FORM = '<function_call>{"name": "THE TOOL\'S ID", "arguments": {...}}</function_call>'


@dataclass
class Reading:
    calls: list[Call] = field(default_factory=list)
    prose: str = ""
    """The reply without its tags."""
    end: int | None = None
    """Where reading stopped, if before the end."""


def read(reply: str) -> Reading:
    # Some chat templates open <think> in the prompt, and the reply only closes it.
    edge = _THOUGHT_EDGE.search(reply)
    at = unread = edge.end() if edge and edge[1] else 0
    reading = Reading()
    last_close = max((it.start() for it in _THOUGHT_END.finditer(reply)), default=-1)
    while tag := _TAG.search(reply, at):
        at = tag.end()
        if tag[0].startswith("`"):
            continue
        # A <think> in mid-line that nothing closes is only a mention.
        if not tag[2] and at > last_close and not _starts_line(reply, tag.start()):
            continue
        reading.prose += reply[unread : tag.start()]
        if not tag[2]:
            close = _THOUGHT_END.search(reply, at)
            at = unread = close.end() if close else len(reply)
            continue
        name = tag[2].lower()
        if name.endswith("_response"):
            # All that follows rests on a result that the model made up.
            fault = f"never write <{name}> yourself: end your message and wait for it"
            reading.calls = reading.calls or [Call("", fault=fault)]
        elif len(reading.calls) == MOST_TAGS:
            reading.calls.append(Call("", fault=f"only {MOST_TAGS} tags of a message are read"))
        else:
            call, at = _request(reply, tag)
            reading.calls.append(call)
            unread = at
            continue
        reading.end, unread = tag.start(), len(reply)
        break
    reading.prose = (reading.prose + reply[unread:]).strip()
    return reading


def inert(text: str) -> str:
    """`text` with no tag of the protocol: it cannot end its own block, or act if it is quoted."""
    return _TAG_START.sub("&lt;", text)


def _starts_line(reply: str, at: int) -> bool:
    while at and reply[at - 1] in " \t":
        at -= 1
    return not at or reply[at - 1] == "\n"


def _request(reply: str, tag: re.Match[str]) -> tuple[Call, int]:
    """What the tag asks for, and where reading goes on."""
    name, start = tag[2].lower(), tag.end()
    is_search = name == "tool_assistant"
    end = start if tag[1] else _past(name, reply, start)
    try:
        if tag[1]:
            raise ValueError(f"</{name}> closes nothing")
        if not tag[3] or not re.fullmatch(_REQUESTS, name):
            raise ValueError(f"the tag that starts with <{name} is malformed")
        if not is_search:
            return _function_call(reply, start)
        if end is None:
            raise ValueError("</tool_assistant> is missing")
        return _search(reply[start : reply.rindex("<", start, end)]), end
    except (ValueError, RecursionError) as error:
        fault = f"{error}. Write exactly this form:\n{_SEARCH_FORM if is_search else _CALL_FORM}"
        return Call(SEARCH_ID if is_search else "", fault=fault), end or start


def _past(name: str, reply: str, start: int) -> int | None:
    """The end of the closing tag, unless it is missing or another such tag opens first."""
    found = re.compile(rf"<(/?) ?{name} ?>", re.IGNORECASE).search(reply, start)
    return found.end() if found and found[1] else None


def _search(body: str) -> Call:
    pattern = _LINE_FIELD if "\n" in body.strip() else _FIELD
    _, *pieces = pattern.split(body)
    keys = [key.lower() for key in pieces[::2]]
    fields = {key: value.strip("*,; \t\r\n") for key, value in zip(keys, pieces[1::2], strict=True)}
    if len(fields) < len(keys):
        raise ValueError("each request needs a <tool_assistant> of its own")
    if not fields.get("tool"):
        raise ValueError("the line that starts with `tool:` is missing or empty")
    return Call(SEARCH_ID, {"query": fields["tool"], "server": fields.get("server") or None})


def _function_call(reply: str, start: int) -> tuple[Call, int]:
    # The JSON says where it ends, so its strings may hold tags.
    lead = _BEFORE_JSON.match(reply, start)
    assert lead is not None
    try:
        decoder = json.JSONDecoder(parse_float=exact_json.loads)
        value, length = decoder.raw_decode(reply[lead.end() :])
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the call is not valid JSON: {error}") from None
    if not (closing := _AFTER_JSON.match(reply, lead.end() + length)):
        raise ValueError("</function_call> must follow the one JSON object")
    if not isinstance(value, dict) or not isinstance(value.get("name"), str):
        raise ValueError('the call needs a "name"')
    if others := value.keys() - {"name", "arguments"}:
        raise ValueError(f'the call has {min(others)!r:.80}, but takes only "name" and "arguments"')
    return Call(value["name"], value.get("arguments")), closing.end()
