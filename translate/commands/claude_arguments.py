"""What `gateway claude` must know of the words that it passes on to Claude Code."""

from collections.abc import Sequence

from msgspec import Struct

from translate.core.user_error import UserError

_SUBCOMMANDS = {
    *("accept-program", "agents", "attach", "auth", "auto-mode", "doctor", "gateway", "import", "install", "kill"),
    *("logs", "mcp", "plugin", "plugins", "purge", "respawn", "rm", "setup-token", "stop", "ultrareview", "update"),
    "upgrade",
}
_ONLY_PRINT = {"-h", "--help", "-v", "--version"}
# These hand the chat to a process that outlives the launch, or that lacks its environment.
_ELSEWHERE = {"--bg", "--background", "--cloud", "--desktop", "--environment", "--tmux"}
# The value of one of these is free text, which may look like a flag.
_TAKE_TEXT = {"--system-prompt", "--append-system-prompt", "--name", "-n"}


class ClaudeArguments(Struct, frozen=True):
    """The user's words. `--model` and `--settings` are taken out, since Claude Code heeds only the last of each."""

    others: tuple[str, ...]
    model: str | None = None
    settings: str | None = None  # JSON, or a file's path.
    needs_server: bool = True


def parse(words: Sequence[str]) -> ClaudeArguments:
    untouched = ClaudeArguments(tuple(words), needs_server=False)
    if _SUBCOMMANDS.intersection(words[:1]):
        return untouched
    others: list[str] = []
    taken: dict[str, str] = {}
    rest = iter(words)
    for word in rest:
        flag, has_value, value = word.partition("=")
        if word in _ONLY_PRINT:
            return untouched
        if flag in _ELSEWHERE:
            raise UserError(f"{flag} runs the chat where the gateway cannot serve it. Use plain `claude` for that.")
        if word == "--":
            others += [word, *rest]
        elif flag in ("--model", "--settings"):
            taken[flag] = value if has_value else _value_of(flag, next(rest, None))
        elif word in _TAKE_TEXT:
            others += [word, _value_of(word, next(rest, None))]
        else:
            others.append(word)
    return ClaudeArguments(tuple(others), taken.get("--model"), taken.get("--settings"))


def _value_of(flag: str, word: str | None) -> str:
    if word is None:
        raise UserError(f"{flag} needs a value.")
    return word
