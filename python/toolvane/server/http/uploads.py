"""A bound on the memory of request bodies that are still arriving."""

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_ARRIVING_BYTES = 256 << 20


class Uploads:
    """ASGI middleware. Until its body is whole, a request counts towards no other capacity."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._arriving = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        held = 0

        async def counted() -> Message:
            nonlocal held
            message = await receive()
            more = len(message["body"]) if message.get("more_body") else -held
            held += more
            self._arriving += more
            if more > 0 and self._arriving > MAX_ARRIVING_BYTES:
                busy = f"the server is receiving {MAX_ARRIVING_BYTES >> 20} MiB: try again shortly"
                raise HTTPException(503, busy, {"retry-after": "1"})
            return message

        try:
            await self._app(scope, counted, send)
        finally:
            self._arriving -= held
