"""Gathers the facts for `gateway doctor`, without running an inference or refreshing a login."""

import asyncio
import os
import shutil
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from translate.callers.responses.catalog import render_catalog
from translate.callers.responses.picker import Habits, entries
from translate.commands import codex_setup
from translate.commands.doctor import gateway_checks, ledger_checks, program_checks
from translate.commands.doctor.finding import Finding
from translate.core import jsontext
from translate.core.config import CliProvider, Config, KeyedProvider
from translate.core.jsontext import Json
from translate.core.user_error import UserError
from translate.profiles.prices import DAY_SECONDS
from translate.profiles.routes import cli_of
from translate.stages.route.index import ModelIndex
from translate.upstreams.sessions.environment import configured
from transport.commands import codex_files, service
from transport.commands.cap_status import cap_status
from transport.drivers import Upstreams
from transport.host import instance
from transport.host.codex import CodexFacts, ask_codex
from transport.host.home import Home
from transport.host.installation import code_digest, installed_version
from transport.host.programs import output_of, version_number
from transport.registry import Registry
from transport.storage.asked import load_habits
from transport.storage.ledger import read_records


async def examine(home: Home) -> list[Finding]:
    """Run every check, and return the findings in the order in which they are shown."""
    async with Upstreams(home) as upstreams:
        try:
            registry = Registry(upstreams)
        except UserError as error:
            return [Finding("problem", "settings", "Nothing else can be checked until this is fixed.", str(error))]
        config = registry.settings.config
        codex, clis, _ = await asyncio.gather(
            upstreams.codex.facts(), _cli_versions(home, config), registry.discover_quietly(config.providers)
        )
    index, unreadable = registry.index, []
    settings: Json = {}
    status, has_service = None, service.runs_from(home)
    try:
        settings = codex_files.read_toml(codex_files.config_file())
    except UserError as error:
        unreadable.append(Finding("problem", "set-up", "Codex's settings cannot be read.", str(error)))
    try:
        status = instance.server_status(home, config.port)
        is_expected = (has_service or codex_setup.uses_gateway(settings)) and not codex_setup.starts_server(settings)
        server = list(
            gateway_checks.server(status, config.port, installed_version(), code_digest(), is_expected=is_expected)
        )
    except UserError as error:
        server = [Finding("problem", "server", "It cannot be reached or started.", str(error))]
    place = str(home.config_file) if home.config_file.exists() else "no gateway.toml, so providers are detected"
    return [
        *gateway_checks.configuration(index, place),
        *_file_modes(home, config),
        *server,
        *gateway_checks.server_environment(
            status, os.environ, instance.environment_digest(config), has_service=has_service
        ),
        *(gateway_checks.service_keys(index, os.environ) if has_service else ()),
        *gateway_checks.providers(registry.provider_statuses(), status, has_service=has_service),
        *gateway_checks.windows(index),
        *clis,
        program_checks.cli_version("codex", codex.version),
        *await _catalog(index, codex, load_habits(home)),
        *unreadable,
        *program_checks.codex_config(settings, codex_files.provider_table(home, config.port), index, os.environ),
        *_from_ledger(home, config),
    ]


async def _cli_versions(home: Home, config: Config) -> list[Finding]:
    async def ask(provider: CliProvider) -> Finding:
        command = home.program(provider.command)
        printed = await output_of([command, "--version"], os.environ | configured(provider.env, os.environ))
        return program_checks.cli_version(cli_of(provider).name, version_number(printed))

    clis = {provider.command: provider for provider in config.providers.values() if isinstance(provider, CliProvider)}
    return await asyncio.gather(*map(ask, clis.values()))


def _file_modes(home: Home, config: Config) -> list[Finding]:
    keyed = [provider for provider in config.providers.values() if isinstance(provider, KeyedProvider)]
    keys = [home.resolve(provider.api_key_file) for provider in keyed if provider.api_key_file]
    secret = [home.token_file, *keys, *home.logins.glob("*.json")]
    if any(provider.headers or provider.query for provider in keyed):
        secret.append(home.config_file)
    return gateway_checks.file_modes(_modes(secret), _modes([home.config_file, home.config_folder, home.state_folder]))


def _modes(paths: Iterable[Path]) -> dict[str, int]:
    return {str(path): path.stat().st_mode for path in paths if os.path.exists(path)}


async def _catalog(index: ModelIndex, codex: CodexFacts, habits: Habits) -> list[Finding]:
    """Check that the installed Codex accepts the catalog.

    Codex reads a catalog from a file by the same rules as a served one, so no server is needed.
    """
    program = shutil.which("codex")
    if not (program and codex.version and index.listed):
        return []
    with tempfile.NamedTemporaryFile(suffix=".json") as file:
        Path(file.name).write_bytes(jsontext.encode(render_catalog(index, codex.base_prompt, habits)))
        printed = await ask_codex(program, "-c", f"model_catalog_json={jsontext.dumps(file.name)}", "debug", "models")
    rows = (jsontext.parse_object(printed or b"") or {}).get("models", [])
    offered = [entry.name for entry in entries(index, habits) if entry.name in index.listed]
    return [program_checks.catalog(offered, [row.get("slug") for row in rows])]


def _from_ledger(home: Home, config: Config) -> list[Finding]:
    try:
        records = read_records(home.ledger_file, time.time() - DAY_SECONDS)
        return [*ledger_checks.daily_cap(cap_status(home, config)), *ledger_checks.recent_failures(records)]
    except UserError as error:
        return [Finding("warning", "usage", "Requests are not being recorded.", str(error))]
