"""Work ends when its client leaves."""

import asyncio

import pytest
from starlette.exceptions import HTTPException

from toolvane.server.http.disconnects import while_connected


@pytest.mark.parametrize("is_read", [True, False])
def test_work_is_cancelled_once_its_client_has_left(is_read):
    messages = [{"type": "http.disconnect"}, {"type": "http.request", "body": b""}]

    async def receive():
        return messages.pop()

    with pytest.raises(HTTPException, match="499"):
        asyncio.run(while_connected(receive, asyncio.sleep(30), is_read=is_read))
