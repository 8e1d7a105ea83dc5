"""Messages and their blocks, from the wire to the items of a conversation.

A caller replays a refused block for ever. So a block is refused only in the user's newest input, where they can still
act on the message. Anywhere else a fixed note stands in its place, also in a tool's result, which nobody can take back.
"""

from translate.callers.replayed import UNREADABLE_IMAGE, UNWANTED_IMAGE, left_out
from translate.core import failures, jsontext
from translate.core.conversation import Call, Item, Message, Part, Reasoning, Result, Role, text_of
from translate.core.failures import Failure
from translate.core.quoting import quoted
from translate.core.turn import Target
from translate.stages.validate.documents import DOCUMENT_NOTE, takes_documents
from translate.stages.validate.request import checked_document, checked_image, image_refusal
from translate.wire import messages as wire
from translate.wire.anthropic import BILLING_LINE

_ROLES: dict[str, Role] = {"user": "user", "assistant": "assistant", "system": "developer"}


class _Unusable(Exception):
    """Raised for a block that cannot be passed on."""

    def __init__(self, problem: Failure, what: str) -> None:
        self.problem = problem  # For the user, if the block is new.
        self.note = left_out(what)  # For the model, if it is not.


def read_system(system: wire.Content | None) -> str:
    texts = []
    for block in _blocks_of(system or []):
        match block:
            case {"type": "text", "text": str(text)}:
                texts.append(BILLING_LINE.sub("", text))
            case _:
                raise failures.invalid("`system` takes only text.")
    return text_of(tuple(texts))


class BlockReader:
    """Converts a request's messages to the items of a conversation."""

    def __init__(self, target: Target, *, merges_prompts: bool, refuses: bool = True) -> None:
        self._target = target
        self._refuses = refuses  # Claude itself is sent every block as it came, and is the judge of it.
        self._text_only = image_refusal(target)
        self._merges_prompts = merges_prompts  # The prompt after a refused one joins the same message.

    def read(self, messages: list[wire.Message]) -> list[Item]:
        spoken = (index for index in reversed(range(len(messages))) if messages[index].role != "system")
        newest = next(spoken, None) if self._refuses else None
        items: list[Item] = []
        for index, message in enumerate(messages):
            if (role := _ROLES.get(message.role)) is None:
                raise failures.invalid(f"A message needs the role user, assistant or system (messages[{index}]).")
            try:
                items += self._items(role, _blocks_of(message.content), is_newest=index == newest and role == "user")
            except Failure as problem:
                raise Failure(problem.code, f"{problem.message} (messages[{index}]).") from None
        return items

    def _items(self, role: Role, blocks: list[object], *, is_newest: bool) -> list[Item]:
        """Each of the model's texts is an item of its own, as it was when it was delivered."""
        first_new = self._start_of_newest_input(blocks) if is_newest else len(blocks)
        items: list[Item] = []
        parts: list[Part] = []
        for index, block in enumerate(blocks):
            if item := self._model_item(block) if role == "assistant" else self._result(block):
                items.append(item)
            else:
                parts.append(self._part_or_note(block, takes_files=role == "user", is_new=index >= first_new))
        return [*items, Message(role, tuple(parts))] if parts else items

    def _start_of_newest_input(self, blocks: list[object]) -> int:
        if not self._merges_prompts:
            return 0
        texts = (index for index, block in enumerate(blocks) if isinstance(block, dict) and block.get("type") == "text")
        return max(texts, default=0)

    def _model_item(self, block: object) -> Item:
        match block:
            case {"type": "tool_use", "id": str(call_id), "name": str(name), "input": dict(arguments)} if name:
                return Call(call_id, name, jsontext.dumps(arguments))
            case {"type": "thinking", "thinking": str(summary), "signature": str(sealed)}:
                return Reasoning(summary, sealed or None)
            case {"type": "thinking" | "redacted_thinking"}:
                return Reasoning("")
        return Message("assistant", (self._part_or_note(block, takes_files=False),))

    def _result(self, block: object) -> Result | None:
        match block:
            case {"type": "tool_result", "tool_use_id": str(call_id), **rest}:
                parts = tuple(map(self._part_or_note, _blocks_of(rest.get("content") or "")))
                return Result(call_id, parts, is_error=rest.get("is_error") is True)
        return None

    def _part_or_note(self, block: object, *, takes_files: bool = True, is_new: bool = False) -> Part:
        try:
            return self._part(block, takes_files)
        except _Unusable as unusable:
            if is_new:
                raise unusable.problem from None
            return unusable.note

    def _part(self, block: object, takes_files: bool) -> Part:
        match block:
            case {"type": "text", "text": str(text)}:
                return text
            case {"type": "image", "source": source} if takes_files:
                return self._image(source)
            case {"type": "document", "source": {"type": "text", "data": str(text)}}:
                return text
            case {"type": "document", "source": {"type": "base64", "data": str(data)}} if takes_files:
                return self._document(data)
            case {"type": "tool_reference", "tool_name": str(name)}:
                return f"[The tool {quoted(name)} can now be called.]"
            case {"type": str(kind)}:
                problem = failures.unsupported(f"A block of type {quoted(kind)} is malformed or not supported")
                raise _Unusable(problem, f"content of type {quoted(kind)}")
        raise _Unusable(failures.invalid("A block must be an object with a `type`"), "unreadable content")

    def _image(self, source: object) -> Part:
        if self._text_only:
            raise _Unusable(failures.unsupported(self._text_only), UNWANTED_IMAGE)
        match source:
            case {"type": "base64", "data": str(data)}:
                try:
                    return checked_image(data)
                except Failure as fault:
                    raise _Unusable(fault, UNREADABLE_IMAGE) from None
        problem = failures.unsupported("Images must be inline base64; remote URLs and file ids are not fetched")
        raise _Unusable(problem, UNREADABLE_IMAGE)

    def _document(self, data: str) -> Part:
        if not takes_documents(self._target):
            return DOCUMENT_NOTE
        try:
            return checked_document(data)
        except Failure as problem:
            raise _Unusable(problem, "a PDF that could not be read") from None


def _blocks_of(content: object) -> list[object]:
    """Claude Code sends the same text as a block while it has a cache marker, and as a string later."""
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return content if isinstance(content, list) else [content]
