"""The work of `gateway claude`: it settles the model, and stays as Claude Code's parent to undo its picks."""

import os
from collections.abc import Sequence
from typing import NoReturn

from server.commands.launch_model import ModelSearch, warn, why_no_model
from translate.commands import claude_models, claude_settings, model_choice
from translate.commands.claude_arguments import ClaudeArguments
from translate.core.config import Config
from translate.core.turn import Target
from translate.core.user_error import UserError
from translate.records.status import ProviderStatus
from translate.stages.route.index import ModelIndex
from transport.commands import claude_files, foreground
from transport.host import leases
from transport.host.home import Home
from transport.storage.asked import load_habits
from transport.storage.listings import load_listings
from transport.storage.settings import load_settings


class _Search(ModelSearch):
    """Looks only among the providers that can serve Claude Code."""

    client = model_choice.CLAUDE_CODE

    def _give_up(self, failed: Sequence[ProviderStatus]) -> NoReturn:
        serving = [entry for entry in failed if entry.id in self.index.config.providers]
        raise UserError(why_no_model(serving) or claude_models.NONE_CAN_SERVE)

    def _reload(self) -> None:
        self.index = ModelIndex(claude_models.without_plans(self._config), load_listings(self._home))


def launch(program: str, arguments: ClaudeArguments) -> int:
    """Run Claude Code to its end, and return its exit status."""
    home = Home.locate()
    config = load_settings(home).config
    users = claude_files.given_settings(arguments.settings)
    start, index = _settle_model(home, config, arguments.model or users.get("model"))
    lineup = claude_models.lineup(index, load_habits(home), start)
    for note in claude_models.notes(start):
        warn(note)
    environ = claude_settings.environment(os.environ, config.port, home.token(), lineup.name_of(start))
    with (
        claude_files.passing(claude_settings.settings(lineup, index, users)) as settings,
        claude_files.undoing_picks(home, index, start.slug, warn),
    ):
        # Without this flag, a resumed chat stays with its own model.
        model = ["--model", lineup.name_of(start)] if arguments.model else []
        command = [program, "--settings", settings, *model, *arguments.others]
        return foreground.run_in_foreground(command, environ)


def _settle_model(home: Home, config: Config, asked: object) -> tuple[Target, ModelIndex]:
    everything = ModelIndex(config, load_listings(home))
    saved = claude_files.saved_model(home, everything)
    leases.register_client(home)
    search = _Search(home, config, may_run_ahead=False)
    if isinstance(asked, str) and asked != "default":
        name = claude_models.plain_name(asked)
        claude_models.check_served(name, everything)
        return search.asked(name) or search.index.resolve(name), search.index
    chosen = model_choice.chosen_name(saved, config)
    default = everything.find(chosen or "")
    is_plan = default is not None and not claude_models.can_serve(default.provider)
    name = (saved.model if is_plan else chosen) or ""
    start = search.chosen(name, may_ask=True) if name else search.default()
    if is_plan and not name:
        warn(f"Your defaultModel cannot serve Claude Code, which starts with {start.slug}.")
    return start, search.index
