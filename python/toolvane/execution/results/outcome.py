"""What a back end hands back: neither masked nor sized yet."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from toolvane.execution.results.media import Media, binary_body
from toolvane.execution.results.position import Position
from toolvane.schema import Request

CAUTION = ". It may have been carried out: check before repeating it."
"""Ends the error of a change that may have arrived, but got no answer."""


@dataclass(frozen=True, kw_only=True)
class Outcome:
    ok: bool
    value: Any = None
    """JSON, text or bytes."""
    raw: bytes | None = None
    complete: bool = True
    """False if a limit or a timeout cut the body off."""
    media_type: str = ""
    status: int | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    declared_headers: tuple[str, ...] = ()
    """The names of those that the spec declares."""
    position: Position | None = None
    """Where it stands in a paged list, if it may be one."""
    request: Request | None = None
    """What a dry run would have sent."""
    attached: tuple[Media, ...] = ()
    """The files that came beside the value."""

    @property
    def media(self) -> tuple[Media, ...]:
        if not isinstance(self.value, bytes):
            return self.attached
        disposition = self.headers.get("content-disposition", "")
        return (binary_body(self.value, self.media_type, disposition),)
