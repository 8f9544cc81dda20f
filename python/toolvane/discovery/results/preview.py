"""A call's result as a model gets it: whole if it is small, and else a preview and a handle."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from toolvane import exact_json
from toolvane.discovery.messages import Reply
from toolvane.discovery.results.encoded import collapsed, without_copies
from toolvane.discovery.results.reading import unquoted
from toolvane.discovery.results.shape import shape
from toolvane.discovery.results.store import Content, Link, ResultStore
from toolvane.discovery.results.tables import table
from toolvane.errors import LimitError
from toolvane.execution import Result
from toolvane.execution.introspection import mask_of, position_of
from toolvane.execution.results.media import MAX_IMAGE_BYTES, Media, file_name
from toolvane.execution.results.result import describe_bytes, unshortened
from toolvane.execution.results.sizing import CUT_MARKER, compact, shorten
from toolvane.masking import MASK

WHOLE_CHARACTERS = 8000
PREVIEW_CHARACTERS = 3000
MAX_FILES = 20
MAX_MEDIA_BYTES = 20 << 20

_NOTE_CHARACTERS = 1500
_NAME_CHARACTERS = 200
_DOCUMENT_TYPE = re.compile(r"csv|tab-separated|calendar|vcard|markdown|yaml|svg|ndjson")


class Preview:
    """Makes one result's reply, and keeps what the reply leaves out.

    Args:
        source: The id of the tool that was called.
        room: The most characters that are shown whole.
    """

    def __init__(self, store: ResultStore, source: str, result: Result, room: int) -> None:
        self._store = store
        self._source = source
        self._result = unshortened(result)
        self._mask = mask_of(result)
        self._room = room
        self._handle: str | None = None

    def reply(self, *, is_paged: bool = False, is_mcp: bool = False) -> Reply:
        result = self._result
        if result.data is None or result.request is not None:
            return Reply(result.text, not result.ok)
        body, notes = (None, []) if isinstance(result.data, bytes) else self._body(is_paged)
        for file in result.media[:MAX_FILES]:
            notes.append(self._file_note(file))
        if len(result.media) > MAX_FILES:
            notes.append(f"{len(result.media) - MAX_FILES:,} more files were left out.")
        resources = list(self._resources(body, notes)) if is_mcp else []
        spare = self._room - len(compact(body))
        own = [self._bounded(note, spare) for note in result.notes]
        if body is None and result.status is None:
            body = f"[{notes.pop(0)}]"
        text = replace(result, body=body, notes=(*own, *notes)).text
        return self._with_media(Reply(text, not result.ok, (), (*resources,), self._handle), is_mcp)

    def plain_reply(self, text: str, *, is_mcp: bool) -> Reply:
        """For a model that has no `read_result`, and so no use for a handle."""
        return self._with_media(Reply(text, not self._result.ok), is_mcp)

    def _with_media(self, reply: Reply, is_mcp: bool) -> Reply:
        text, media = reply.text, tuple(self._shown(is_mcp))
        for file in media:
            text = text.replace(describe_bytes(file.type, len(file.data)), f"[{file.type}]")
        return replace(reply, text=text, media=media)

    def _body(self, is_paged: bool) -> tuple[Any, list[str]]:
        result = self._result
        parsed = result.body if result.status else unquoted(result.body)
        # A copy of a file earns no second handle, which a model would take for the file's.
        value = without_copies(parsed, result.media[:MAX_FILES])
        body = collapsed(value)
        if body is parsed and isinstance(result.body, str) and len(result.body) <= self._room:
            body = value = result.body
        size = len(body) if isinstance(body, str) else len(compact(body))
        position = position_of(result)
        is_paged = is_paged or bool(position and position.more)
        is_download = "content-disposition" in result.headers or _is_document(result)
        was_cut = not result.ok and bool(CUT_MARKER.search(compact(body)))
        if size <= self._room and body is value and not (is_paged or is_download or was_cut):
            return body, []
        content = content_of(self._source, result)
        if was_cut:
            content = replace(content, value=self._mask.json(result.data))
        handle = self._keep(content, is_main=not result.media)
        if size <= self._room:
            return body, [f"The whole result, for read_result or $result: {handle}"]
        about = _how_to_read(body, content)
        if position and position.more:
            about = f"Read the items that were cut first, since the next page skips them. {about}"
        note = (
            f"Shortened from {size:,} characters; … marks each cut. The whole result, for "
            f"read_result or $result: {handle}. {about}"
        )
        return shorten(body, min(self._room, PREVIEW_CHARACTERS)), [note]

    def _file_note(self, file: Media) -> str:
        content = file_content(self._source, self._result, file)
        about = [content.name, content.type, f"{len(file.data):,} bytes"]
        handle = self._keep(content, is_main=True)
        note = f"File ({', '.join(filter(None, about))}), for $result: {handle}"
        if file.type.startswith("image/") and not file.is_image:
            is_large = len(file.data) > MAX_IMAGE_BYTES
            note += ". It is too large to show" if is_large else ". It is no PNG, JPEG, GIF or WebP"
        return note

    def _shown(self, is_mcp: bool) -> Iterator[Media]:
        """An MCP server chose its blocks for a model. Of other files, only images are of use."""
        room = MAX_MEDIA_BYTES
        for file in self._result.media[:MAX_FILES] if self._result.complete else ():
            fits = len(file.data) <= room and (is_mcp or file.is_image)
            if fits and self._mask.data(file.data) == file.data:
                room -= len(file.data)
                type, name, uri = map(self._mask.text, (file.type, file.name, file.uri))
                yield Media(type, file.data, name, uri)

    def _resources(self, body: Any, notes: list[str]) -> Iterator[dict[str, Any]]:
        """The links, each of which gets a handle, and the text resources that are shown whole."""
        if b'"resource' not in (raw := self._result.raw or b""):
            return
        # Pages that were joined have no blocks.
        if (whole := exact_json.loads(raw)) == self._result.data:
            return
        blocks = whole["content"]
        for block in [it for it in blocks if it["type"] == "resource_link"][:MAX_FILES]:
            handle = self._keep(Link(self._source, block["uri"], self._mask))
            shown = self._mask.json(block)
            notes.append(f"{shown['uri'][:_NAME_CHARACTERS]}, for read_result: {handle}")
            if len(compact(shown)) <= _NOTE_CHARACTERS:
                yield shown
        for block in blocks:
            text = block.get("resource", {}).get("text")
            if text and isinstance(body, str) and self._mask.text(text) in body:
                yield self._mask.json(block)

    def _bounded(self, note: str, spare: int) -> str:
        """What an MCP tool said beside its data is a note, and can be as long as a body."""
        if len(note) <= max(spare, _NOTE_CHARACTERS):
            return note
        is_complete = not CUT_MARKER.search(note)
        handle = self._keep(Content(source=self._source, value=note, is_complete=is_complete))
        return f"{shorten(note, _NOTE_CHARACTERS)}, for read_result: {handle}"

    def _keep(self, content: Content | Link, *, is_main: bool = False) -> str:
        try:
            handle = self._store.put(content)
        except LimitError as error:
            # The call has been made, and its result must still be told.
            return f"(not kept, because {error})"
        if is_main:
            self._handle = self._handle or handle
        return handle


def content_of(source: str, result: Result) -> Content:
    """The JSON or the text of a result."""
    result, mask = unshortened(result), mask_of(result)
    value, is_http = result.body, result.status is not None
    # After `fields` or masking, the bytes that came are no longer this value.
    file = result.raw if is_http and value == result.data else None
    only = next(iter(value.values())) if isinstance(value, dict) and len(value) == 1 else None
    return Content(
        source=source,
        value=value,
        file=file,
        type=result.headers.get("content-type", "").partition(";")[0].strip().lower(),
        name=file_name(result.headers.get("content-disposition", ""))[:_NAME_CHARACTERS],
        wraps_text=not is_http and isinstance(only, str),
        has_secret=MASK in compact(value) or (file is not None and mask.data(file) != file),
        is_complete=result.complete,
        caveats=_caveats(result),
        mask=mask,
    )


def file_content(source: str, result: Result, file: Media) -> Content:
    mask = mask_of(result)
    has_secret = mask.data(file.data) != file.data
    return Content(
        source=source,
        file=None if has_secret else file.data,
        type=mask.text(file.type)[:_NAME_CHARACTERS],
        name=mask.text(file.name)[:_NAME_CHARACTERS],
        is_binary=True,
        has_secret=has_secret,
        is_complete=result.complete,
        mask=mask,
    )


def _is_document(result: Result) -> bool:
    """Whether it is text in a file's format, such as CSV, which a model cannot retype exactly."""
    type = result.headers.get("content-type", "").lower()
    return result.ok and isinstance(result.data, str) and bool(_DOCUMENT_TYPE.search(type))


def _how_to_read(body: Any, content: Content) -> str:
    text = next(iter(body.values())) if content.wraps_text and isinstance(body, dict) else body
    if isinstance(text, str) and (rows := table(text, content.type)):
        return f"A query reads it as rows: {shape(rows)}"
    if not isinstance(body, str):
        return f"Shape: {shape(body)}"
    lines = body.count("\n") + (not body.endswith("\n"))
    return f"It has {lines:,} line{'s' * (lines > 1)}: use grep, offset or tail."


def _caveats(result: Result) -> tuple[str, ...]:
    position = position_of(result)
    caveats = [mask_of(result).text(position.note)] if position and position.note else []
    if position and position.stopped:
        caveats.append(mask_of(result).text(f"The list may be incomplete: {position.stopped}."))
    elif not result.complete:
        caveats.append("The body was cut off, so this covers only its start.")
    return tuple(caveats)
