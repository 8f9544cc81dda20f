"""A request with the terms on which it is sent, and its reply."""

from dataclasses import dataclass

import httpx2

from toolvane.execution.config import ServerConfig
from toolvane.masking import Mask
from toolvane.schema import Request


@dataclass(frozen=True)
class SendContext:
    """A request, and the terms on which it is sent."""

    request: Request
    trusted: bool
    """Whether the user named its origin, which may then be a private address."""
    repeatable: bool
    """Whether it is harmless to send twice. If not, it is repeated only where nothing was done."""
    limits: ServerConfig
    mask: Mask
    server: str = ""
    """The id of the server whose connections it uses."""
    follow_redirects: bool = True
    caution: str = ""
    """Ends the error of a request that may have arrived."""
    redirects: int = 0
    """How many led to it."""
    cross_origin: bool = False
    """Whether one of them left the first origin, and the credentials with it."""


@dataclass(frozen=True)
class Reply:
    context: SendContext
    """The very request that it answers."""
    status: int
    headers: httpx2.Headers
    content: bytes
    cut: str = ""
    """Why the body is incomplete, if it is."""
    broken: bool = False
    """Whether the reason is a connection that broke."""
    page: "Reply | str | None" = None
    """Where a change was answered by a 303: the page that it led to, or why none came."""
