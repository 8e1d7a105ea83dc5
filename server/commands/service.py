"""`gateway service`, which runs the server as a service that starts at login."""

import os

from cyclopts import App

from server.commands import terminal
from translate.commands import codex_setup
from translate.commands.service import left_behind
from translate.core.user_error import UserError
from transport.commands import codex_files, service
from transport.host import instance, leases
from transport.host.home import Home
from transport.storage.settings import load_settings

HELP = "Have the server start at each login, for programs other than Codex."

app = App(name="service", help=HELP)


@app.command
def install() -> None:
    """Start the server now and at each login, as a systemd user unit or a launchd agent.

    Codex needs no service, since it starts the server itself. The service gets this shell's PATH but none of its API
    keys. Run this again after PATH has changed.
    """
    home = Home.locate()
    config = load_settings(home).config
    running = instance.server_status(home, config.port)
    if running and (running.on_demand or running.in_background) and not leases.has_clients(home):
        instance.stop_server(running)
    with terminal.progress("Starting the service"):
        service.install(home)
        status = instance.wait_for_server(home, config.port)
    if status is None:
        raise UserError("The service is installed, but its server does not answer. Run `gateway serve` to see why.")
    terminal.say(f"Installed {terminal.short_path(service.manager().file)}", "green")
    if running and status.pid == running.pid:
        terminal.say("Another gateway server is in use on the port. The service takes over when that one ends.")
    else:
        terminal.say(f"The gateway is running on port {config.port}, and starts at each login.")
    for note in left_behind(config, os.environ):
        terminal.say(" ".join(note), "yellow")
    if not codex_files.is_set_up():
        terminal.say("Next, for plain `codex`, the desktop app and editors: gateway setup codex")


@app.command
def uninstall() -> None:
    """Stop the service and remove it. Settings, keys and usage stay."""
    if not service.is_installed():
        terminal.say("No service is installed.")
        return
    complaint = service.uninstall()
    terminal.say(f"Removed {terminal.short_path(service.manager().file)}", "green")
    if codex_setup.starts_server(codex_files.users_settings()):
        terminal.say("Plain `codex` still uses the gateway, and starts its server when it needs it.")
    elif codex_files.is_set_up():
        terminal.say("Plain `codex` still needs the server. To have Codex start it: gateway setup codex", "yellow")
    if complaint:
        raise UserError(f"The service could not be stopped: {complaint}\nIf its server still runs: gateway stop")
