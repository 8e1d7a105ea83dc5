"""Connections to upstreams: how they are kept for the next request, and how a dead one is noticed.

A change of Wi-Fi or VPN ends a connection without a word. Only TCP can tell that from a model that thinks, because
a live peer's system acknowledges packets however silent its program is.
"""

import asyncio
import platform
import select
import socket
import ssl
import struct
import time
import weakref
from typing import Any

import aiohttp
from aiohttp.connector import Connection

DEAD_SECONDS = 60  # A connection ends when its peer has acknowledged nothing for this long.
KEEP_TLS_SECONDS = 300
KEEP_PLAIN_SECONDS = 4  # Without TLS a new connection is cheap, and local servers drop idle ones after 5 s.

_SLEPT_SECONDS = 5
_PROBES = 4
_IS_LINUX = platform.system() == "Linux"
# Python lacks names for some of these options, so they are the numbers in each system's netinet/tcp.h.
_KEEP_IDLE, _KEEP_INTERVAL, _KEEP_COUNT = (4, 5, 6) if _IS_LINUX else (0x10, 0x101, 0x102)
_LINUX_TCP_INFO = 11
_MACOS_RETRANSMISSION_LIMIT = 0x80  # TCP_RXT_CONNDROPTIME
# From Linux's tcp_info: retransmissions and probes in a row without an answer, and ms since the last data and ACK.
_TCP_INFO = struct.Struct("=2xBB48xII")


class Connector(aiohttp.TCPConnector):
    """A pool without a size limit, which hands out no connection that is known to have ended."""

    def __init__(self, context: ssl.SSLContext, *, keep_seconds: float) -> None:
        super().__init__(ssl=context, limit=0, keepalive_timeout=keep_seconds, socket_factory=_probing_socket)
        self._clock_gaps: weakref.WeakKeyDictionary[object, float] = weakref.WeakKeyDictionary()  # At the last use.

    async def connect(self, *arguments: Any, **options: Any) -> Connection:
        while True:
            connection = await super().connect(*arguments, **options)
            if (transport := connection.transport) is None:
                return connection  # The peer hung up at once, which the request will report.
            earlier_gap = self._clock_gaps.get(connection.protocol)
            # The monotonic clock stands still in a sleep, so the gap between the two clocks shows one.
            self._clock_gaps[connection.protocol] = gap = time.time() - time.monotonic()
            if earlier_gap is None:
                if _IS_LINUX:
                    _end_when_unanswered(transport)
                return connection
            if gap - earlier_gap < _SLEPT_SECONDS and not _is_readable(transport):
                return connection
            transport.abort()
            connection.close()


def _is_readable(transport: asyncio.Transport) -> bool:
    """Return whether something has come that the event loop has not seen. On an idle connection that is its end."""
    poll = select.poll()
    poll.register(transport.get_extra_info("socket").fileno(), select.POLLIN)
    return bool(poll.poll(0))


def _probing_socket(address: aiohttp.AddrInfoType) -> socket.socket:
    """Return a socket that probes a silent peer, and ends after DEAD_SECONDS without an answer."""
    new = socket.socket(*address[:3])
    interval = DEAD_SECONDS // (_PROBES + 2)
    new.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for option, value in ((_KEEP_IDLE, 2 * interval), (_KEEP_INTERVAL, interval), (_KEEP_COUNT, _PROBES)):
        new.setsockopt(socket.IPPROTO_TCP, option, value)
    if not _IS_LINUX:  # No probes go out while sent data waits for its acknowledgement.
        new.setsockopt(socket.IPPROTO_TCP, _MACOS_RETRANSMISSION_LIMIT, DEAD_SECONDS)
    return new


def _end_when_unanswered(transport: asyncio.Transport) -> None:
    """Watch a connection on Linux, and end it when what it sends has gone unanswered for DEAD_SECONDS.

    TCP_USER_TIMEOUT would do that, but it also cuts a live peer that is too busy to read a large request.
    """
    if transport.is_closing() or (watched := transport.get_extra_info("socket")) is None:
        return
    resent, probes, *quiet_ms = _TCP_INFO.unpack(
        watched.getsockopt(socket.IPPROTO_TCP, _LINUX_TCP_INFO, _TCP_INFO.size)
    )
    if max(resent, probes) >= 2 and min(quiet_ms) >= DEAD_SECONDS * 1000:
        transport.abort()
    else:
        asyncio.get_running_loop().call_later(DEAD_SECONDS / 12, _end_when_unanswered, transport)
