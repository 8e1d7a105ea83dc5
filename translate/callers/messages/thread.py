"""What Claude Code says about a request's place in a chat, in its headers."""

from collections.abc import Mapping

from translate.core.turn import Thread, header_safe
from translate.wire import messages as wire

_SESSION = "x-claude-code-session-id"
_NAME = "Claude Code"


def is_claude_code(headers: Mapping[str, str]) -> bool:
    return _SESSION in headers or headers.get("user-agent", "").startswith("claude-cli/")


def read_thread(headers: Mapping[str, str], request: wire.Request) -> Thread:
    """Return a request's thread: a session together with an agent. A side request belongs to none."""
    if not is_claude_code(headers):
        return Thread(header_safe(headers.get("x-session-id")))
    session, agent = header_safe(headers.get(_SESSION)), headers.get("x-claude-code-agent-id")
    own_id = header_safe(f"{session}/{agent}") if agent else session
    request_class = headers.get("x-claude-code-request-class") or _likely_class(request)
    if request_class not in ("main", "subagent", "compaction"):
        return Thread(None, session, "auxiliary", parent_id=own_id, errand="side request", client=_NAME)
    kind = "compaction" if request_class == "compaction" else "turn"
    if agent or request_class == "subagent":
        return Thread(own_id if agent else None, session, kind, parent_id=session, errand="sub-agent", client=_NAME)
    return Thread(session, session, kind, client=_NAME)


def _likely_class(request: wire.Request) -> str:
    """Claude Code names the class only if it is told to. Its side requests are those without tools of its own."""
    return "main" if any(tool.is_callers_own for tool in request.tools or ()) else "auxiliary"
