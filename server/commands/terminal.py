"""Output for a person at a terminal, and plain text in a pipe. What is printed is never read as markup."""

import contextlib
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from translate.core.user_error import UserError

_PIPE_WIDTH = 400
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def safe(text: object) -> str:
    """Replace control characters, so that text from a server, such as a model's name, cannot steer the terminal."""
    return _CONTROL.sub("?", str(text))


def styled(text: object, style: str = "") -> Text:
    return text if isinstance(text, Text) else Text(safe(text), style)


def say(text: object = "", style: str = "") -> None:
    console().print(styled(text, style), soft_wrap=True)


def warn(text: object) -> None:
    print(safe(text), file=sys.stderr)


def table(
    columns: Sequence[str], rows: Iterable[Sequence[object]], *, numeric: Sequence[str] = (), header: bool = True
) -> None:
    grid = Table(box=None, pad_edge=False, header_style="bold", show_header=header)
    for column in columns:
        grid.add_column(column, justify="right" if column in numeric else "left", overflow="fold")
    for row in rows:
        grid.add_row(*map(styled, row))
    canvas = console()
    with canvas.capture() as drawn:
        canvas.print(grid)
    print("\n".join(line.rstrip() for line in drawn.get().splitlines()), flush=True)


def bar(share: float, width: int, style: str) -> Text:
    """Draw a share from 0 to 1 as a bar. A share above zero fills at least one cell."""
    filled = min(width, max(round(share * width), 1)) if share > 0 else 0
    return Text.assemble(("█" * filled, style), ("░" * (width - filled), "bright_black"))


def short_path(path: Path) -> str:
    return f"~/{path.relative_to(Path.home())}" if path.is_relative_to(Path.home()) else str(path)


def agrees(question: str) -> bool:
    return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")


def confirm(question: str) -> None:
    if not sys.stdin.isatty():
        raise UserError("Nothing was changed: there is no terminal to ask at. Add --yes to go ahead.")
    if not agrees(question):
        raise UserError("Nothing was changed.")


@contextlib.contextmanager
def progress(what: str) -> Iterator[None]:
    if sys.stderr.isatty():
        with Console(stderr=True).status(styled(what)):
            yield
    else:
        yield


def console() -> Console:
    return Console(width=None if sys.stdout.isatty() else _PIPE_WIDTH, highlight=False)
