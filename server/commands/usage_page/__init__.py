"""`gateway usage --web`, which serves one read-only page for as long as the command runs."""

import contextlib
import threading
import webbrowser

from server.commands import terminal
from server.commands.usage_page.site import Site
from server.commands.usage_page.source import Source
from transport.host.home import Home


def open_page(days: int) -> None:
    """Serve the page, open it in a browser and print its address. This returns at Ctrl-C."""
    source = Source(Home.locate(), days)
    with terminal.progress("Reading the ledger"):
        source.view({})  # A ledger or a configuration that cannot be read is reported here, before a browser opens.
    with Site(source.view, _offer_again) as site, contextlib.suppress(KeyboardInterrupt):
        terminal.say(f"Your usage is at {site.address('terminal')}")
        terminal.say("The address works once. The page stays current until you press Ctrl-C.", "dim")
        # Some browsers return only when they are closed.
        threading.Thread(target=webbrowser.open, args=(site.address("browser"),), daemon=True).start()
        site.serve_forever()


def _offer_again(address: str) -> None:
    terminal.say(f"For another tab: {address}", "dim")
