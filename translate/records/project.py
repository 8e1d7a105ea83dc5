"""The name of the folder that a chat works in. The rest of its path is never kept."""

import re

from translate.core.conversation import Message
from translate.core.turn import Turn

MAX_NAME_CHARACTERS = 64
_OPENING_ITEMS = 8  # Codex describes its environment before the user's first prompt.
_ESCAPES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'", "&amp;": "&"}

_working_folder = re.compile(r"<cwd>([^<]{1,4096})</cwd>").search


def project_of(turn: Turn) -> str | None:
    """Return the name of the working folder, or else that of the workspace, which only a Git repository has."""
    for item in turn.conversation.items[:_OPENING_ITEMS]:
        for part in item.parts if isinstance(item, Message) and item.role == "user" else ():
            if isinstance(part, str) and part.startswith("<environment_context>") and (found := _working_folder(part)):
                return _folder_name(re.sub("|".join(_ESCAPES), lambda escape: _ESCAPES[escape[0]], found[1]))
    return _folder_name(turn.thread.workspace or "")


def _folder_name(path: str) -> str | None:
    name = path.replace("\\", "/").rstrip("/").rpartition("/")[2][:MAX_NAME_CHARACTERS]
    return "".join(filter(str.isprintable, name)).strip() or None
