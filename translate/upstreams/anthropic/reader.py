"""The Anthropic API's answer."""

from collections.abc import Sequence

from translate.core import failures
from translate.core.events import Event, Finished, Usage
from translate.upstreams.anthropic.blocks_hash import BlocksHash
from translate.upstreams.anthropic.stream import MessageReader, decode_event
from translate.upstreams.anthropic.thinking import Bound, RequestHash
from translate.upstreams.seal import Seal
from translate.wire import anthropic as wire
from translate.wire.sse import is_padding


class ApiReader:
    """Turns the Anthropic API's stream into events, and seals its thinking."""

    def __init__(self, seal: Seal, request_hash: RequestHash) -> None:
        blocks_hash = BlocksHash()
        sealed: list[str] = []

        # This must not refer to `self`: a cycle would keep the prompt's images until a garbage collection.
        def seal_thinking(block: wire.Thinking | wire.RedactedThinking, earlier: list[wire.Block]) -> str:
            sealed.append(seal.wrap(Bound(block, request_hash.current(), blocks_hash.of(earlier))))
            return sealed[-1]

        self._message = MessageReader(seal_thinking)
        self._sealed = sealed
        self._waiting: list[Event] = []

    @property
    def usage(self) -> Usage:
        return self._message.usage

    def read(self, data: bytes) -> Sequence[Event]:
        if is_padding(data):
            return ()
        event = decode_event(data)
        if event.type != "message_stop":
            return self._unless_waiting(self._message.read(event))
        if failure := self._message.stop_failure():
            raise failure
        finished = Finished(stop_sequence=self._message.stop_sequence)
        return [*self._waiting, *self._message.last_calls(), self.usage, finished]

    def end(self) -> Sequence[Event]:
        raise failures.disconnected()

    def _unless_waiting(self, events: Sequence[Event]) -> Sequence[Event]:
        """Delay events until the message ends, once it has both sealed thinking and a call.

        Text after a call would release that call, and the API refuses one that returns with only part of its
        thinking.
        """
        if self._sealed and self._message.has_calls:
            self._waiting += events
            return ()
        return events
