"""Output for a person at a terminal, and plain text in a pipe. What is printed is never read as markup."""

import contextlib
import re
import sys
from collections.abc import Iterable, Iterator, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

_PIPE_WIDTH = 400
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def safe(text: object) -> str:
    """A model's name comes from a server, and must not be able to steer the terminal."""
    return _CONTROL.sub("?", str(text))


def say(text: object = "", style: str = "") -> None:
    _console().print(Text(safe(text), style), soft_wrap=True)


def warn(text: object) -> None:
    print(safe(text), file=sys.stderr)


def table(columns: Sequence[str], rows: Iterable[Sequence[object]], *, numeric: Sequence[str] = ()) -> None:
    grid = Table(box=None, pad_edge=False, header_style="bold")
    for column in columns:
        grid.add_column(column, justify="right" if column in numeric else "left", overflow="fold")
    for row in rows:
        grid.add_row(*(Text(safe(cell)) for cell in row))
    _console().print(grid)


@contextlib.contextmanager
def progress(what: str) -> Iterator[None]:
    if sys.stderr.isatty():
        with Console(stderr=True).status(Text(safe(what))):
            yield
    else:
        yield


def _console() -> Console:
    return Console(width=None if sys.stdout.isatty() else _PIPE_WIDTH, highlight=False)
