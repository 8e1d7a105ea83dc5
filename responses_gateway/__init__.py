"""The entry point of the installed `gateway` command, under a name that no user's project has."""

import os
import sys


def main() -> None:
    """Run the command, with the user's folders last in the search for modules.

    With `PYTHONPATH=.`, a project's own `server.py` or `translate.py` would otherwise be imported in place of ours.
    """
    root = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    users = set(map(_absolute, os.environ.get("PYTHONPATH", "").split(os.pathsep))) - {root}
    sys.path.sort(key=lambda folder: _absolute(folder) in users)

    from server import cli

    cli.main()


def _absolute(folder: str) -> str:
    try:
        return os.path.abspath(folder)
    except OSError:  # The working folder has been deleted.
        return folder
