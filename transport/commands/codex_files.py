"""Reads and writes Codex's settings files, and the receipts from which a set-up is undone."""

import os
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from translate.commands import codex_settings, codex_setup
from translate.commands.codex_setup import Receipt
from translate.core import jsontext
from translate.core.jsontext import Json
from translate.core.user_error import UserError
from translate.settings.toml_lines import parse_toml
from transport.host import files, state_files
from transport.host.home import Home
from transport.host.instance import own_command


class _Receipts(Struct):
    """The format of codex-setup.json: a receipt for each config.toml, by path."""

    version: Literal[1]
    files: dict[str, Receipt]


def codex_home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser().absolute()


def provider_table(home: Home, port: int) -> Json:
    """Return the table that describes the gateway in Codex's settings.

    Codex may be started without the gateway's environment, so the token command names the port and the folders.
    """
    folders = ["--config-folder", str(home.config_folder), "--state-folder", str(home.state_folder)]
    return codex_settings.provider_table(port, [*own_command(), "token", "--start", "--port", str(port), *folders])


def read_toml(path: Path) -> Json:
    text = files.text_to_edit(path)
    with files.naming(path):
        return parse_toml(text or "")


def config_file() -> Path:
    return codex_home() / "config.toml"


def users_settings(profile: str | None = None) -> Json:
    """Return the user's config.toml, or a profile of theirs. A broken file is left for Codex to report."""
    try:
        return read_toml(profile_file(profile) if profile else config_file())
    except UserError:
        return {}


def is_set_up() -> bool:
    return codex_setup.uses_gateway(users_settings())


def has_login() -> bool:
    """Whether Codex has a login of its own, in its file or in the system's keyring. The login is never opened."""
    return (codex_home() / "auth.json").exists() or "cli_auth_credentials_store" in users_settings()


def profile_file(name: str = codex_settings.PROFILE) -> Path:
    return codex_home() / f"{name}.config.toml"


def update_profile(provider: Json, model: Json) -> Json:
    """Write the gateway's Codex profile, and return its settings.

    Launches that race all write the same text, so it does not matter which one wins.
    """
    path = profile_file()
    before = files.text_to_edit(path) or ""
    with files.naming(path):
        after = codex_setup.profile(before, provider, model, users_settings())
    if after != before:
        files.write_atomically(path, after.encode())
    return parse_toml(after)


def load_receipt(home: Home) -> Receipt | None:
    return (_receipts(home) or {}).get(str(config_file()))


def store_receipt(home: Home, receipt: Receipt | None) -> None:
    """Store or drop the receipt for this config.toml. A damaged file is set aside, as a person may still read it."""
    earlier = _receipts(home)
    if earlier is None:
        home.receipts_file.replace(damaged_receipts_file(home))
    receipts = {path: kept for path, kept in ((earlier or {}) | {str(config_file()): receipt}).items() if kept}
    state_files.store(home.receipts_file, _Receipts(1, receipts))


def damaged_receipts_file(home: Home) -> Path:
    return home.receipts_file.with_suffix(".damaged")


def _receipts(home: Home) -> dict[str, Receipt] | None:
    """Return the receipts, or None if their file is damaged."""
    try:
        return msgspec.json.decode(home.receipts_file.read_bytes(), type=_Receipts).files
    except FileNotFoundError:
        return {}
    except jsontext.UNREADABLE:
        return None
