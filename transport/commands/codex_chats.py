"""Asks Codex's app server about its saved chats."""

import contextlib
import itertools
import signal
import subprocess
import threading
from collections.abc import Iterator, Mapping, Sequence

import msgspec

from translate.commands.codex_chats import Chat
from translate.core import jsontext
from translate.core.jsontext import Json
from transport.host.processes import signal_group

_PATIENCE_SECONDS = 20


class NoAnswerError(Exception):
    """Codex refused the question, or ended without answering it."""


class SavedChats:
    """A connection to `codex app-server`, which speaks JSON-RPC a line at a time."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        self._requests, self._replies, self._ids = process.stdin, process.stdout, itertools.count()
        self._call("initialize", {"clientInfo": {"name": "responses-gateway", "version": "1"}})

    def listed(self, parameters: Json) -> list[Chat]:
        return msgspec.convert(self._call("thread/list", parameters).get("data"), list[Chat])

    def by_id(self, chat_id: str) -> Chat:
        return msgspec.convert(self._call("thread/read", {"threadId": chat_id}).get("thread"), Chat)

    def _call(self, method: str, parameters: Json) -> Json:
        number = next(self._ids)
        self._requests.write(jsontext.encode({"id": number, "method": method, "params": parameters}) + b"\n")
        self._requests.flush()
        messages = (jsontext.parse_object(line) or {} for line in self._replies)
        reply = next((one for one in messages if one.get("id") == number and "method" not in one), {})
        if not isinstance(result := reply.get("result"), dict):
            raise NoAnswerError
        return result


@contextlib.contextmanager
def saved_chats(command: Sequence[str], environ: Mapping[str, str]) -> Iterator[SavedChats]:
    """Run the app server for the length of the block. Whatever goes wrong with it is a NoAnswerError."""
    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
    process = subprocess.Popen(
        [*command, "app-server"], env=environ, stdin=pipe, stdout=pipe, stderr=nowhere, start_new_session=True
    )

    def end() -> None:  # Left to end by itself, it may spend seconds on its analytics.
        signal_group(process.pid, signal.SIGKILL)

    deadline = threading.Timer(_PATIENCE_SECONDS, end)
    deadline.start()
    try:
        with process:
            try:
                yield SavedChats(process)
            finally:
                end()
    except (BrokenPipeError, msgspec.ValidationError) as error:
        raise NoAnswerError from error
    finally:
        deadline.cancel()
