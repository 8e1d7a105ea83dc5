"""Whether a prompt fits the context window that a local server serves, and what to say if it does not.

Codex answers an overflow by compacting, and never shows its message. So a prompt that compaction cannot shrink enough
ends in another failure, which names the sizes and the server's setting.

The gateway has no tokenizer. It counts a floor instead, so that a prompt in doubt is sent.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from translate.core import failures
from translate.core.conversation import (
    Call,
    Conversation,
    Item,
    Message,
    Result,
    is_from_model,
    split_system_prompt,
    text_of,
)
from translate.core.failures import Code, Failure
from translate.core.quoting import quoted
from translate.core.turn import Turn
from translate.profiles.local_servers import SMALL_WINDOW, LocalServer

# Tokenizers split text into about these pieces before they look anything up, and spend a token or more on each:
# a word with the mark before it, a few Chinese, Japanese or Korean characters, three digits, or a run of marks.
_PIECE = re.compile(r"[^\s\d]?[^\W\d_\u3040-\ud7af]{1,24}|[\u3040-\ud7af]{1,4}|\d{1,3}|(?:[^\w\s]|_){1,128}")
_MAX_COUNTED_CHARACTERS = 2_000_000  # Counting blocks every other stream, and a floor may leave text out.
_SMALLEST_CUT_PROMPT = 1024  # Where the window is unknown, a lower count is more likely wrong than a cut.
_FAULTS_OF_A_CUT_PROMPT = (
    Code.UPSTREAM_UNAVAILABLE,
    Code.OUTPUT_TRUNCATED,
    Code.INCOMPLETE_TURN,
    Code.INVALID_TOOL_CALL,
)


class Fit:
    """One request's prompt, set against its local server's context window."""

    def __init__(self, turn: Turn, server: LocalServer) -> None:
        self.server = server
        # A configured or remembered size proves nothing about the server, so only the served one counts here.
        self.window = turn.target.info.served_window
        self._turn = turn

    def refusal(self) -> Failure | None:
        """Return the failure for a prompt that clearly exceeds the window.

        A server that reports overflows is left to judge a long history, because it counts exactly.
        """
        if self.window is None:
            return None
        if self._fixed_tokens > self.window:
            return self._too_small(self._fixed_tokens)
        if self.server.cuts_prompts and self._all_tokens > self.window:
            return self._overflow()
        return None

    def check_usage(self, input_tokens: int) -> None:
        """Raise if the number of tokens that the server has read shows that it cut the prompt."""
        if self._was_cut(input_tokens):
            raise self._overflow(cut_to=input_tokens)

    def explained(self, failure: Failure, input_tokens: int) -> Failure:
        """Return the failure to report: this one, or the small context window that lies behind it."""
        if failure.code in _FAULTS_OF_A_CUT_PROMPT and self._was_cut(input_tokens):
            return self._overflow(cut_to=input_tokens)
        if failure.code is Code.CONTEXT_LENGTH_EXCEEDED and not self._compaction_helps and self._is_window_to_blame:
            return self._too_small(self._all_tokens).with_upstream_code(failure.upstream_code)
        return failure

    def _was_cut(self, input_tokens: int) -> bool:
        """A server cuts in two ways: it drops whole messages, and then trims what is left to fill the window."""
        if not (self.server.cuts_prompts and input_tokens):
            return False
        if self.window is None:
            return _SMALLEST_CUT_PROMPT <= input_tokens < self._all_tokens * 0.9
        fills_window = self.window - 1 <= input_tokens <= self.window
        return fills_window or max(input_tokens, self.window // 2) < self._all_tokens

    @property
    def _is_window_to_blame(self) -> bool:
        return self.window is not None and (self.window < SMALL_WINDOW or self._all_tokens > self.window // 2)

    @property
    def _compaction_helps(self) -> bool:
        """Compaction replaces what the model has said and done. When it overflows itself, Codex drops old items."""
        return self._turn.thread.kind == "compaction" or any(map(is_from_model, self._turn.conversation.items))

    def _overflow(self, cut_to: int | None = None) -> Failure:
        if self._compaction_helps and self._fixed_tokens <= (self.window or cut_to or 0):
            return failures.overflow()
        return self._too_small(self._all_tokens, cut_to)

    def _too_small(self, tokens: int, cut_to: int | None = None) -> Failure:
        title, room = self.server.title, self.window or cut_to or 0
        need = f"needs at least {tokens:,}" if tokens > room else "needs more"
        cut = f" {title} read only {cut_to:,} tokens of it, so disregard any answer above." if cut_to else ""
        message = (
            f"{title} serves {quoted(self._turn.target.model)} with a context window of {room:,} tokens, "
            f"and this prompt {need}.{cut} Compacting the chat cannot make it fit. "
            f"{self.server.fix(tokens)} Then send your message again, or pick another model."
        )
        return Failure(Code.REQUEST_TOO_LARGE, message)

    @cached_property
    def _fixed_tokens(self) -> int:
        """A floor for what no compaction removes: the instructions, the tools and a new message from the user."""
        _, items = split_system_prompt(self._turn.conversation)
        newest = [item for item in items[-1:] if type(item) is Message and item.role == "user"]
        return self._preamble_tokens + _token_floor(map(_text_in, newest))

    @cached_property
    def _all_tokens(self) -> int:
        _, items = split_system_prompt(self._turn.conversation)
        return self._preamble_tokens + _token_floor(map(_text_in, items))

    @cached_property
    def _preamble_tokens(self) -> int:
        return _token_floor(_preamble(self._turn.conversation))


def _preamble(conversation: Conversation) -> Iterator[str]:
    """Yield the system prompt, and the part of each tool that a chat template shows however it writes schemas."""
    yield from split_system_prompt(conversation)[0]
    for tool in conversation.tools.values():
        yield from (tool.name, tool.description)
        properties = (tool.parameters or {}).get("properties")
        yield from properties if isinstance(properties, dict) else ()


def _text_in(item: Item) -> str:
    """Return an item's text. Reasoning has none here, because many chat templates leave it out."""
    if isinstance(item, Message | Result):
        return text_of(item.parts)
    return item.input.replace("\\", "") if isinstance(item, Call) else ""


def _token_floor(texts: Iterable[str]) -> int:
    """Return a number of tokens that the texts exceed. A tenth is taken off for tokenizers that join more."""
    return _PIECE.subn("", " ".join(texts)[:_MAX_COUNTED_CHARACTERS])[1] * 9 // 10
