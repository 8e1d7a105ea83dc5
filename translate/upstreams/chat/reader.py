"""A Chat Completions stream.

Usage comes after the chunk with the finish reason, so the answer ends at `[DONE]` or at the end of the
stream. Some servers give no finish reason. Their answer is whole only if both usage and `[DONE]` came.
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
from translate.upstreams.chat.content import ContentSplitter, Part, Piece, Thought
from translate.upstreams.chat.details import joined_details
from translate.upstreams.chat.state import ReasoningField, State
from translate.upstreams.chat.usage import read_usage
from translate.upstreams.seal import Seal
from translate.wire.sse import DONE, is_padding

_LONGEST_CALL_ID = 64


class _Google(Struct, gc=False):
    thought: bool | None = None


class _ExtraContent(Struct, gc=False):
    google: _Google | None = None


class _Delta(Struct, gc=False):
    content: str | Part | list[Part | str | None] | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    reasoning_details: list[Json] | None = None
    tool_calls: list[Fragment | None] | None = None
    extra_content: _ExtraContent | None = None

    @property
    def is_flagged_as_thought(self) -> bool:
        return bool(self.extra_content and self.extra_content.google and self.extra_content.google.thought)


class _Choice(Struct, gc=False):
    delta: _Delta | None = None
    finish_reason: str | None = None
    usage: Any = None
    error: Any = None


class _Groq(Struct, gc=False):
    usage: Any = None
    error: Any = None


class _Chunk(Struct, gc=False):
    choices: list[_Choice | None] | None = None
    usage: Any = None
    error: Any = None
    x_groq: _Groq | None = None
    model: Any = None


_NO_CHOICE, _NO_GROQ = _Choice(), _Groq()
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
        self._content = ContentSplitter()
        self._finish_reason: str | None = None
        self._has_usage = False
        self._has_text = False
        self._reasoning_field: ReasoningField | None = None
        self._reasoning: list[str] = []
        self._part_signature: str | None = None
        self._details: list[Json] = []
        self._leading_space: list[str] | None = []  # None while text is flowing.

    def read(self, data: bytes) -> Sequence[Event]:
        if data == DONE:
            return self._finish(saw_done=True)
        if is_padding(data):
            return ()
        chunk = jsontext.decode(_chunk, data)
        choice, groq = (chunk.choices[0] if chunk.choices else None) or _NO_CHOICE, chunk.x_groq or _NO_GROQ
        if isinstance(counts := chunk.usage or groq.usage or choice.usage, dict):
            self._count(counts, chunk.model, stands_alone=not chunk.choices)
        if error := chunk.error or choice.error or groq.error:
            raise upstream_errors.classify(upstream_errors.from_document(error))
        self._finish_reason = choice.finish_reason or self._finish_reason
        return self._read_delta(choice.delta) if choice.delta else ()

    def end(self) -> Sequence[Event]:
        return self._finish(saw_done=False)

    def _count(self, counts: Json, model: object, *, stands_alone: bool) -> None:
        """Record the usage. Counts of zero beside a delta are padding, and never replace real ones."""
        usage = read_usage(counts, model)
        if usage.input_tokens or usage.output_tokens:
            self.usage, self._has_usage = usage, True
        elif stands_alone and "prompt_tokens" in counts:
            self._has_usage = True

    def _finish(self, *, saw_done: bool) -> list[Event]:
        """Return the last events, or raise if the answer is not whole.

        The calls received count for more than the finish reason, because several servers say `stop` after calls.
        """
        made, reason = self._assembler.calls, self._finish_reason
        if reason is None and saw_done and self._has_usage and not any(call.may_be_cut() for call in made):
            reason = "stop"
        if failure := stops.of_chat(reason):
            raise failure
        held = self._read_pieces(self._content.end())
        if not (made or self._has_text):
            raise stops.empty_answer()
        if reason == "tool_calls" and not made:
            raise failures.bad_call("stopped for a tool call without making one")
        calls, signatures = self._calls()
        return [*held, *self._end_reasoning(joined_details(self._details), signatures), *calls, self.usage, Finished()]

    def _read_delta(self, delta: _Delta) -> list[Event]:
        events: list[Event] = []
        if delta.reasoning_content or delta.reasoning or delta.reasoning_details:
            events += self._read_reasoning(delta)
        if content := delta.content or delta.refusal:
            # Nearly every delta is more of the answer's text, which needs no splitting.
            if self._content.is_answering and isinstance(content, str) and not delta.extra_content:
                events += self._add_text(content)
            else:
                events += self._read_pieces(self._content.feed(content, is_flagged=delta.is_flagged_as_thought))
        if delta.tool_calls:
            for fragment in filter(None, delta.tool_calls):
                self._assembler.add(fragment)
        return events

    def _read_pieces(self, pieces: list[Piece]) -> list[Event]:
        events: list[Event] = []
        for piece in pieces:
            if isinstance(piece, Thought):
                self._reasoning_field = self._reasoning_field or piece.field
                self._part_signature = piece.signature or self._part_signature
                events += self._add_reasoning(piece.text)
            else:
                events += self._add_text(piece)
        return events

    def _read_reasoning(self, delta: _Delta) -> list[Event]:
        """Return a delta's reasoning. Two fields may carry the same text, which is shown once."""
        details = delta.reasoning_details or []
        self._details += details
        if text := delta.reasoning_content or delta.reasoning:
            self._reasoning_field = "reasoning_content" if delta.reasoning_content else "reasoning"
        else:
            text = "".join(str(detail.get("text") or detail.get("summary") or "") for detail in details)
        return self._add_reasoning(text)

    def _add_reasoning(self, text: str) -> list[Event]:
        if not text:
            return []
        self._reasoning.append(text)
        self._leading_space = self._leading_space or []
        return [ReasoningDelta(text)]

    def _add_text(self, text: str) -> list[Event]:
        """Pass on text, which starts once there is more than white space.

        Reasoning parsers leave blank lines before a call, which alone would show as an empty message.
        """
        if self._leading_space is None:
            return [TextDelta(text)]
        self._leading_space.append(text)
        if text.isspace():
            return []
        text, self._leading_space, self._has_text = "".join(self._leading_space), None, True
        return [*self._end_reasoning([], {}), TextDelta(text)]

    def _end_reasoning(self, details: list[Json], signatures: dict[str, str]) -> list[Event]:
        """Seal the reasoning so far.

        Details and signatures can come after the text has begun, and then get an item of their own.
        """
        text, self._reasoning = "".join(self._reasoning), []
        part_signature, self._part_signature = self._part_signature, None
        if not (text or details or signatures or part_signature):
            return []
        field = self._reasoning_field if text or part_signature else None
        made_for = self._made_for() if details else None
        state = State(field, text if field else "", details, signatures, part_signature, made_for=made_for)
        return [ReasoningEnd(self._seal.wrap(state))]

    def _calls(self) -> tuple[list[CallMade], dict[str, str]]:
        """Return the calls, and their signatures by call id."""
        calls: list[CallMade] = []
        signatures: dict[str, str] = {}
        earlier = self._earlier_ids() if self._assembler.calls else set()
        history = jsontext.digest(sorted(earlier))
        for position, call in enumerate(self._assembler.calls):
            call_id = call.id
            if not call_id or call_id in earlier or len(call_id) > _LONGEST_CALL_ID:
                call_id = f"call_{jsontext.digest((history, call.id or position, call.name), 24)}"
            calls.append(CallMade(call_id, call.name, call.arguments))
            if call.signature:
                signatures.setdefault(call_id, call.signature)
        return calls, signatures
