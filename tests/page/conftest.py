"""A real browser, and `gateway usage --web` as a process."""

import os
import re
import signal

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.harness.programs import PATIENCE_SECONDS, kill_group
from tools import browser as browsers

# Without these, Chromium calls its maker's servers.
QUIET = (
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
)


def launch(playwright):
    """Start the browser with a new, empty profile. As root it does not start with its sandbox."""
    return playwright.chromium.launch(
        executable_path=browsers.installed(), args=QUIET, chromium_sandbox=os.geteuid() != 0
    )


@pytest.fixture(scope="module")
def browser():
    if not browsers.installed():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(browsers.MISSING)
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright, launch(playwright) as browser:
        yield browser


class Command:
    """A running `gateway usage --web`. What it takes for the user's browser only writes down the address."""

    def __init__(self, gateway):
        self.opened = gateway.folder / "opened.txt"
        opener = gateway.folder / "opener"
        opener.write_text(f'#!/bin/sh\necho "$1" > "{self.opened}"\n')
        opener.chmod(0o755)
        # A shell has its background jobs ignore Ctrl-C, and the command would inherit that from the tests.
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        self.process = gateway.spawn("usage", "--web", env={"BROWSER": str(opener)})
        signal.signal(signal.SIGINT, before)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            kill_group(self.process)
        self.process.communicate()

    def next_address(self):
        for line in self.process.stdout:
            if address := re.search(r"http://\S+", line):
                return address[0]
        raise AssertionError(self.process.stderr.read())

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(PATIENCE_SECONDS), self.process.stderr.read()
