"""Codex's own settings files."""

import os
from pathlib import Path

import tomlkit
from tomlkit.exceptions import TOMLKitError

from translate import codex_settings
from translate.failures import UserError
from translate.jsontext import Json
from transport import files
from transport.home import Home
from transport.instance import own_command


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
