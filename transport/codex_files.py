"""Codex's own settings files."""

import os
from pathlib import Path
from typing import Literal

import msgspec
import tomlkit
from msgspec import Struct
from tomlkit.exceptions import TOMLKitError

from translate import codex_settings, jsontext
from translate.codex_setup import Receipt
from translate.failures import UserError
from translate.jsontext import Json
from transport import files
from transport.home import Home
from transport.instance import own_command


class _Receipts(Struct):
    """The format of codex-setup.json: a receipt for each config.toml, by path."""

    version: Literal[1]
    files: dict[str, Receipt]


def codex_home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser().absolute()


def provider_table(home: Home, port: int) -> Json:
    """Codex may be started without our environment, so the command names the token's file."""
    return codex_settings.provider_table(port, [*own_command(), "token", "--file", str(home.token_file)])


def read_toml(path: Path) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(files.read_text(path) if path.exists() else "")
    except TOMLKitError as error:
        raise UserError(f"{path}: not valid TOML: {error}. Fix the syntax there.") from None


def config_file() -> Path:
    return codex_home() / "config.toml"


def profile_file() -> Path:
    return codex_home() / f"{codex_settings.PROFILE}.config.toml"


def update_profile(provider: Json, model: Json) -> tomlkit.TOMLDocument:
    """Codex's /model saves to the profile too, so a model that is there stays, and its effort with it."""
    path = profile_file()
    profile = read_toml(path)
    before = profile.as_string()
    if "model" not in profile:
        profile.update({key: value for key, value in model.items() if key not in profile})
    profile["model_provider"] = codex_settings.PROVIDER_ID
    table = profile.setdefault("model_providers", tomlkit.table(is_super_table=True))
    ours = table.setdefault(codex_settings.PROVIDER_ID, tomlkit.table())
    ours.update({key: value for key, value in provider.items() if ours.get(key) != value})
    if profile.as_string() != before:
        files.write_atomically(path, profile.as_string().encode())
    return profile


def load_receipt(home: Home) -> Receipt | None:
    return _receipts(home).get(str(config_file()))


def store_receipt(home: Home, receipt: Receipt | None) -> None:
    receipts = {path: kept for path, kept in (_receipts(home) | {str(config_file()): receipt}).items() if kept}
    files.write_atomically(home.receipts_file, jsontext.encode(_Receipts(1, receipts)))


def _receipts(home: Home) -> dict[str, Receipt]:
    try:
        return msgspec.json.decode(home.receipts_file.read_bytes(), type=_Receipts).files
    except (FileNotFoundError, *jsontext.UNREADABLE):
        return {}
