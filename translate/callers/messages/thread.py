"""What Claude Code says about a request's place in a chat, in its headers and its opening messages."""

import re
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from translate.core import jsontext
from translate.core.turn import Thread, header_safe
from translate.wire import messages as wire

_SESSION = "x-claude-code-session-id"
_NAME = "Claude Code"
_OPENING_MESSAGES = 3
_SUMMARY_OPENING = "This session is being continued from a previous conversation"

_working_folder = re.compile(r"Primary working directory: (.{1,4096})").search


def is_claude_code(headers: Mapping[str, str]) -> bool:
    return _SESSION in headers or headers.get("user-agent", "").startswith("claude-cli/")


def read_thread(headers: Mapping[str, str], request: wire.Request) -> Thread:
    if not is_claude_code(headers):
        return Thread(header_safe(headers.get("x-session-id")))
    texts = list(_opening_texts(request))
    folder = next(filter(None, map(_working_folder, texts)), None)
    # Claude Code does not count its compactions, but each leaves another summary at the start of the history.
    summary = next((text for text in texts if text.startswith(_SUMMARY_OPENING)), None)
    return replace(
        _place_in_chat(headers, request),
        compaction_number=summary and jsontext.digest(summary.rstrip()),
        workspace=folder[1] if folder else None,
        client=_NAME,
        built_in_names=("claude-",),
    )


def _place_in_chat(headers: Mapping[str, str], request: wire.Request) -> Thread:
    """A thread is a session together with an agent. A side request belongs to none."""
    session, agent = header_safe(headers.get(_SESSION)), headers.get("x-claude-code-agent-id")
    own_id = header_safe(f"{session}/{agent}") if agent else session
    request_class = headers.get("x-claude-code-request-class") or _likely_class(request)
    if request_class not in ("main", "subagent", "compaction"):
        return Thread(None, session, "auxiliary", parent_id=own_id, errand="side request")
    kind = "compaction" if request_class == "compaction" else "turn"
    if agent or request_class == "subagent":
        return Thread(own_id if agent else None, session, kind, parent_id=session, errand="sub-agent")
    return Thread(session, session, kind)


def _likely_class(request: wire.Request) -> str:
    """Claude Code names the class only if it is told to. Its side requests are those without tools of its own."""
    return "main" if any(tool.is_callers_own for tool in request.tools or ()) else "auxiliary"


def _opening_texts(request: wire.Request) -> Iterator[str]:
    for content in (request.system or [], *(message.content for message in request.messages[:_OPENING_MESSAGES])):
        for block in [content] if isinstance(content, str) else content:
            match block:
                case str(text) | {"type": "text", "text": str(text)}:
                    yield text
