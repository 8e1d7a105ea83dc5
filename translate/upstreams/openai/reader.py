"""A Responses upstream's stream. Text is passed on as it arrives; all else is read from the finished items."""

from collections.abc import Callable, Sequence
from typing import Any

import msgspec
from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from translate.core import failures, jsontext
from translate.core.events import (
    CallMade,
    Event,
    Finished,
    HostedItem,
    ReasoningBreak,
    ReasoningDelta,
    ReasoningEnd,
    TextDelta,
    TextEnd,
    TextStart,
    Usage,
)
from translate.core.failures import Failure
from translate.core.jsontext import Json
from translate.stages.classify import errors as upstream_errors
from translate.stages.classify import stops
from translate.upstreams.costs import is_stated, model_name, stated_dollars
from translate.upstreams.counts import count, whole_output
from translate.upstreams.openai.items import State
from translate.upstreams.openai.tools import Naming
from translate.upstreams.seal import Seal
from translate.wire.sse import DONE, is_padding


class _Part(Struct):
    text: str | None = None
    refusal: str | None = None
    annotations: list[Json] | None = None


class _Item(Struct):
    type: str
    id: str | None = None
    status: str | None = None
    role: str | None = None
    content: list[_Part] | None = None
    summary: list[_Part] | None = None
    encrypted_content: str | None = None
    call_id: str | None = None
    name: str | None = None
    namespace: str | None = None
    arguments: str | None = None
    input: str | None = None


class _Incomplete(Struct):
    reason: str | None = None


class _Response(Struct):
    status: str | None = None
    output: list[Json] | None = None
    usage: Any = None
    error: Any = None
    incomplete_details: _Incomplete | UnsetType | None = UNSET
    service_tier: str | None = None
    end_turn: bool | None = None
    model: Any = None


class _Event(Struct, gc=False):
    type: str | None = None
    delta: Any = None
    item: Json | None = None
    response: _Response | None = None
    error: Any = None


_event = msgspec.json.Decoder(_Event)


class ResponsesReader:
    """Turns a Responses stream into events.

    Ids pass to the caller unless items change their kind on the way, and with it the prefix that an id needs.
    """

    def __init__(
        self,
        seal: Seal,
        classify: Callable[[upstream_errors.UpstreamError], Failure],
        naming: Naming,
        *,
        output_limit: int | None,
    ) -> None:
        self.usage = Usage()
        self._seal = seal
        self._classify = classify
        self._naming = naming
        self._output_limit = output_limit
        self._text: list[str] | None = None
        self._raw_reasoning: list[str] = []
        self._showed_reasoning = False
        self._ended_reasoning_early = False
        self._items_done = 0
        self._cut_an_item = False
        self._failed = False

    def read(self, data: bytes) -> Sequence[Event]:
        if data == DONE:
            return self.end()
        if is_padding(data):
            return ()
        event = jsontext.decode(_event, data)
        delta = event.delta if isinstance(event.delta, str) else ""
        kind = event.type or ""
        match kind.removeprefix("response."):
            case "output_text.delta" | "refusal.delta" if delta:
                self._text = self._text or []
                self._text.append(delta)
                return (TextDelta(delta),)
            case "reasoning_summary_text.delta" if delta:
                self._showed_reasoning = True
                return (ReasoningDelta(delta),)
            case "reasoning_text.delta" | "reasoning.delta" if delta:
                self._showed_reasoning = True
                self._raw_reasoning.append(delta)
                return (ReasoningDelta(delta),)
            case "reasoning_summary_part.done":
                return (ReasoningBreak(),)
            case "output_item.added" if event.item and event.item.get("type") == "message":
                self._text = []
                return (*self._end_reasoning_early(), TextStart(self._passed_on(event.item)))
            case "output_item.done" if event.item:
                return self._item_done(event.item)
            case "completed" | "incomplete" | "failed" if event.response:
                return self._response_ended(kind, event.response)
            case name if name == "error" or event.error:
                raise self._classify(upstream_errors.from_document(jsontext.parse_object(data)))
        return ()

    def end(self) -> Sequence[Event]:
        raise failures.unavailable() if self._failed else failures.disconnected()

    def _response_ended(self, kind: str, response: _Response) -> Sequence[Event]:
        self.usage = _usage(response.usage, response.model, self.usage.searches)
        if response.error:
            raise self._classify(upstream_errors.from_document(response.error))
        reason = response.incomplete_details.reason if response.incomplete_details else None
        if reason or kind == "response.incomplete" or response.status == "incomplete":
            raise stops.of_incomplete_response(reason)
        if kind == "response.failed":  # Azure gives the reason in an `error` event after this one.
            self._failed = True
            return ()
        unannounced = [event for item in (response.output or [])[self._items_done :] for event in self._item_done(item)]
        if self._cut_an_item or self._was_cut_silently(response):
            raise failures.truncated()
        tier = "default" if response.service_tier in (None, "auto") else str(response.service_tier)
        return [*unannounced, self.usage, Finished(tier, response.end_turn)]

    def _was_cut_silently(self, response: _Response) -> bool:
        """Return whether the output limit cut an answer that is reported as whole.

        llama.cpp has no way to say `incomplete`, and reports a cut answer as completed.
        """
        limit = self._output_limit
        return response.incomplete_details is UNSET and limit is not None and self.usage.output_tokens >= limit

    def _item_done(self, raw: Json) -> list[Event]:
        self._items_done += 1
        if raw.get("type") == "web_search_call":
            self.usage = replace(self.usage, searches=self.usage.searches + _is_billed_search(raw))
            return [HostedItem(raw)]
        if raw.get("type") == "tool_search_call" and (search := self._naming.search):
            raw = raw | {
                "type": "function_call",
                "name": search.tool.name,
                "arguments": jsontext.dumps(raw.get("arguments")),
            }
        if raw.get("type") not in ("message", "reasoning", "function_call", "custom_tool_call"):
            return []
        item = msgspec.convert(raw, _Item)
        if item.status == "incomplete":  # The reason and the usage follow.
            self._cut_an_item = True
            return []
        if item.type == "message":
            return self._message_done(item, self._passed_on(raw))
        if item.type == "reasoning":
            return self._reasoning_done(item)
        is_custom = item.type == "custom_tool_call"
        namespace, name = self._naming.callers_key(item.namespace, item.name or "")
        text = (item.input if is_custom else item.arguments) or ""
        return [CallMade(item.call_id or "", name, text, namespace, is_custom, self._passed_on(raw))]

    def _message_done(self, item: _Item, fields: Json) -> list[Event]:
        parts = item.content or []
        whole, shown = "".join(part.text or part.refusal or "" for part in parts), "".join(self._text or ())
        events: list[Event] = [TextStart(fields)] if self._text is None else []
        if whole.startswith(shown) and (rest := whole[len(shown) :]):
            events.append(TextDelta(rest))
        self._text = None
        return [*events, TextEnd(fields, [note for part in parts for note in part.annotations or ()])]

    def _reasoning_done(self, item: _Item) -> list[Event]:
        events: list[Event] = []
        for part in () if self._showed_reasoning else item.summary or item.content or ():
            events += [ReasoningDelta(part.text), ReasoningBreak()] if part.text else []
        summary = [{"type": "summary_text", "text": part.text or ""} for part in item.summary or ()]
        text = "" if self._ended_reasoning_early else "".join(part.text or "" for part in item.content or ())
        self._raw_reasoning, self._showed_reasoning, self._ended_reasoning_early = [], False, False
        if item.encrypted_content:
            return [*events, ReasoningEnd(self._seal.wrap(State(item.id, item.encrypted_content, summary)))]
        return [*events, ReasoningEnd(self._seal.wrap(State(item.id, None, summary, text)) if text else None)]

    def _end_reasoning_early(self) -> list[Event]:
        """Seal the reasoning so far, because a message is starting.

        llama.cpp finishes all its items at the very end, which is too late to put the reasoning in its place.
        """
        if not self._raw_reasoning:
            return []
        state = State(text="".join(self._raw_reasoning))
        self._raw_reasoning, self._ended_reasoning_early = [], True
        return [ReasoningEnd(self._seal.wrap(state))]

    def _passed_on(self, raw: Json) -> Json:
        unknown = {key: value for key, value in raw.items() if key not in _Item.__struct_fields__}
        return unknown if self._naming.toolbox else unknown | {"id": raw.get("id")}


def _is_billed_search(call: Json) -> bool:
    """Opening a page is a call too, but only searching is billed."""
    action = call.get("action")
    return not isinstance(action, dict) or action.get("type") in ("search", None)


def _usage(counts: object, model: object, searches: int) -> Usage:
    prompt, output = count(counts, "input_tokens"), count(counts, "output_tokens")
    reasoning, total = count(counts, "output_tokens_details", "reasoning_tokens"), count(counts, "total_tokens")
    return Usage(
        input_tokens=prompt,
        cached_tokens=count(counts, "input_tokens_details", "cached_tokens"),
        cache_write_tokens=count(counts, "input_tokens_details", "cache_write_tokens"),
        output_tokens=whole_output(prompt=prompt, output=output, reasoning=reasoning, total=total),
        reasoning_tokens=reasoning,
        dollars=stated_dollars(counts),
        cache_reported=is_stated(counts, "input_tokens_details", "cached_tokens"),
        served_model=model_name(model),
        searches=searches,
    )
