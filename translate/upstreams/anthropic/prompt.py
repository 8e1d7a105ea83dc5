"""A conversation as tools, system blocks and messages."""

from typing import cast

from msgspec import Raw

from translate.core.conversation import Call, Conversation, Item, Message, Reasoning, Result, split_system_prompt
from translate.core.toolbox import Toolbox
from translate.core.turn import Target
from translate.profiles.hosts import LOCAL_DIALECTS
from translate.upstreams import history
from translate.upstreams.anthropic.thinking import Bound, RequestHash, bound_decoder, with_valid_thinking
from translate.upstreams.seal import Seal
from translate.wire import anthropic as wire


def render_prompt(
    conversation: Conversation, target: Target, toolbox: Toolbox, seal: Seal
) -> tuple[wire.Prompt, RequestHash]:
    """Return a conversation's prompt, and the hash that its thinking is checked against.

    Later developer messages stay in place as user text, which every model takes and which keeps the cache.
    """
    system, items = split_system_prompt(conversation)
    tools = [wire.Tool(function.name, function.parameters, function.description) for function in toolbox.functions]
    builder = _Builder(wire.Prompt(tools, [wire.Text(text) for text in system], []), target, toolbox, seal)
    for item in history.in_strict_order(items, history.id_rule(target.model)):
        builder.add(item)
    builder.end_model_turn()
    return builder.prompt, builder.request_hash


def add_user_blocks(messages: list[wire.Message], blocks: list[wire.Block], target: Target) -> None:
    """Add what the user says. A local server feeds a chat template, so there user and assistant take turns.

    Anthropic needs no such care, and a change to a prompt that it has seen would void its signed thinking.
    """
    if target.info.dialect in LOCAL_DIALECTS and messages and messages[-1].role == "user":
        if not isinstance(messages[-1].content[-1], wire.ToolResult):
            messages[-1].content.extend(blocks)
            return
        messages.append(wire.Message("assistant", [wire.Text(history.AFTER_RESULTS)]))
    messages.append(wire.Message("user", blocks))


def _result_block(result: Result) -> wire.ToolResult:
    """Return a result as a block. The API takes `is_error` only beside text and nothing else."""
    blocks = wire.content_blocks(result.parts)
    if not result.is_error or {type(block) for block in blocks} == {wire.Text}:
        return wire.ToolResult(result.call_id, blocks, result.is_error)
    return wire.ToolResult(result.call_id, wire.content_blocks(result.marked_parts))


class _Builder:
    def __init__(self, prompt: wire.Prompt, target: Target, toolbox: Toolbox, seal: Seal) -> None:
        self.prompt = prompt
        self.request_hash = RequestHash(prompt)
        self._messages = prompt.messages
        self._target = target
        self._toolbox = toolbox
        self._seal = seal
        self._answer: list[wire.Block | Bound] = []
        self._has_thought = False

    def add(self, item: Item) -> None:
        if type(item) is Call:
            name, arguments = self._toolbox.flatten(item)
            self._answer.append(wire.ToolUse(item.call_id, name, Raw(arguments)))
        elif type(item) is Result:
            if self._answer:
                self.end_model_turn()
                self._messages.append(wire.Message("user", []))
            self._messages[-1].content.append(_result_block(item))
        elif type(item) is Message:
            self._add_message(item)
        elif type(item) is Reasoning:
            self._add_reasoning(item)

    def _add_reasoning(self, reasoning: Reasoning) -> None:
        if bound := self._seal.unwrap(reasoning.sealed, bound_decoder):
            self._answer.append(bound)
            self._has_thought = True
        else:
            self._answer += wire.content_blocks((history.summary_as_text(reasoning),))

    def _add_message(self, message: Message) -> None:
        blocks = wire.content_blocks(message.parts)
        if message.role == "assistant":
            self._answer += blocks
        elif blocks:
            self.end_model_turn()
            add_user_blocks(self._messages, [*blocks], self._target)

    def end_model_turn(self) -> None:
        answer, has_thought = self._answer, self._has_thought
        self._answer, self._has_thought = [], False
        if not answer or (has_thought and all(isinstance(block, Bound) for block in answer)):
            return
        if not self._messages:
            self._messages.append(wire.Message("user", [wire.Text(history.OPENING)]))
        blocks = with_valid_thinking(answer, self.request_hash) if has_thought else cast("list[wire.Block]", answer)
        self._messages.append(wire.Message("assistant", blocks))
