"""History for a Responses upstream: each item as it came, less what that upstream would refuse."""

import re

import msgspec
from msgspec import Raw, Struct

from translate import history, jsontext
from translate.conversation import (
    MADE_UP,
    Call,
    Declaration,
    Image,
    Item,
    Message,
    Part,
    Reasoning,
    Result,
    WebSearch,
    images_of,
    is_from_model,
    text_of,
)
from translate.jsontext import Json
from translate.openai.tools import Naming
from translate.responses import wire
from translate.responses.tools import flatten
from translate.seal import Seal

RawItem = dict[str, Raw]

_ID_PREFIXES = {"message": "msg", "function_call": "fc", "custom_tool_call": "ctc", "web_search_call": "ws"}
_BOOKKEEPING = ("id", "status", "internal_chat_message_metadata_passthrough", "encrypted_function_args")
_NOT_FORWARDED = {*wire.Item.__struct_fields__, *_BOOKKEEPING}


class State(Struct, frozen=True):
    """The state inside a reasoning item's seal. The blob is valid only under the id that it came with."""

    id: str | None
    encrypted_content: str | None
    summary: list[Json]


_state = msgspec.json.Decoder(State)
_tools = msgspec.json.Decoder(list[Json] | None)


class InputRenderer:
    def __init__(self, raw_items: list[RawItem], naming: Naming, seal: Seal, *, has_system_role: bool) -> None:
        self._raw_items = raw_items
        self._naming = naming
        self._seal = seal
        self._has_system_role = has_system_role
        self._rendered: list[Json] = []
        self._call_types: dict[str, str] = {}
        self._reasoning: list[Json] = []  # Sent only once the item that it led to follows.
        self._keeps_ids = False

    def render(self, items: list[Item]) -> list[Json]:
        for item in history.settle(items):
            if not is_from_model(item):
                self._reasoning, self._keeps_ids = [], False
            if isinstance(item, Reasoning):
                self._add_reasoning(item)
            elif rendered := self._render(item):
                self._add(rendered, self._raw(item))
        return self._rendered

    def _add_reasoning(self, item: Reasoning) -> None:
        state = self._seal.unwrap(item.sealed, _state)
        if state is None and (text := history.summary_as_text(item)):
            self._add(self._message(Message("assistant", (text,))), {})
        elif state and state.encrypted_content:
            fields = {"id": state.id, "summary": state.summary, "encrypted_content": state.encrypted_content}
            self._reasoning.append({"type": "reasoning"} | {k: v for k, v in fields.items() if v is not None})
            self._keeps_ids = True

    def _add(self, item: Json, raw: RawItem) -> None:
        """An id goes only with this upstream's own reasoning, which refers to it. Any other may be foreign."""
        self._rendered += self._reasoning
        self._reasoning = []
        item |= {key: value for key, value in raw.items() if key not in _NOT_FORWARDED}
        pattern = rf'"{_ID_PREFIXES.get(item["type"])}_[\w-]{{1,60}}"'.encode()
        if self._keeps_ids and "id" in raw and re.fullmatch(pattern, bytes(raw["id"])):
            item["id"] = raw["id"]
        self._rendered.append(item)

    def _render(self, item: Message | Call | Result | WebSearch | Declaration) -> Json | None:
        match item:
            case Message():
                return self._message(item) if item.parts else None
            case Call():
                call = self._naming.call(item)
                self._call_types[item.call_id] = call["type"]
                return call
            case Result():
                output = _input_parts(item.parts) if images_of(item.parts) else text_of(item.parts)
                return {"type": f"{self._call_types[item.call_id]}_output", "call_id": item.call_id, "output": output}
            case WebSearch():
                return {"type": "web_search_call", "status": "completed"}
            case Declaration():
                declared = jsontext.decode(_tools, bytes(self._raw(item).get("tools", b"[]"))) or []
                tools = self._naming.declare(flatten(declared, strict=False))
                return {"type": "additional_tools", "role": "developer", "tools": tools} if tools else None

    def _message(self, message: Message) -> Json:
        if message.role == "assistant":
            content = [{"type": "output_text", "text": part} for part in message.parts]
            return {"type": "message", "role": "assistant", "content": content}
        role = "developer" if message.role == "system" and not self._has_system_role else message.role
        return {"type": "message", "role": role, "content": _input_parts(message.parts)}

    def _raw(self, item: Item) -> RawItem:
        is_listed = item.source != MADE_UP and self._raw_items
        raw = self._raw_items[item.source] if is_listed else {}
        return {"tools": raw["tools"]} if isinstance(item, Declaration) and "tools" in raw else raw


def _input_parts(parts: tuple[Part, ...]) -> list[Json]:
    return [_image(part) if isinstance(part, Image) else {"type": "input_text", "text": part} for part in parts]


def _image(image: Image) -> Json:
    return {"type": "input_image", "image_url": image.url} | ({"detail": image.detail} if image.detail else {})
