"""`gateway logs`, which prints the end of the server's log."""

from server.commands import terminal
from translate.core.user_error import UserError
from transport.host.home import Home
from transport.host.log_reader import read_lines


def logs(*, follow: bool = False, lines: int = 50) -> None:
    """Print the end of the server's log, which holds no prompt and no key.

    Parameters
    ----------
    follow
        Go on printing new lines, until Ctrl-C.
    lines
        How many earlier lines to print, in place of 50.
    """
    if lines < 0:
        raise UserError("--lines cannot be negative.")
    path = Home.locate().log_file
    if not path.exists():
        terminal.warn(f"There is no log yet. The server will write it to {terminal.short_path(path)}.")
    for line in read_lines(path, lines, follow=follow):
        print(terminal.safe(line), flush=True)
