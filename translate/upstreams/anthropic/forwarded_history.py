"""A Messages caller's own history, less what this upstream would refuse because another one made it or takes it.

Each change depends only on the message itself, so the upstream's prefix stays the same as the chat grows.
"""

from typing import Any

from translate.core import jsontext
from translate.core.conversation import FAILED_CALL_NOTE
from translate.core.jsontext import Json
from translate.core.turn import Target
from translate.profiles.messages_hosts import Host
from translate.stages.validate.documents import DOCUMENT_NOTE, takes_documents
from translate.upstreams import history
from translate.upstreams.anthropic.signatures import SIGNED_FIELDS, Signatures

_NO_ANSWER = "[No answer.]"
_IMAGE_NOTE = "[An image is left out here, because this model cannot see one.]"
_ID_FIELDS = {"tool_use": "id", "tool_result": "tool_use_id"}


def blocks_of(content: str | list[Any]) -> list[Any]:
    """Claude Code sends the same text as a block while it has a cache marker, and as a string later."""
    if isinstance(content, list):
        return content
    return [{"type": "text", "text": content}] if content else []


def add_user_text(messages: list[Json], blocks: list[Any]) -> None:
    """Add blocks to the user's turn. Strict templates take no two user messages in a row."""
    if messages and messages[-1]["role"] == "user":
        messages[-1]["content"] += blocks
    elif blocks:
        messages.append({"role": "user", "content": blocks})


class ForwardedHistory:
    """Fits the `messages` of one request to one upstream."""

    def __init__(self, target: Target, host: Host, signatures: Signatures) -> None:
        self._target = target
        self._host = host
        self._signatures = signatures
        self._is_legal_id = history.id_rule(target.model)

    def fitted(self, given: list[Json]) -> list[Json]:
        messages: list[Json] = []
        for message in given:
            blocks = [kept for block in blocks_of(message["content"]) if (kept := self._block(block))]
            if message["role"] == "system" and not self._host.takes_later_system_messages:
                add_user_text(messages, blocks)
            else:
                messages.append(message | {"content": _answer(blocks) if message["role"] == "assistant" else blocks})
        return messages

    def _block(self, block: Any) -> Any:
        match block:
            case {"type": "thinking" | "redacted_thinking"}:
                return self._signatures.for_upstream(block)
            case {"type": "text", "text": str(text)} if not text.strip():  # Other models write such text.
                return None
            case {"type": "tool_result", "is_error": True} if not _is_only_text(said := block.get("content")):
                # Other routes take such a result. This API takes the flag only beside text and nothing else.
                unflagged = {key: value for key, value in block.items() if key != "is_error"}
                mark = {"type": "text", "text": FAILED_CALL_NOTE}
                return self._block(unflagged | {"content": [mark, *(said if isinstance(said, list) else [])]})
            case {"type": "tool_result", "content": list(content)}:
                return self._with_legal_id(block) | {"content": list(filter(None, map(self._block, content)))}
            case {"type": "tool_use" | "tool_result"}:
                return self._with_legal_id(block)
            case {"type": str()} if note := self._note_for(block):
                marker = {"cache_control": block["cache_control"]} if "cache_control" in block else {}
                return {"type": "text", "text": note, **marker}
        return block

    def _note_for(self, block: Json) -> str | None:
        """Return the text that stands in for a block which the model cannot take."""
        match block:
            case {"type": "image"} if not self._target.info.takes_images:
                return _IMAGE_NOTE
            case {"type": "document", "source": {"type": "text", "data": str(text)}}:
                return None if self._host.serves_claude else text
            case {"type": "document"} if not takes_documents(self._target):
                return DOCUMENT_NOTE
            case {"type": "tool_reference"} if not self._host.serves_claude:
                return f"[The tool {block.get('tool_name')} can now be called.]"
            case {"type": kind} if kind.endswith(("_tool_use", "_tool_result")) and not self._host.runs_hosted_tools:
                return "[The work of a hosted tool is left out here.]"
        return None

    def _with_legal_id(self, block: Json) -> Json:
        """Replace a call id that another route allowed, such as `functions.grep:3`."""
        field = _ID_FIELDS[block["type"]]
        call_id = str(block.get(field))
        return block if self._is_legal_id(call_id) else block | {field: jsontext.digest(call_id, 9)}


def _is_only_text(content: object) -> bool:
    """Return whether a result has text that is not blank, and no other block."""
    blocks = content if isinstance(content, list) else [{"text": content}]
    texts = [block.get("text") if isinstance(block, dict) else None for block in blocks]
    return all(isinstance(text, str) for text in texts) and any(str(text).strip() for text in texts)


def _answer(blocks: list[Any]) -> list[Any]:
    """Return an assistant's blocks in a form that the API takes: not empty, and not ending in thinking.

    The message itself stays, because a system message before it may not meet a user's.
    """
    last = blocks[-1] if blocks else None
    if last is None or (isinstance(last, dict) and str(last.get("type")) in SIGNED_FIELDS):
        return [*blocks, {"type": "text", "text": _NO_ANSWER}]
    return blocks
