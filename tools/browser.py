"""Finds the browser in which the usage page is tested. None is ever downloaded."""

import shutil
from pathlib import Path

MISSING = "The usage page's browser tests need Chromium, Chrome or Edge, and none is installed."

_COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge")
_MAC_APPS = ("Chromium", "Google Chrome", "Microsoft Edge")
_MAC_FOLDERS = (Path("/Applications"), Path.home() / "Applications")


def installed() -> str | None:
    apps = (f"{folder}/{app}.app/Contents/MacOS/{app}" for folder in _MAC_FOLDERS for app in _MAC_APPS)
    return next(filter(None, map(shutil.which, (*_COMMANDS, *apps))), None)
