"""Keeps the user's Claude Code settings free of gateway models, and remembers the pick in their place."""

import contextlib
import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

from msgspec import Struct

from translate.commands import claude_pick, model_choice
from translate.core import jsontext
from translate.core.jsontext import Json
from translate.core.user_error import UserError
from translate.stages.route.index import ModelIndex
from transport.host import files, state_files
from transport.host.home import Home
from transport.host.processes import is_running

_POLL_SECONDS = 0.25


class _Watched(Struct):
    """A settings.json that a launch is using, or was when it crashed."""

    text: str | None  # As it last was without a pick.
    launches: list[int] = []  # Process ids.


class _State(Struct):
    """The format of claude-launch.json."""

    version: Literal[1]
    model: str | None = None  # The last pick.
    default_then: str = ""  # `defaultModel` at that time.
    watched: dict[str, _Watched] = {}  # By path.


def settings_file() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser().absolute() / "settings.json"


def given_settings(value: str | None) -> Json:
    """Return what the user has passed as `--settings`, which is JSON or a file's path."""
    is_path = value is not None and not value.lstrip().startswith("{")
    settings = claude_pick.read(files.read_text(Path(value)) if value is not None and is_path else value)
    if settings is None:
        raise UserError(f"{value if is_path else '--settings'}: not a JSON object.")
    return settings


@contextlib.contextmanager
def passing(settings: Json) -> Iterator[str]:
    """Yield the path of a private file with these settings. The user's part of them may hold secrets."""
    with tempfile.NamedTemporaryFile(prefix="gateway-claude-", suffix=".json") as file:
        file.write(jsontext.encode(settings))
        file.flush()
        yield file.name


def saved_model(home: Home, index: ModelIndex) -> model_choice.Saved:
    """Return the last pick, after undoing any that a crashed launch has left."""
    with _state(home) as state:
        for path in list(state.watched):
            with contextlib.suppress(OSError, UserError):  # The record stays, for another try.
                _settle(state, path, index, None)
        return model_choice.Saved(state.model, state.default_then)


@contextlib.contextmanager
def undoing_picks(home: Home, index: ModelIndex, default_row: str, warn: Callable[[str], None]) -> Iterator[None]:
    """Undo each pick as soon as it is made, so that plain `claude` also works in another window meanwhile."""
    path, ended = settings_file(), threading.Event()

    def settle(*, is_leaving: bool = False) -> None:
        with _state(home) as state:
            watched = state.watched.setdefault(str(path), _Watched(files.text_to_edit(path)))
            watched.launches = [pid for pid in watched.launches if pid != os.getpid()]
            if not is_leaving:
                watched.launches.append(os.getpid())
            _settle(state, str(path), index, default_row)

    def watch() -> None:
        seen = None
        while not ended.wait(_POLL_SECONDS):
            if (stamp := files.stamp(path)) != seen:
                with contextlib.suppress(OSError, UserError):  # Claude Code has the screen. The last try reports.
                    settle()
                    seen = stamp

    settle()
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()
        try:
            settle(is_leaving=True)
        except (OSError, UserError) as error:
            warn(f'Check that "model" in {path} names no gateway model, as it could not be put back: {error}')


def _settle(state: _State, path: str, index: ModelIndex, default_row: str | None) -> None:
    watched, now = state.watched[path], files.text_to_edit(Path(path))
    if undone := claude_pick.undo(watched.text, now, index, default_row):
        files.save_edit(Path(path), now, undone.text)
        now, state.model, state.default_then = undone.text, undone.model, model_choice.default_name(index.config)
    if claude_pick.read(now) is not None:
        watched.text = now
    if not any(map(is_running, watched.launches)):
        del state.watched[path]


@contextlib.contextmanager
def _state(home: Home) -> Iterator[_State]:
    """Yield the state to one launch at a time, and store what it changes."""
    file = home.claude_launches_file
    with state_files.locked(file.with_suffix(".lock")):
        state = state_files.load(file, _State, tolerated=FileNotFoundError) or _State(1)
        before = jsontext.encode(state)
        yield state
        if jsontext.encode(state) != before:
            state_files.store(file, state)
