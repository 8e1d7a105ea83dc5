"""History for a Responses upstream: each item as it came, less what that upstream would refuse."""

import re
from collections.abc import Mapping

import msgspec
from msgspec import Raw, Struct

from translate.core import jsontext
from translate.core.conversation import (
    MADE_UP,
    Call,
    Declaration,
    Document,
    Image,
    Item,
    Message,
    Part,
    Reasoning,
    Result,
    Role,
    WebSearch,
    attachments_of,
    is_from_model,
    text_of,
)
from translate.core.jsontext import Json
from translate.upstreams import history
from translate.upstreams.openai.tools import Naming
from translate.upstreams.seal import Seal
from translate.wire import responses as wire
from translate.wire.responses_tools import flatten

RawItem = dict[str, Raw]

_ID_PREFIXES = {
    "message": "msg",
    "tool_search_call": "tsc",
    "function_call": "fc",
    "custom_tool_call": "ctc",
    "web_search_call": "ws",
}
_BOOKKEEPING = ("id", "status", "internal_chat_message_metadata_passthrough", "encrypted_function_args")
_NOT_FORWARDED = {*wire.Item.__struct_fields__, *_BOOKKEEPING}


class State(Struct, frozen=True, omit_defaults=True):
    """The state inside a reasoning item's seal.

    OpenAI gives a blob, which is valid only under the id that it came with. An open model gives its `text`.
    """

    id: str | None = None
    encrypted_content: str | None = None
    summary: list[Json] = []
    text: str = ""

    def as_item(self) -> Json:
        item: Json = {"type": "reasoning", **({"id": self.id} if self.id else {}), "summary": self.summary}
        if self.encrypted_content:
            return item | {"encrypted_content": self.encrypted_content}
        return item | {"content": [{"type": "reasoning_text", "text": self.text}]}


_state = msgspec.json.Decoder(State)
_tools = msgspec.json.Decoder(list[Json] | None)


class InputRenderer:
    """Turns a conversation's items into the `input` of a Responses request.

    `roles` maps each role that the upstream would refuse to the one that stands in for it.
    """

    def __init__(self, raw_items: list[RawItem], naming: Naming, seal: Seal, roles: Mapping[Role, Role]) -> None:
        self._raw_items = raw_items
        self._naming = naming
        self._seal = seal
        self._roles = roles
        self._rendered: list[Json] = []
        self._call_types: dict[str, str] = {}
        self._reasoning: list[Json] = []  # Sent only once the item that it led to follows.
        self._keeps_ids = False

    def render(self, items: list[Item], model: str) -> list[Json]:
        for item in history.in_strict_order(items, history.id_rule(model)):
            if not is_from_model(item):
                self._reasoning, self._keeps_ids = [], False
            if isinstance(item, Reasoning):
                self._add_reasoning(item)
            elif rendered := self._render(item):
                self._add(rendered, self._raw(item))
        return self._rendered

    def _add_reasoning(self, item: Reasoning) -> None:
        if state := self._seal.unwrap(item.sealed, _state):
            self._reasoning.append(state.as_item())
            self._keeps_ids = state.encrypted_content is not None
        elif text := history.summary_as_text(item):
            self._add(self._message(Message("assistant", (text,))), {})

    def _add(self, item: Json, raw: RawItem) -> None:
        """Add an item, after any reasoning that led to it.

        Its id is kept only beside this upstream's own reasoning, which refers to it. Any other id may be foreign.
        """
        self._rendered += self._reasoning
        self._reasoning = []
        item |= {key: value for key, value in raw.items() if key not in _NOT_FORWARDED}
        jsontext.check_encoding(item.values())
        pattern = rf'"{_ID_PREFIXES.get(item["type"])}_[\w-]{{1,60}}"'.encode()
        # A search that the upstream made as a function call has that call's id inside its own.
        item_id = bytes(raw.get("id", b"")).replace(b'"tsc_fc_', b'"fc_')
        if self._keeps_ids and re.fullmatch(pattern, item_id):
            item["id"] = Raw(item_id)
        self._rendered.append(item)

    def _render(self, item: Message | Call | Result | WebSearch | Declaration) -> Json | None:
        match item:
            case Message():
                return self._message(item) if item.parts else None
            case Call():
                call = self._naming.call(item)
                self._call_types[item.call_id] = call["type"]
                return call
            case Result() if self._call_types[item.call_id] == "tool_search_call":
                found = {"execution": "client", "status": "completed", "tools": self._tools_in(item, deferred=True)}
                return {"type": "tool_search_output", "call_id": item.call_id, **found}
            case Result():
                parts = item.marked_parts
                output = _input_parts(parts) if attachments_of(parts) else text_of(parts)
                return {"type": f"{self._call_types[item.call_id]}_output", "call_id": item.call_id, "output": output}
            case WebSearch():
                return {"type": "web_search_call", "status": "completed"}
            case Declaration():
                tools = self._tools_in(item, deferred=False)
                return {"type": "additional_tools", "role": "developer", "tools": tools} if tools else None

    def _tools_in(self, item: Item, *, deferred: bool) -> list[Json]:
        declared = jsontext.decode(_tools, bytes(self._raw(item).get("tools", b"[]"))) or []
        return self._naming.declare(flatten(declared, strict=False), deferred=deferred)

    def _message(self, message: Message) -> Json:
        if message.role == "assistant":
            return assistant_message(message.parts)
        role = self._roles.get(message.role, message.role)
        return {"type": "message", "role": role, "content": _input_parts(message.parts)}

    def _raw(self, item: Item) -> RawItem:
        raw = self._raw_items[item.source] if item.source != MADE_UP and self._raw_items else {}
        return {"tools": raw["tools"]} if isinstance(item, Declaration) and "tools" in raw else raw


def assistant_message(parts: tuple[Part, ...]) -> Json:
    content = [{"type": "output_text", "text": part} for part in parts]
    return {"type": "message", "role": "assistant", "content": content}


def user_message(text: str) -> Json:
    return {"type": "message", "role": "user", "content": _input_parts((text,))}


def _input_parts(parts: tuple[Part, ...]) -> list[Json]:
    return [{"type": "input_text", "text": part} if isinstance(part, str) else _attachment(part) for part in parts]


def _attachment(part: Image | Document) -> Json:
    if isinstance(part, Document):
        return {"type": "input_file", "filename": part.name, "file_data": part.url}
    return {"type": "input_image", "image_url": part.url} | ({"detail": part.detail} if part.detail else {})
