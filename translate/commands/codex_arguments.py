"""Reads the words after `gateway codex`, which are Codex's own command line."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from translate.core.user_error import UserError

Version = tuple[int, ...]

PROFILE = "gateway"
OLDEST_VERSION = (0, 150, 0)
_FIRST_WITH_NO_DAEMON = (0, 156, 0)

# These subcommands ask no model of ours, and go to Codex as they are.
_NEED_NO_SERVER = {
    *("login", "logout", "completion", "update", "help", "features", "mcp", "plugin", "sandbox"),
    *("archive", "unarchive", "delete", "migrate-rollouts", "migrate-nfs-db"),
}
_ONLY_INSPECT = {"doctor", "debug"}
_TAKE_NO_PROFILE = {
    *(*_ONLY_INSPECT, "app-server", "exec-server", "remote-control"),
    *("mcp-server", "app", "apply", "a", "cloud"),  # A Codex that lacks these takes them for a prompt.
}
_EXEC = {"exec", "e"}
_HAVE_NO_SCREEN = {*_NEED_NO_SERVER, *_TAKE_NO_PROFILE, *_EXEC, "review", "queue"}
_FLAGS_WITH_VALUE = {
    *("-c", "--config", "-m", "--model", "-p", "--profile", "-s", "--sandbox", "-a", "--ask-for-approval"),
    *("-C", "--cd", "-i", "--image", "--add-dir", "--enable", "--disable", "--local-provider", "--remote"),
    *("--remote-auth-token-env", "--env", "--thread-source", "--cyber-access-program", "--output-schema", "--color"),
    *("-o", "--output-last-message"),
}


class _Word(NamedTuple):
    """A flag with its value, or a plain word, which has no flag."""

    place: int
    flag: str | None
    value: str | None


class CodexArguments:
    """What a command line asks of Codex. Nothing after `--` is a flag or a subcommand."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self._parsed = list(_parse(self.words))
        self._plain = [word for word in self._parsed if word.flag is None]
        self.subcommand = self._plain[0].value if self._plain else None
        self.is_exec = self.subcommand in _EXEC
        self._action = self._plain[1:] if self.is_exec else self._plain

    def has(self, *flags: str) -> bool:
        return any(word.flag in flags for word in self._parsed)

    def values(self, *flags: str) -> list[str]:
        return [word.value for word in self._parsed if word.flag in flags and word.value is not None]

    @property
    def needs_server(self) -> bool:
        return not self.has("-h", "--help", "-V", "--version") and self.subcommand not in _NEED_NO_SERVER

    @property
    def only_inspects(self) -> bool:
        return self.subcommand in _ONLY_INSPECT

    @property
    def opens_screen(self) -> bool:
        """Whether Codex takes over the terminal, and so covers what was printed before it."""
        return self.subcommand not in _HAVE_NO_SCREEN

    @property
    def is_elsewhere(self) -> bool:
        """Whether the chats are kept by another server than the Codex that is started."""
        return self.has("--remote", "--cloud") or self.subcommand == "agents"

    @property
    def profile(self) -> str | None:
        return next(reversed(self.values("-p", "--profile")), None)

    @property
    def takes_our_profile(self) -> bool:
        """A profile of the user's own would replace ours."""
        return self.profile in (None, PROFILE) and self.subcommand not in _TAKE_NO_PROFILE

    @property
    def model(self) -> str | None:
        settings = [setting.partition("=") for setting in self.values("-c", "--config")]
        configured = [value.strip().strip("\"'") for key, _, value in settings if key.strip() == "model"]
        return next(reversed([*configured, *self.values("-m", "--model")]), None)

    @property
    def folder(self) -> str:
        return next(reversed(self.values("-C", "--cd")), ".")

    @property
    def resumes(self) -> bool:
        return [word.value for word in self._action[:1]] == ["resume"] and not self.is_elsewhere

    @property
    def chat_id(self) -> str | None:
        """The id of the chat to resume. A chat may also be given by its name, which is not an id."""
        named = "".join(word.value or "" for word in self._action[1:2])
        return named if re.fullmatch(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}", named) else None

    def resuming(self, chat_id: str) -> "CodexArguments":
        """Return these arguments with a chat's id in the place of `--last`."""
        last = {word.place for word in self._parsed if word.flag == "--last"}
        words = [[] if place in last else [word] for place, word in enumerate(self.words)]
        words[self._action[0].place].append(chat_id)
        return CodexArguments([word for group in words for word in group])

    def profile_flags(self, version: Version | None) -> list[str]:
        """Return the flags that select the gateway's Codex profile.

        A profile rules out Codex's shared background server, and its screen warns of that unless it is told so.
        """
        knows_flag = version is None or version >= _FIRST_WITH_NO_DAEMON
        would_warn = self.opens_screen and not self.is_elsewhere and not self.has("--no-daemon")
        return ["-p", PROFILE] * (self.profile is None) + ["--no-daemon"] * (knows_flag and would_warn)


def version_in(printed: str) -> Version | None:
    number = re.search(r"(\d+)\.(\d+)\.(\d+)", printed)
    version = tuple(map(int, number.groups())) if number else ()
    return version if any(version) else None  # A build from source calls itself 0.0.0.


def check_version(version: Version | None) -> None:
    if version and version < OLDEST_VERSION:
        found, oldest = (".".join(map(str, number)) for number in (version, OLDEST_VERSION))
        raise UserError(
            f"Codex {found} is too old: the oldest that the gateway works with is {oldest}. "
            "Update it with `npm install -g @openai/codex`, then try again."
        )


def _parse(words: list[str]) -> Iterator[_Word]:
    rest = enumerate(words[: words.index("--")] if "--" in words else words)
    for place, word in rest:
        if word in _FLAGS_WITH_VALUE:
            yield _Word(place, word, next(rest, (0, None))[1])
        elif word.startswith("--"):
            flag, _, value = word.partition("=")
            yield _Word(place, flag, value)
        elif word.startswith("-") and word != "-":
            yield _Word(place, word[:2], word[2:].removeprefix("="))
        else:
            yield _Word(place, None, word)
