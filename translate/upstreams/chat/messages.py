"""A conversation as Chat messages, in the one shape that strict chat templates all accept."""

import re

from translate.core.conversation import (
    Call,
    Conversation,
    Image,
    Item,
    Message,
    Part,
    Reasoning,
    Result,
    images_of,
    is_blank,
    split_system_prompt,
    text_of,
)
from translate.core.jsontext import Json
from translate.core.toolbox import Toolbox
from translate.profiles.chat import Dialect
from translate.upstreams import history, prompted
from translate.upstreams.chat.state import State, state_decoder
from translate.upstreams.seal import Seal
from translate.wire import chat as wire

FOREIGN_CALL_SIGNATURE = "skip_thought_signature_validator"

# Looser than elsewhere, because some models read meaning in their own ids, such as `functions.grep:3`.
_is_legal_id = re.compile(r"[!-~]{1,64}").fullmatch


def render_messages(conversation: Conversation, toolbox: Toolbox, seal: Seal, dialect: Dialect) -> list[wire.Message]:
    """Return a conversation as Chat messages.

    There is one system message, first. Later developer messages stay in place as user text.
    """
    system, items = split_system_prompt(conversation)
    builder = _Builder(toolbox, seal, dialect)
    if system:
        builder.messages.append(wire.Message("system", prompted.joined(*system)))
    for item in history.in_strict_order(items, _is_legal_id):
        builder.add(item)
    builder.end_model_turn()
    builder.end_results()
    return builder.messages


class _Builder:
    def __init__(self, toolbox: Toolbox, seal: Seal, dialect: Dialect) -> None:
        self.messages: list[wire.Message] = []
        self._toolbox = toolbox
        self._seal = seal
        self._dialect = dialect
        self._texts: list[str] = []
        self._calls: list[wire.ToolCall] = []
        self._states: list[State] = []
        self._result_images: list[Part] = []

    def add(self, item: Item) -> None:
        if type(item) is Result:
            self.end_model_turn()
            self._add_result(item)
            return
        if self._result_images:
            self.end_results()
        if type(item) is Call:
            name, arguments = self._toolbox.flatten(item)
            self._calls.append(wire.ToolCall(item.call_id, "function", wire.Function(name, arguments)))
        elif type(item) is Message:
            self._add_message(item)
        elif type(item) is Reasoning:
            if state := self._seal.unwrap(item.sealed, state_decoder):
                self._states.append(state)
            elif text := history.summary_as_text(item):
                self._texts.append(text)

    def _add_message(self, message: Message) -> None:
        if message.role != "assistant":
            self.end_model_turn()
            self._add_user(message.parts)
        elif not is_blank(text := text_of(message.parts)):
            self._texts.append(text)

    def _add_user(self, parts: tuple[Part, ...]) -> None:
        """Add a user message.

        Content is a plain string unless it has an image, because Ollama splits a list into messages.
        """
        content = [_content_part(part) for part in parts if part] if images_of(parts) else text_of(parts)
        self.messages.append(wire.Message("user", content))

    def _add_result(self, result: Result) -> None:
        text = text_of(result.parts)
        if result.parts != (text,) and (images := images_of(result.parts)):
            self._result_images += [f"[Images from tool call {result.call_id}:]", *images]
            text = prompted.joined(text, "[The images of this result follow in the next user message.]")
        self.messages.append(wire.Message("tool", text or history.EMPTY_RESULT, result.call_id))

    def end_results(self) -> None:
        """Add the images of a run of results as a user message, because a tool message can contain only text."""
        if self._result_images:
            self._add_user(tuple(self._result_images))
            self._result_images = []

    def end_model_turn(self) -> None:
        """Add the model's reasoning, text and calls of one turn as one message."""
        if self._texts or self._calls:
            if not self.messages or self.messages[-1].role == "system":
                self._add_user((history.OPENING,))
            message = wire.Message("assistant", "\n\n".join(self._texts), tool_calls=self._calls or None)
            if self._states or self._dialect.needs_reasoning_field or self._dialect.needs_call_signature:
                self._sign(self._calls)
                self._restore_reasoning(message)
            self.messages.append(message)
            self._texts, self._calls = [], []
        self._states = []

    def _restore_reasoning(self, message: wire.Message) -> None:
        if self._dialect.needs_reasoning_field:
            message.reasoning_content = ""
        for state in self._states:
            if state.field:
                setattr(message, state.field, (getattr(message, state.field) or "") + state.text)
            if state.details:
                message.reasoning_details = (message.reasoning_details or []) + state.details

    def _sign(self, calls: list[wire.ToolCall]) -> None:
        """Attach each call's signature.

        Gemini wants a signature on the first call of a turn, and names a stand-in for calls that it did not make.
        """
        signatures = {calls[0].id: FOREIGN_CALL_SIGNATURE} if calls and self._dialect.needs_call_signature else {}
        for state in self._states:
            signatures |= state.signatures
        for call in calls:
            if signature := signatures.get(call.id):
                call.extra_content = {"google": {"thought_signature": signature}}


def _content_part(part: Part) -> Json:
    if isinstance(part, Image):
        return {"type": "image_url", "image_url": {"url": part.url}}
    return {"type": "text", "text": part}
