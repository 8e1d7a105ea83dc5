"""Takes the picture of the usage page that the README shows, from a made-up month.

Run `.venv/bin/python -m tools.picture_usage` after `tools/check` has installed what it needs.
"""

import contextlib
import os
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from unittest import mock

from playwright.sync_api import sync_playwright

from server.commands.usage_page.site import Site
from server.commands.usage_page.source import Source
from tests.page import month
from tests.page.conftest import launch
from translate.records.accounting import Record
from translate.records.status import SessionStatus, Status
from transport.host.home import Home

PICTURE = Path(__file__).parents[1] / "docs" / "usage.png"
CONFIG = """
limits.dailyDollars = 10
providers.claude.type = "claude-subscription"
providers.copilot.type = "copilot-subscription"
providers.anthropic = { type = "anthropic-api", apiKeyEnv = "ANTHROPIC_API_KEY" }
"""
SERVER = Status(
    version="",
    pid=0,
    started_at=time.time() - 11_500,
    on_demand=False,
    environment="",
    discovering=False,
    requests=1,
    config_problem=None,
    providers=[],
    sessions=[
        SessionStatus("claude", "claude-opus-4-6", None, "running", 0),
        SessionStatus("copilot", "gpt-5.4", None, "finished", 250),
    ],
)


@contextlib.contextmanager
def made_up_site(records: Iterable[Record]) -> Iterator[Site]:
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.dict(os.environ, GATEWAY_HOME=folder),
        mock.patch("transport.host.instance.server_status", return_value=SERVER),
    ):
        home = Home.locate()
        home.config_file.write_text(CONFIG)
        month.write(home.ledger_file, records)
        month.write_limits(home.state_folder)
        with Site(Source(home, 30).view, print) as site:
            threading.Thread(target=site.serve_forever, daemon=True).start()
            yield site
            site.shutdown()


if __name__ == "__main__":
    with made_up_site(month.month()) as site, sync_playwright() as playwright, launch(playwright) as browser:
        tab = browser.new_page(viewport={"width": 1160, "height": 800}, color_scheme="dark")
        tab.goto(site.address("browser"))
        last = tab.locator("#waste").bounding_box()
        tab.screenshot(path=PICTURE, full_page=True, clip={"x": 0, "y": 0, "width": 1160, "height": last["y"] - 1})
