"""The stages, in order.

    bytes ─ decode ─ route ─ validate, map tier ─ render, place breakpoints ─▶ transport
    SSE or JSON ◀─ write ─ check calls ─ classify ─ read events ◀─ split ◀──── transport

A CLI route takes the same `Turn` and feeds the same `Reply`; its own stages are in `translate.sessions`.
"""

from collections.abc import Callable, Mapping

from translate.callers.reply import Reply
from translate.callers.responses.bodies import response_in_progress
from translate.callers.responses.request import validate
from translate.callers.responses.writer import Writer
from translate.core import failures, jsontext
from translate.core.config import (
    AnthropicApi,
    ChatCompletions,
    ClaudeSubscription,
    CliProvider,
    CodexSubscription,
    HttpProvider,
    ResponsesApi,
)
from translate.core.events import Reader
from translate.core.turn import TURN_METADATA, Target, Thread, Turn, read_thread
from translate.upstreams.anthropic import listing as anthropic_listing
from translate.upstreams.anthropic import render as anthropic
from translate.upstreams.chat import listing as chat_listing
from translate.upstreams.chat import render as chat
from translate.upstreams.claude import launch as claude
from translate.upstreams.copilot import launch as copilot
from translate.upstreams.exchange import Access, Discovery, Exchange
from translate.upstreams.openai import listing as openai_listing
from translate.upstreams.openai import render as openai
from translate.wire import responses as wire
from translate.wire.sse import EventSplitter


def begin_reply(request: wire.Request, unique_id: str, clock: Callable[[], float]) -> Reply:
    return Reply(Writer(response_in_progress(request, f"resp_{unique_id}", int(clock()))), clock)


def thread_of(request: wire.Request, headers: Mapping[str, str]) -> Thread:
    return read_thread(headers, (request.client_metadata or {}).get(TURN_METADATA))


def prepare(request: wire.Request, target: Target, thread: Thread, body: bytes | bytearray) -> Turn:
    forwards = isinstance(target.provider, ResponsesApi | CodexSubscription)
    return Turn(validate(request, target), target, thread, body if forwards else b"")


def render(turn: Turn, provider: HttpProvider, access: Access) -> Exchange:
    match provider:
        case AnthropicApi():
            return anthropic.render(turn, provider, access)
        case ChatCompletions():
            return chat.render(turn, provider, access)
        case ResponsesApi() | CodexSubscription():
            return openai.render(turn, provider, access)


def describe_session(turn: Turn, provider: CliProvider) -> jsontext.Json:
    """Return what a new session would be given."""
    if isinstance(provider, ClaudeSubscription):
        return claude.describe(turn, provider)
    return copilot.describe(turn, provider)


def discover(
    provider: HttpProvider, access: Access, codex_version: str | None, codex_catalog: bytes = b""
) -> Discovery:
    match provider:
        case AnthropicApi():
            return anthropic_listing.discover(provider, access)
        case ChatCompletions():
            return chat_listing.discover(provider, access)
        case ResponsesApi():
            return openai_listing.discover(provider, access, codex_catalog)
        case CodexSubscription():
            return openai_listing.discover_plan(provider, access, codex_version)


class Answer:
    """An HTTP upstream's stream, on its way into the reply. Both methods raise the Failure that it amounts to."""

    def __init__(self, turn: Turn, exchange: Exchange, reply: Reply) -> None:
        self._splitter = EventSplitter()
        self._reader: Reader = exchange.reader
        self._reply = reply
        reply.expect(turn.conversation, exchange.toolbox, worded_format=exchange.worded_format)

    def feed(self, chunk: bytes) -> None:
        read, reply = self._reader.read, self._reply
        try:
            for data in self._splitter.feed(chunk):
                if reply.ended:
                    break
                reply.accept(read(data))
        except jsontext.UNREADABLE:
            raise failures.garbled() from None

    def end(self) -> None:
        if not self._reply.ended:
            self._reply.accept(self._reader.end())

    def keep_usage(self) -> None:
        """What was spent counts also when the answer fails or is cancelled."""
        self._reply.usage = self._reader.usage
