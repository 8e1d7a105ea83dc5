"""A Chat Completions stream.

Usage comes after the chunk with the finish reason, so the answer ends at `[DONE]` or at the end of the
stream. Without a finish reason it was cut, whichever way it ends.
"""

from collections.abc import Callable, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from translate.core import failures, jsontext
from translate.core.events import CallMade, Event, Finished, ReasoningDelta, ReasoningEnd, TextDelta, Usage
from translate.core.jsontext import Json
from translate.stages.classify import errors as upstream_errors
from translate.stages.classify import stops
from translate.upstreams.chat.calls import CallAssembler, Fragment
from translate.upstreams.chat.state import ReasoningField, State, joined_details
from translate.upstreams.seal import Seal


class _Delta(Struct, gc=False):
    content: str | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    reasoning_details: list[Json] | None = None
    tool_calls: list[Fragment] | None = None


class _Choice(Struct, gc=False):
    delta: _Delta | None = None
    finish_reason: str | None = None
    error: Any = None


class _Details(Struct):
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    reasoning_tokens: int | None = None


class _Counts(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_cache_hit_tokens: int | None = None
    prompt_tokens_details: _Details | None = None
    completion_tokens_details: _Details | None = None
    cost: float | Json | None = None


class _Chunk(Struct, gc=False):
    choices: list[_Choice] | None = None
    usage: _Counts | None = None
    error: Any = None


_chunk = msgspec.json.Decoder(_Chunk)


class ChatReader:
    """Turns a Chat Completions stream into events.

    `earlier_ids` returns the call ids in the history, which some servers hand out again.
    """

    def __init__(self, seal: Seal, earlier_ids: Callable[[], set[str]], made_for: Callable[[], str | None]) -> None:
        self.usage = Usage()
        self._seal = seal
        self._made_for = made_for
        self._earlier_ids = earlier_ids
        self._assembler = CallAssembler()
        self._finish_reason: str | None = None
        self._reasoning_field: ReasoningField | None = None
        self._reasoning: list[str] = []
        self._details: list[Json] = []
        self._leading_space: str | None = ""

    def read(self, data: bytes) -> Sequence[Event]:
        if data == b"[DONE]":
            return self.end()
        chunk = jsontext.decode(_chunk, data)
        if chunk.usage:
            self.usage = _usage(chunk.usage)
        choice = chunk.choices[0] if chunk.choices else None
        if error := chunk.error or (choice and choice.error):
            raise upstream_errors.classify(upstream_errors.from_document(error))
        if choice is None:
            return ()
        self._finish_reason = choice.finish_reason or self._finish_reason
        return self._read_delta(choice.delta) if choice.delta else ()

    def end(self) -> Sequence[Event]:
        """Return the last events, or raise if the answer is not whole.

        The calls received count for more than the finish reason, because several servers say `stop` after calls.
        """
        if failure := stops.of_chat(self._finish_reason):
            raise failure
        if self._finish_reason == "tool_calls" and not self._assembler.calls:
            raise failures.bad_call("stopped for a tool call without making one")
        calls, signatures = self._calls()
        return [*self._end_reasoning(joined_details(self._details), signatures), *calls, self.usage, Finished()]

    def _read_delta(self, delta: _Delta) -> list[Event]:
        events: list[Event] = []
        if delta.reasoning_content or delta.reasoning or delta.reasoning_details:
            events += self._read_reasoning(delta)
        if text := delta.content or delta.refusal:
            events += (TextDelta(text),) if self._leading_space is None else self._begin_text(text)
        for fragment in delta.tool_calls or ():
            self._assembler.add(fragment)
        return events

    def _read_reasoning(self, delta: _Delta) -> list[Event]:
        """Return a delta's reasoning. Two fields may carry the same text, which is shown once."""
        details = delta.reasoning_details or []
        self._details += details
        if text := delta.reasoning_content or delta.reasoning:
            self._reasoning_field = "reasoning_content" if delta.reasoning_content else "reasoning"
        else:
            text = "".join(str(detail.get("text") or detail.get("summary") or "") for detail in details)
        if not text:
            return []
        self._reasoning.append(text)
        self._leading_space = self._leading_space or ""
        return [ReasoningDelta(text)]

    def _begin_text(self, text: str) -> list[Event]:
        """Start the text once there is more than white space.

        Reasoning parsers leave blank lines before a call, which alone would show as an empty message.
        """
        text = f"{self._leading_space}{text}"
        if text.isspace():
            self._leading_space = text
            return []
        self._leading_space = None
        return [*self._end_reasoning([], {}), TextDelta(text)]

    def _end_reasoning(self, details: list[Json], signatures: dict[str, str]) -> list[Event]:
        """Seal the reasoning so far.

        Details and signatures can come after the text has begun, and then get an item of their own.
        """
        text, self._reasoning = "".join(self._reasoning), []
        if not (text or details or signatures):
            return []
        field = self._reasoning_field if text else None
        state = State(field, text if field else "", details, signatures, made_for=self._made_for() if details else None)
        return [ReasoningEnd(self._seal.wrap(state))]

    def _calls(self) -> tuple[list[CallMade], dict[str, str]]:
        calls, signatures = [], {}
        earlier = self._earlier_ids() if self._assembler.calls else set()
        for position, call in enumerate(self._assembler.calls):
            call_id = call.id
            if not call_id or call_id in earlier or len(call_id) > 64:
                call_id = f"call_{jsontext.digest((sorted(earlier), call.id or position, call.name), 24)}"
            calls.append(CallMade(call_id, call.name, call.arguments))
            if call.signature:
                signatures[call_id] = call.signature
        return calls, signatures


def _usage(counts: _Counts) -> Usage:
    prompt, completion = counts.prompt_tokens_details or _Details(), counts.completion_tokens_details or _Details()
    return Usage(
        input_tokens=counts.prompt_tokens or 0,
        cached_tokens=prompt.cached_tokens or counts.prompt_cache_hit_tokens or 0,
        cache_write_tokens=prompt.cache_write_tokens or 0,
        output_tokens=counts.completion_tokens or 0,
        reasoning_tokens=completion.reasoning_tokens or 0,
        credits=counts.cost if isinstance(counts.cost, float) else None,
    )
