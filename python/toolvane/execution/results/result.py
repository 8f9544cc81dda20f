"""What came of a call."""

import html
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from http.client import responses
from typing import Any

import httpx2

from toolvane.errors import CallError, ToolvaneError
from toolvane.execution.results.headers import shown_headers
from toolvane.execution.results.media import Media
from toolvane.execution.results.outcome import Outcome
from toolvane.execution.results.position import Position
from toolvane.execution.results.sizing import compact, select, shorten
from toolvane.masking import MASK, Mask
from toolvane.schema import Request

_FAILURE_CHARS = 4000
_HEADER_CHARS = 1000
_SESSION_HEADERS = {"set-cookie", "authorization", "proxy-authorization"}
_MASK_NOTE = f"{MASK} stands for a secret that is not shown. Never send it back in a change."
_MARKUP = re.compile(r"<(script|style)\b.*?(?:</\1\s*>|\Z)|<[^<>]*>", re.DOTALL | re.IGNORECASE)


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    """What came of a call.

    `data`, `raw` and `unwrap()` are for your program, and are exactly what came. All else is for a
    model, a log or a terminal, and has its secrets masked.
    """

    ok: bool
    """Whether the status was 2xx, or an MCP tool or a function reported no error."""
    status: int | None = None
    """None if no HTTP reply came."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """The reply's headers, by names in any case."""
    body: Any = None
    """JSON or text, sized for a model. If no reply came, why not."""
    data: Any = field(default=None, repr=False)
    """The body as JSON or text, neither sized nor masked. Bytes for a binary reply."""
    raw: bytes | None = field(default=None, repr=False)
    """The body's bytes, if it came as bytes."""
    media: tuple[Media, ...] = field(default=(), repr=False)
    """Images, audio and other files, exactly as they came. Each has `type` and `data`."""
    complete: bool = True
    """False if no reply came, or a limit or a timeout cut it off. `data` is then only its start."""
    notes: tuple[str, ...] = ()
    """What was cut, and other remarks."""
    request: Request | None = None
    """What a dry run would have sent."""
    error: ToolvaneError | None = field(default=None, repr=False)
    """Why it is not `ok`."""
    _mask: Mask = field(default_factory=Mask, repr=False, compare=False)
    _shown_headers: tuple[str, ...] = field(default=(), repr=False, compare=False)
    _position: Position | None = field(default=None, repr=False, compare=False)
    _unshortened: "Result | None" = field(default=None, repr=False, compare=False)

    @property
    def text(self) -> str:
        """All that a model should be told."""
        lines = []
        if self.status is not None and not (self.status == 200 and self.body is not None):
            lines.append(f"HTTP {self.status} {responses.get(self.status, '')}".strip())
        shown = (name for name in self._shown_headers if name in self.headers)
        lines += (f"{name}: {self.headers[name][:_HEADER_CHARS]}" for name in shown)
        if self.body is not None or not lines:
            body = self.body if isinstance(self.body, str) else compact(self.body)
            lines.append(body if self.ok or self.status else f"Error: {body}")
        return "\n".join([*lines, *(f"[{note}]" for note in self.notes)])

    def unwrap(self) -> Any:
        """Return the whole `data`. Raises `error`, or `CallError` if the body is incomplete."""
        if self.error is not None:
            raise self.error
        if not self.complete:
            raise CallError(" ".join(["the body is incomplete.", *self.notes]), self.status)
        return self.data


def failure(error: ToolvaneError) -> Result:
    """The result of a call that got no reply."""
    return Result(ok=False, body=str(error), complete=False, error=error)


def sized(
    outcome: Outcome, notes: Sequence[str], fields: Sequence[str], room: int, mask: Mask
) -> Result:
    """The outcome as it is for a program, and masked, selected and shortened for a model."""
    body, notes = _masked(outcome, mask), list(notes)
    position = outcome.position
    headers = {
        mask.text(name): MASK if name.lower() in _SESSION_HEADERS else mask.json(value, name)
        for name, value in outcome.headers.items()
    }
    if isinstance(body, bytes):
        body = describe_bytes(mask.text(outcome.media_type), len(body))
    elif not outcome.ok:
        room = min(room, _FAILURE_CHARS)
        if outcome.media_type == "text/html" and isinstance(body, str):
            body = mask.text(" ".join(html.unescape(_MARKUP.sub(" ", body)).split()))
    elif fields and isinstance(body, str):
        notes.append("No fields were selected, because the reply is text and not JSON.")
    elif fields:
        selected, absent = select(body, fields)
        body = position.with_cursor(selected, body) if position else selected
        notes += absent
    if position and position.note:
        notes.append(position.note)
    result = Result(
        ok=outcome.ok,
        status=outcome.status,
        headers=httpx2.Headers(headers, encoding="utf-8"),
        body=body,
        data=outcome.value,
        raw=outcome.raw,
        media=outcome.media,
        complete=outcome.complete,
        notes=tuple(map(mask.text, notes)),
        request=outcome.request,
        _mask=mask,
        _position=position,
        _shown_headers=shown_headers(headers, outcome.declared_headers),
    )
    if MASK in result.text and outcome.request is None:
        result = replace(result, notes=(*result.notes, _MASK_NOTE))
    result = _shortened(result, room, position)
    if outcome.ok:
        return result
    return replace(result, error=CallError(result.text.removeprefix("Error: "), result.status))


def unshortened(result: Result) -> Result:
    """A successful result as it was before `max_chars` cut it: masked, but whole."""
    return result._unshortened or result


def as_file(result: Result) -> bytes | None:
    """A binary reply or an HTTP reply's text, as it came but for any secret. Otherwise None."""
    if isinstance(result.data, bytes):
        return result._mask.data(result.data)
    body = unshortened(result).body
    if result.status is None or not isinstance(body, str):
        return None
    return result.raw if body == result.data else body.encode()


def _shortened(result: Result, room: int, position: Position | None) -> Result:
    body = result.body
    if (short := shorten(body, room)) is body:
        return result
    note = f"Shortened from {len(compact(body)):,} characters; … marks each cut."
    if result.ok and isinstance(body, list | dict):
        note += " Ask for fewer items or fields."
    whole = result if result.ok else None
    if position and (warning := position.cut_note(short, body)):
        mask, shown = result._mask, result._shown_headers
        notes = (it for it in result.notes if it != mask.text(position.note))
        result = replace(
            result,
            notes=(*notes, mask.text(warning)),
            _shown_headers=tuple(name for name in shown if name not in position.headers),
        )
        if position.how or position.follows:
            short = shorten(position.without_cursor(body), room)
    return replace(result, body=short, notes=(*result.notes, note), _unshortened=whole)


def _masked(outcome: Outcome, mask: Mask) -> Any:
    value = outcome.value
    if isinstance(value, bytes):
        return value
    if not outcome.complete:
        value = mask.without_torn_end(value)
    # One search of the text is far quicker than a walk, and most replies hold no secret. What did
    # not come as bytes is walked all the same, since it may hold NaN.
    if outcome.raw is not None and not mask.holds(compact(value)):
        return value
    return mask.json(value)


def describe_bytes(media_type: str, size: int) -> str:
    return f"[binary content, not shown: {media_type or 'unknown type'}, {size:,} bytes]"
