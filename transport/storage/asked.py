"""The models that Codex was started with. Codex reads its catalog first, so their rows must be there by then."""

import contextlib
from typing import Literal

import msgspec

from translate.callers.responses.picker import Habits
from transport.host import state_files
from transport.host.home import Home

REMEMBERED_NAMES = 50


class _Stored(msgspec.Struct):
    """The format of asked-models.json."""

    version: Literal[1]
    names: list[str]


def load_asked(home: Home) -> list[str]:
    """Return the names, the latest last. A damaged file counts as empty, since the next start makes it again."""
    stored = state_files.load(home.asked_file, _Stored)
    return stored.names if stored else []


def load_habits(home: Home, earlier: Habits | None = None) -> Habits:
    """Return what the user has asked for and used. While the ledger cannot be read, its earlier answer stands."""
    from transport.storage.ledger import models_used_lately  # A launch does without SQLite.

    used = models_used_lately(home.ledger_file)
    return Habits((earlier or Habits()).used if used is None else used, frozenset(load_asked(home)))


def ask_for_row(home: Home, name: str) -> None:
    """Have the next catalog that the server sends hold a row under this name, if any provider serves it."""
    if load_asked(home)[-1:] == [name]:
        return
    # A full disk must not keep Codex from starting, and most models have a row anyway.
    with contextlib.suppress(OSError), state_files.locked(home.models_lock):
        known = load_asked(home)
        if name.isprintable() and known[-1:] != [name]:
            names = [*(other for other in known if other != name), name]
            state_files.store(home.asked_file, _Stored(1, names[-REMEMBERED_NAMES:]))
