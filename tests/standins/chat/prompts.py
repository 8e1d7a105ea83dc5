"""A request as the model behind a Chat server reads it."""

import re

from tests.standins.chat.signatures import text_of


def reasoning_and_text(message):
    """Return what an assistant message thought and what it said, wherever its server keeps the two."""
    content = message.get("content")
    text = text_of(content)
    if tagged := re.fullmatch(r"<thought>(.*?)</thought>(.*)", text, re.DOTALL):
        return tagged.groups()
    parts = content if isinstance(content, list) else []
    listed = "".join(text_of(part["thinking"]) for part in parts if part["type"] == "thinking")
    return message.get("reasoning") or message.get("reasoning_content") or listed, text


def without_markers(message):
    """Return the message without cache markers, which move from turn to turn and are no part of the prompt."""
    content = message.get("content")
    if not isinstance(content, list):
        return message
    if all(part["type"] == "text" for part in content):
        return message | {"content": text_of(content)}
    return message | {"content": [{key: part[key] for key in part if key != "cache_control"} for part in content]}
