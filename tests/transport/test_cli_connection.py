"""Reading a CLI's output."""

import asyncio
from types import SimpleNamespace

from translate.upstreams.claude import lines
from transport.host.home import Home
from transport.upstreams.sessions.connection import CliConnection

HEARTBEAT = b'{"type":"tool_progress","heartbeat":true}\n'


def test_a_clis_own_heartbeats_do_not_pass_for_word_from_a_silent_upstream(tmp_path):
    connection = CliConnection("a CLI", lines.Lines(), Home(tmp_path, tmp_path))
    chunks, flushes = [HEARTBEAT] * 3 + [b'{"type":"result"}\n'], []

    async def read():
        return chunks.pop(0)

    async def flush():
        flushes.append(len(chunks))

    connection.process.read = read
    sink = SimpleNamespace(translation=SimpleNamespace(ended=False), flush=flush)

    asyncio.run(connection.stream(lambda line: setattr(sink.translation, "ended", True), sink))

    assert (flushes, chunks) == ([4], [])
