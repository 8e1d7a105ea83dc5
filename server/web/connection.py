"""One HTTP request, at the ASGI level.

blacksheep notices no disconnect and has no limit on a body, so an endpoint that streams uses ASGI directly.
"""

from collections.abc import Awaitable, Callable, Mapping, MutableMapping
from typing import Any

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]


class Gone(Exception):
    """The caller hung up before its request was whole."""


class Connection:
    """Reads one request's body, writes its response and notices when the caller hangs up."""

    def __init__(self, scope: Message, receive: Receive, send: Send) -> None:
        self.headers: dict[str, str] = {name.decode(): value.decode("latin-1") for name, value in scope["headers"]}
        self.has_head = False
        self._receive = receive
        self._send = send

    async def read_body(self, take: Callable[[bytes], None]) -> None:
        """Hand over the request's body, piece by piece."""
        has_more = True
        while has_more:
            message = await self._receive()
            if message["type"] == "http.disconnect":
                raise Gone
            take(message.get("body", b""))
            has_more = message.get("more_body", False)

    async def wait_until_gone(self) -> None:
        while (await self._receive())["type"] != "http.disconnect":
            pass

    async def send_head(self, status: int, headers: Mapping[str, str]) -> None:
        self.has_head = True
        pairs = [(name.encode(), value.encode()) for name, value in headers.items()]
        await self._send({"type": "http.response.start", "status": status, "headers": pairs})

    def send_body(self, data: bytes, *, is_last: bool) -> Awaitable[None]:
        return self._send({"type": "http.response.body", "body": data, "more_body": not is_last})

    async def send_unless_answered(self, message: Message) -> None:
        """Send a message from blacksheep, unless the endpoint has already answered through this connection."""
        if not self.has_head:
            await self._send(message)
