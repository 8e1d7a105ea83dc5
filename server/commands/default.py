"""`gateway default`, which shows or sets the model that new chats start with."""

from server.commands import terminal
from server.commands.advice import NOTHING_FOUND
from server.commands.models import known_models
from translate.commands import editing, model_choice
from translate.core.quoting import quoted
from translate.core.turn import Target
from translate.core.user_error import UserError
from translate.stages.route.index import ModelIndex
from transport.commands import codex_files, launches
from transport.host import files
from transport.host.home import Home
from transport.storage.settings import save_config_file


def default(model: str | None = None, /) -> None:
    """Show or set the model that `gateway codex` starts with.

    Parameters
    ----------
    model
        A name from `gateway models`, or an alias. It is saved as defaultModel in gateway.toml.
    """
    home = Home.locate()
    index, _ = known_models(home)
    if model is not None:
        _set(home, index, model)
    elif target := model_choice.starting_model(launches.saved_model(home), index) or index.default():
        terminal.say(target.slug)
    else:
        raise UserError(NOTHING_FOUND)


def _set(home: Home, index: ModelIndex, model: str) -> None:
    target = _usable(index, model)
    # A bare name is saved in full, since it stops working once a second provider lists it.
    name = model if model in index.config.aliases else target.slug
    before = files.text_to_edit(home.config_file)
    with files.naming(home.config_file):
        after = editing.with_default(before or "", name)
    save_config_file(home, before, after)
    launches.note_default(home, "")  # Even an unchanged default now outranks an earlier choice in /model.
    terminal.say(f"`gateway codex` now starts with {target.slug}.", "green")
    if codex_files.is_set_up() and index.find(str(codex_files.users_settings().get("model"))) != target:
        terminal.say("Plain `codex` keeps the model in its own config.toml. Change that one with /model.")


def _usable(index: ModelIndex, model: str) -> Target:
    target = index.resolve(model)
    if target.provider_id in index.discovered and target.slug not in index.listed:
        raise UserError(
            f"{target.provider_id} does not list {quoted(target.model)}. See `gateway models {target.provider_id}`, "
            f"or offer it all the same: gateway add {target.provider_id} --model MODEL"
        )
    if target.info.supports_tools is False:
        raise UserError(f"{quoted(target.slug)} cannot call tools, which Codex needs. Choose another model.")
    return target
