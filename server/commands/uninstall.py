"""`gateway uninstall`, which takes back what the gateway has set up on this machine."""

from collections.abc import Callable
from typing import Annotated

from cyclopts import Parameter

from server.commands import setup, terminal
from server.commands.login import sign_out
from translate.core.config import CodexSubscription
from translate.core.failures import Failure
from translate.core.user_error import UserError
from transport.commands import codex_files, leftovers, service
from transport.host import instance, leases, presence
from transport.host.home import APP_NAME, Home
from transport.storage.settings import read_config_file

_PROGRAM = f"""To remove the program itself, use what installed it:
  pipx uninstall {APP_NAME}
  uv tool uninstall {APP_NAME}
If you run it with tools/run, delete the checkout."""


def uninstall(*, purge: bool = False, yes: Annotated[bool, Parameter(alias="-y")] = False) -> None:
    """Undo the set-up of Codex, remove the gateway's Codex profile and the service, and stop the server.

    This asks first. Codex's chats and gateway.toml always stay.

    Parameters
    ----------
    purge
        Also delete the stored keys, logins, usage ledger and logs. Without it, they go only if you say so when asked.
    yes
        Ask nothing.
    """
    home = Home.locate()
    terminal.say("This undoes `gateway setup codex`, removes the Codex profile and the service, and stops the server.")
    if purge:
        terminal.say("It also deletes the stored keys, logins, usage ledger and logs:", "yellow")
        for path in leftovers.stored(home):
            terminal.say(f"  {terminal.short_path(path)}")
    if not yes:
        terminal.confirm("Uninstall?")
        purge = purge or _wants_purge(home)
    # The set-up goes first, since Codex could otherwise start the server again.
    steps = (_undo_setup, _remove_profile, _remove_service, _stop_servers)
    successes = [_attempt(step) for step in steps]
    if not all(successes):
        raise UserError("Not all was undone, and no key, login or usage was deleted. Fix the above, and run it again.")
    if purge:
        _attempt(lambda: _sign_out_of_plans(home))
        leftovers.delete_stored(home)
        terminal.say("Deleted the stored keys, logins, usage ledger and logs.")
    elif leftovers.stored(home):
        terminal.say("Keys, logins and usage are kept. To delete them: gateway uninstall --purge")
    for folder in dict.fromkeys((home.config_folder, home.state_folder)):
        if folder.exists():
            terminal.say(f"Left in place: {terminal.short_path(folder)}")
    terminal.say(f"\n{_PROGRAM}")


def _wants_purge(home: Home) -> bool:
    question = "Also delete the stored keys, logins, usage ledger and logs?"
    return bool(leftovers.stored(home)) and terminal.agrees(question)


def _attempt(step: Callable[[], None]) -> bool:
    """Run a step and report its failure, so that one damaged file does not hold up the other steps."""
    try:
        step()
    except (UserError, Failure, OSError) as error:
        terminal.warn(error)
        return False
    return True


def _undo_setup() -> None:
    setup.codex(undo=True, yes=True)


def _remove_profile() -> None:
    if (path := codex_files.profile_file()).exists():
        path.unlink()
        terminal.say(f"Removed {terminal.short_path(path)}")


def _remove_service() -> None:
    if service.is_installed():
        complaint = service.uninstall()
        terminal.say(f"Removed {terminal.short_path(service.manager().file)}")
        if complaint:
            raise UserError(f"The service could not be stopped: {complaint}")


def _stop_servers() -> None:
    home = Home.locate()
    for server in presence.running(home):
        instance.stop_server(server)
        terminal.say("The server has stopped.")
    if leases.has_clients(home):
        terminal.say("A Codex that uses the gateway is still open. Close it, or it may start the server.", "yellow")


def _sign_out_of_plans(home: Home) -> None:
    for provider_id, provider in read_config_file(home).providers.items():
        if isinstance(provider, CodexSubscription):
            sign_out(home, provider_id, provider, forget=True)
