"""A conversation as Chat messages, in the one shape that strict chat templates all accept.

There is one system message, first, and then user and assistant take turns. That holds for every server,
because a model with a strict template can be served anywhere and under any name.
"""

import re

from translate.core.conversation import (
    Call,
    Conversation,
    Document,
    Item,
    Message,
    Part,
    Reasoning,
    Result,
    attachments_of,
    is_blank,
    split_system_prompt,
    text_of,
)
from translate.core.jsontext import Json
from translate.core.toolbox import Toolbox
from translate.profiles.chat import Dialect
from translate.upstreams import history, prompted
from translate.upstreams.chat.replay import Binding, assistant_message
from translate.upstreams.chat.state import State, state_decoder
from translate.upstreams.seal import Seal
from translate.wire import chat as wire

# Looser than elsewhere, because some models read meaning in their own ids, such as `functions.grep:3`.
_is_legal_id = re.compile(r"[!-~]{1,64}").fullmatch


class MessageRenderer:
    """Turns one conversation into Chat messages. Later developer messages stay in place as user text."""

    def __init__(self, toolbox: Toolbox, seal: Seal, dialect: Dialect, binding: Binding) -> None:
        self._toolbox = toolbox
        self._seal = seal
        self._dialect = dialect
        self._binding = binding
        self._messages: list[wire.Message] = []
        self._user_parts: list[Part] = []  # All that the user's side has said since the model's last turn.
        self._texts: list[str] = []
        self._calls: list[wire.ToolCall] = []
        self._thoughts: list[tuple[Reasoning, State]] = []

    def render(self, conversation: Conversation, model: str) -> list[wire.Message]:
        system, items = split_system_prompt(conversation)
        if system:
            self._messages.append(wire.Message("system", prompted.joined(*system)))
        id_rule = history.is_short_id if self._dialect.needs_short_ids else history.id_rule(model, _is_legal_id)
        for item in history.in_strict_order(items, id_rule):
            self._add(item)
        self._end_model_turn()
        self._end_user_turn()
        return self._messages

    def _add(self, item: Item) -> None:
        if type(item) is Result:
            self._end_model_turn()
            self._add_result(item)
        elif type(item) is Call:
            name, arguments = self._toolbox.flatten(item)
            self._calls.append(wire.ToolCall(item.call_id, "function", wire.Function(name, arguments)))
        elif type(item) is Message:
            self._add_message(item)
        elif type(item) is Reasoning:
            if state := self._seal.unwrap(item.sealed, state_decoder):
                self._thoughts.append((item, state))
            elif text := history.summary_as_text(item):
                self._texts.append(text)

    def _add_message(self, message: Message) -> None:
        if message.role != "assistant":
            self._end_model_turn()
            self._user_parts += message.parts or ("",)
        elif not is_blank(text := text_of(message.parts)):
            self._texts.append(text)

    def _add_result(self, result: Result) -> None:
        """Add a tool message. It can contain only text, so the rest waits for the next user message."""
        parts = result.marked_parts
        text = text_of(parts)
        if parts != (text,) and (attachments := attachments_of(parts)):
            noun = "files" if Document in map(type, attachments) else "images"
            self._user_parts += [f"[{noun.title()} from tool call {result.call_id}:]", *attachments]
            text = prompted.joined(text, f"[The {noun} of this result follow in the next user message.]")
        self._messages.append(wire.Message("tool", text or history.EMPTY_RESULT, result.call_id))

    def _end_user_turn(self) -> None:
        """Add the user's side as one message.

        Content is a plain string unless it has an attachment, because Ollama splits a list into messages.
        """
        if parts := tuple(self._user_parts):
            content = [_content_part(part) for part in parts if part] if attachments_of(parts) else text_of(parts)
            _start_user_turn(self._messages, content, self._dialect)
            self._user_parts = []

    def _end_model_turn(self) -> None:
        """Add the model's reasoning, text and calls of one turn as one message."""
        if self._texts or self._calls:
            self._end_user_turn()
            if not self._messages or self._messages[-1].role == "system":
                self._messages.append(wire.Message("user", history.OPENING))
            states = [state for _, state in self._thoughts]
            if states and not self._are_valid(states):
                states = []
                self._texts[:0] = filter(None, (history.summary_as_text(item) for item, _ in self._thoughts))
            self._messages.append(assistant_message("\n\n".join(self._texts), self._calls, states, self._dialect))
            self._texts, self._calls = [], []
        self._thoughts = []

    def _are_valid(self, states: list[State]) -> bool:
        """Return whether a turn's reasoning was made for this place. One address can serve many makers' models."""
        return all(state.made_for == self._binding.after(self._messages) for state in states if state.made_for)


def add_tail(messages: list[wire.Message], text: str, dialect: Dialect) -> None:
    """End the messages with user text that belongs to this request alone."""
    if not messages or messages[-1].role != "user":
        _start_user_turn(messages, text, dialect)
    elif isinstance(content := messages[-1].content, list):
        messages[-1].content = [*content, wire.text_part(text)]
    else:
        messages[-1].content = prompted.joined(content, text)


def _start_user_turn(messages: list[wire.Message], content: str | list[Json], dialect: Dialect) -> None:
    if messages and messages[-1].role == "tool":
        messages.append(assistant_message(history.AFTER_RESULTS, [], [], dialect))
    messages.append(wire.Message("user", content))


def _content_part(part: Part) -> Json:
    if isinstance(part, str):
        return wire.text_part(part)
    if isinstance(part, Document):
        return {"type": "file", "file": {"filename": part.name, "file_data": part.url}}
    return {"type": "image_url", "image_url": {"url": part.url}}
