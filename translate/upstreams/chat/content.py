"""Tells the reasoning in a delta's `content` from the answer.

A server without a reasoning parser leaves the model's `<think>` tags at the start of the content. Gemini uses
`<thought>` tags and flags the deltas between them. Mistral sends a list of thinking and text parts.
"""

from typing import Any

from msgspec import Struct

from translate.upstreams.chat.state import ReasoningField

_FIELD_OF_TAG: dict[str, ReasoningField] = {"<think>": "think_tags", "<thought>": "thought_tags"}
_FLAGGED_TAG = "<thought>"


class Part(Struct, gc=False):
    """One part of a content list."""

    type: str = "text"
    text: Any = None
    refusal: str | None = None
    thinking: "str | list[Part | str] | None" = None
    signature: str | None = None


class Thought(Struct, frozen=True, gc=False):
    """A piece of reasoning."""

    field: ReasoningField
    text: str
    signature: str | None = None


Piece = Thought | str
"""A piece of reasoning, or of the answer."""


class ContentSplitter:
    """Cuts content into reasoning and answer, wherever the deltas cut the tags. A tag inside the answer is text."""

    def __init__(self) -> None:
        self.is_answering = False
        self._open_tag: str | None = None
        self._was_flagged = False
        self._has_thought = False  # Whether more than white space has come since the opening tag.
        self._space: list[str] = []  # White space, until what follows shows where it belongs.
        self._partial_tag = ""

    def feed(self, content: str | Part | list[Part | str | None], *, is_flagged: bool) -> list[Piece]:
        """Return the pieces that are certain with this content. `is_flagged` says that it is marked as a thought."""
        if isinstance(content, str):
            return self._feed_text(content, is_flagged)
        pieces: list[Piece] = []
        for part in content if isinstance(content, list) else [content]:
            if isinstance(part, Part) and part.type in ("thinking", "reasoning"):
                pieces.append(Thought("content_part", _thinking_of(part), part.signature))
            elif text := _text_of(part):
                pieces += self._feed_text(text, is_flagged)
        return pieces

    def end(self) -> list[Piece]:
        """Return what was held back as the possible start of a tag."""
        held, self._partial_tag = self._partial_tag, ""
        return self._think(self._open_tag, held) if self._open_tag else self._answer(held)

    def _feed_text(self, text: str, is_flagged: bool) -> list[Piece]:
        if self.is_answering and not is_flagged:
            return [text]
        self.is_answering = False
        self._was_flagged |= is_flagged
        text, self._partial_tag = self._partial_tag + text, ""
        if self._open_tag is None:
            return self._read_start(text, is_flagged)
        if self._was_flagged and not is_flagged:
            return self._read_after_flags(self._open_tag, text)
        return self._read_inside(self._open_tag, text)

    def _read_start(self, text: str, is_flagged: bool) -> list[Piece]:
        start = text.lstrip()
        for tag in _FIELD_OF_TAG:
            if start.startswith(tag):
                self._open_tag, self._space = tag, []
                return self._read_inside(tag, start.removeprefix(tag))
            if tag.startswith(start):
                self._space.append(text.removesuffix(start))
                self._partial_tag = start
                return []
        if not is_flagged:
            return self._answer(text)
        self._open_tag = _FLAGGED_TAG
        return self._read_inside(_FLAGGED_TAG, text)

    def _read_inside(self, tag: str, text: str) -> list[Piece]:
        thought, closing, answer = text.partition(_closing(tag))
        if closing:
            return [*self._think(tag, thought), *self._close(answer)]
        start = text.rfind("<")
        if start >= 0 and _closing(tag).startswith(text[start:]):
            thought, self._partial_tag = text[:start], text[start:]
        return self._think(tag, thought)

    def _read_after_flags(self, tag: str, text: str) -> list[Piece]:
        """End a flagged thought, with or without its closing tag."""
        closing = _closing(tag)
        if closing in text or closing.startswith(text.lstrip()):
            return self._read_inside(tag, text)
        return self._close(text)

    def _think(self, tag: str, text: str) -> list[Piece]:
        """Pass on a thought once it has more than white space. A model with thinking off leaves its tags blank."""
        self._space.append(text)
        self._has_thought = self._has_thought or bool(text.strip())
        return [Thought(_FIELD_OF_TAG[tag], self._take_space())] if self._has_thought else []

    def _close(self, answer: str) -> list[Piece]:
        self._open_tag, self._space, self._has_thought, self._was_flagged = None, [], False, False
        return self._answer(answer)

    def _answer(self, text: str) -> list[Piece]:
        self.is_answering = True
        text = self._take_space() + text
        return [text] if text else []

    def _take_space(self) -> str:
        space, self._space = "".join(self._space), []
        return space


def _closing(tag: str) -> str:
    return f"</{tag[1:]}"


def _text_of(part: Part | str | None) -> str:
    """Return a part's text. Parts of other kinds, such as references, have none."""
    if not isinstance(part, Part):
        return part or ""
    return part.text if isinstance(part.text, str) else part.refusal or ""


def _thinking_of(part: Part) -> str:
    if isinstance(part.thinking, list):
        return "".join(map(_text_of, part.thinking))
    return part.thinking or _text_of(part)
