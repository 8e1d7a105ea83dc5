"""One HTTP request, at the ASGI level.

blacksheep notices no disconnect and has no limit on a body, so the route that streams works with these.
"""

from collections.abc import Awaitable, Callable, Mapping, MutableMapping
from typing import Any

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]


class Gone(Exception):
    """The caller hung up before its request was whole."""


class Caller:
    def __init__(self, scope: Message, receive: Receive, send: Send) -> None:
        self.headers: dict[str, str] = {name.decode(): value.decode("latin-1") for name, value in scope["headers"]}
        self.has_head = False
        self._receive = receive
        self._send = send

    async def read(self) -> tuple[bytes, bool]:
        """Return the next piece of the body, and whether more follows."""
        message = await self._receive()
        if message["type"] == "http.disconnect":
            raise Gone
        return message.get("body", b""), message.get("more_body", False)

    async def wait_until_gone(self) -> None:
        while (await self._receive())["type"] != "http.disconnect":
            pass

    async def send_head(self, status: int, headers: Mapping[str, str]) -> None:
        self.has_head = True
        pairs = [(name.encode(), value.encode()) for name, value in headers.items()]
        await self._send({"type": "http.response.start", "status": status, "headers": pairs})

    def send_body(self, data: bytes, *, is_last: bool) -> Awaitable[None]:
        return self._send({"type": "http.response.body", "body": data, "more_body": not is_last})

    async def respond(self, status: int, headers: Mapping[str, str], body: bytes) -> None:
        await self.send_head(status, {**headers, "content-length": str(len(body))})
        await self.send_body(body, is_last=True)

    async def send_unless_answered(self, message: Message) -> None:
        """blacksheep's way out. It has nothing to add once a route has answered by itself."""
        if not self.has_head:
            await self._send(message)
