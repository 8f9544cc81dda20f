"""Parsing the tags with which a model that lacks function calling asks for tools and calls them.

Only the model's own reply is ever parsed for tags.
"""

import json
import re
from dataclasses import dataclass, field

from toolvane import exact_json
from toolvane.agent.turns import ToolCall

SEARCH_ID = "toolvane/search_tools"
MAX_TAGS = 32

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
class ParsedReply:
    calls: list[ToolCall] = field(default_factory=list)
    prose: str = ""
    """The reply without its tags."""
    end: int | None = None
    """Where reading stopped, if before the end."""


def parse(reply: str) -> ParsedReply:
    # Some chat templates open <think> in the prompt, and the reply only closes it.
    edge = _THOUGHT_EDGE.search(reply)
    at = unread = edge.end() if edge and edge[1] else 0
    parsed = ParsedReply()
    last_close = max((it.start() for it in _THOUGHT_END.finditer(reply)), default=-1)
    while tag := _TAG.search(reply, at):
        at = tag.end()
        if tag[0].startswith("`"):
            continue
        # A <think> in mid-line that nothing closes is only a mention.
        if not tag[2] and at > last_close and not _starts_line(reply, tag.start()):
            continue
        parsed.prose += reply[unread : tag.start()]
        if not tag[2]:
            close = _THOUGHT_END.search(reply, at)
            at = unread = close.end() if close else len(reply)
            continue
        name = tag[2].lower()
        if name.endswith("_response"):
            # The model made up a result, so the rest of its reply is dropped.
            parse_error = f"never write <{name}> yourself: end your message and wait for it"
            parsed.calls = parsed.calls or [ToolCall("", parse_error=parse_error)]
        elif len(parsed.calls) == MAX_TAGS:
            parsed.calls.append(
                ToolCall("", parse_error=f"only {MAX_TAGS} tags of a message are read")
            )
        else:
            call, at = _request(reply, tag)
            parsed.calls.append(call)
            unread = at
            continue
        parsed.end, unread = tag.start(), len(reply)
        break
    parsed.prose = (parsed.prose + reply[unread:]).strip()
    return parsed


def escape(text: str) -> str:
    """Escape the protocol's tags, so that `text` cannot close its block or inject a call."""
    return _TAG_START.sub("&lt;", text)


def _starts_line(reply: str, at: int) -> bool:
    while at and reply[at - 1] in " \t":
        at -= 1
    return not at or reply[at - 1] == "\n"


def _request(reply: str, tag: re.Match[str]) -> tuple[ToolCall, int]:
    """What the tag asks for, and where reading goes on."""
    name, start = tag[2].lower(), tag.end()
    is_search = name == "tool_assistant"
    end = start if tag[1] else _closing_tag_end(name, reply, start)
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
        parse_error = (
            f"{error}. Write exactly this form:\n{_SEARCH_FORM if is_search else _CALL_FORM}"
        )
        return ToolCall(SEARCH_ID if is_search else "", parse_error=parse_error), end or start


def _closing_tag_end(name: str, reply: str, start: int) -> int | None:
    """The end of the closing tag, unless it is missing or another such tag opens first."""
    found = re.compile(rf"<(/?) ?{name} ?>", re.IGNORECASE).search(reply, start)
    return found.end() if found and found[1] else None


def _search(body: str) -> ToolCall:
    pattern = _LINE_FIELD if "\n" in body.strip() else _FIELD
    _, *pieces = pattern.split(body)
    keys = [key.lower() for key in pieces[::2]]
    fields = {key: value.strip("*,; \t\r\n") for key, value in zip(keys, pieces[1::2], strict=True)}
    if len(fields) < len(keys):
        raise ValueError("each request needs a <tool_assistant> of its own")
    if not fields.get("tool"):
        raise ValueError("the line that starts with `tool:` is missing or empty")
    return ToolCall(SEARCH_ID, {"query": fields["tool"], "server": fields.get("server") or None})


def _function_call(reply: str, start: int) -> tuple[ToolCall, int]:
    # The JSON parser finds the end of the call, so its strings may contain tags.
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
    return ToolCall(value["name"], value.get("arguments")), closing.end()
