"""The gateway's edits to Codex's settings: its own profile, and the lasting change to config.toml with its undoing."""

import difflib

from msgspec import Struct, structs

from translate.commands.codex_settings import (
    PROVIDER_ID,
    PROVIDER_NAME,
    SEARCH_SWITCHES,
    search_switches,
    with_users_choice,
)
from translate.core.config import Config, KeyedProvider
from translate.core.jsontext import Json
from translate.core.user_error import UserError
from translate.settings.toml_lines import KeyPath, TomlLines, value_at

_OUR_TABLE = ("model_providers", PROVIDER_ID)
# Once the gateway is the provider, Codex's /model writes a gateway model's name and effort to the last two.
_OUR_KEYS = ("model_provider", "model", "model_reasoning_effort")


class Receipt(Struct, frozen=True):
    """The record of a set-up, from which it can be undone."""

    replaced: dict[str, str] = {}  # The user's own lines that the set-up replaced, by key.
    written: Json = {}  # The values that the set-up wrote.
    made_file: bool = False
    switches: tuple[KeyPath, ...] = ()  # The switches that the set-up added. It replaces none.
    made_tables: tuple[KeyPath, ...] = ()  # The tables that it made for them.


def uses_gateway(settings: Json) -> bool:
    return settings.get("model_provider") == PROVIDER_ID


def our_provider(settings: Json) -> Json | None:
    providers = settings.get("model_providers")
    table = providers.get(PROVIDER_ID) if isinstance(providers, dict) else None
    return table if isinstance(table, dict) and table.get("name") == PROVIDER_NAME else None


def auth_arguments(provider: Json | None) -> list[object]:
    """Return the arguments of a provider's auth command, or none if its table has no such command."""
    auth = (provider or {}).get("auth")
    arguments = auth.get("args") if isinstance(auth, dict) else None
    return arguments if isinstance(arguments, list) else []


def starts_server(settings: Json) -> bool:
    """Return whether plain Codex starts the server. The auth command that 0.1.0 wrote only prints the token."""
    return uses_gateway(settings) and "--start" in auth_arguments(our_provider(settings))


def set_up(text: str | None, provider: Json, model: Json, earlier: Receipt | None) -> tuple[str, Receipt]:
    """Return the text of Codex's config.toml with the gateway as its provider, and the receipt for the change.

    `text` is None if there is no file. A second set-up keeps the first one's receipt.
    """
    file = TomlLines(text or "")
    providers = file.values.get("model_providers")
    if isinstance(providers, dict) and PROVIDER_ID in providers and not our_provider(file.values):
        raise UserError(f"another provider already has the id '{PROVIDER_ID}'. Rename it, then try again.")
    written = {"model_provider": PROVIDER_ID} | model
    if uses_gateway(file.values):
        receipt = earlier or Receipt()
    else:
        receipt = Receipt({key: line for key in _OUR_KEYS if (line := file.line((key,)))}, written, text is None)
    file.put((), written)
    for path in search_switches(file.values):
        made = [path[:-1]] if path[:-1] and not file.has_header(path[:-1]) else []
        if not file.add(path, True):
            break
        receipt = structs.replace(
            receipt, switches=(*receipt.switches, path), made_tables=(*receipt.made_tables, *made)
        )
    file.put(_OUR_TABLE, with_users_choice(provider, file.values))
    return file.checked_text("[model_providers.ID]"), receipt


def profile(text: str, provider: Json, model: Json, own: Json) -> str:
    """Return the text of the Codex profile that `gateway codex` uses.

    Codex's /model saves to it. A `model` that is given replaces the saved one, with its effort. A profile overrides
    `own`, the user's config.toml, so a switch that they turn off there leaves the profile.
    """
    file = TomlLines(text)
    if "model" not in file.values:  # An effort without a model was written by hand.
        model = {key: model[key] for key in model if key not in file.values}
    elif model and "model_reasoning_effort" not in model:
        file.remove(("model_reasoning_effort",))
    file.put((), model | {"model_provider": PROVIDER_ID})
    for path in SEARCH_SWITCHES:
        if value_at(own, path) is False and value_at(file.values, path) is True:
            file.remove(path)
    for path in search_switches(own, file.values):
        file.add(path, True)
    file.put(_OUR_TABLE, with_users_choice(provider, own, file.values))
    return file.checked_text("[model_providers.ID]")


def knows_way_back(settings: Json, receipt: Receipt | None) -> bool:
    """Whether an undoing can tell which model and provider the user had. A renewal's receipt alone does not say."""
    return not uses_gateway(settings) or bool(receipt and receipt.written)


def shell_only_keys(config: Config) -> list[str]:
    """Return a warning for each key that a server lacks if an app, and not a shell, has started it."""
    return [
        f"${provider.api_key_env} lives only in the shell, so {name} may fail in the desktop app and editors. "
        f"To store the key: gateway add {name}"
        for name, provider in config.providers.items()
        if isinstance(provider, KeyedProvider) and provider.api_key_env
    ]


def undo(text: str, receipt: Receipt) -> str | None:
    """Return the text of config.toml without the set-up, or None if the set-up made the file and it is now empty.

    If the user has moved to another provider since, what they chose for it stays.
    """
    file = TomlLines(text)
    for key in _OUR_KEYS:
        if uses_gateway(file.values) or (key in receipt.written and file.values.get(key) == receipt.written[key]):
            if key in receipt.replaced:
                file.put_line((key,), receipt.replaced[key])
            else:
                file.remove((key,))
    if our_provider(file.values):
        file.remove(_OUR_TABLE)
    for path in receipt.switches:
        if value_at(file.values, path) is True:
            file.remove(path)
    for table in receipt.made_tables:
        file.remove_if_empty(table)
    return None if receipt.made_file and not file.text().strip() else file.text()


def changed_lines(before: str, after: str) -> list[str]:
    """Return the lines that were added or removed.

    Lines around the change are left out, since they may hold the user's secrets.
    """
    lines = difflib.unified_diff(_lines(before), _lines(after), n=0, lineterm="")
    return [f"{line[0]} {line[1:]}" for line in list(lines)[2:] if not line.startswith("@@") and line[1:].strip()]


def _lines(text: str) -> list[str]:
    return text.removeprefix("\ufeff").splitlines()
