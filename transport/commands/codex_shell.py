"""The environment for a server that Codex starts. A desktop app or an editor has little of the shell's."""

import os

from translate.commands import service
from translate.core.user_error import UserError
from transport.host import state_files
from transport.host.home import Home


def remember(home: Home) -> None:
    """Store the variables of this shell that a service would get. None of them is a secret."""
    variables = {name: value for name, value in service.environment(os.environ).items() if value.isprintable()}
    state_files.store(home.shell_file, variables)


def restore(home: Home) -> None:
    """Add the stored variables to this process's. Its own win, and its own PATH is searched first."""
    if (stored := state_files.load(home.shell_file, dict[str, str])) is None:
        return
    path = os.pathsep.join(filter(None, (os.environ.get("PATH"), stored.get("PATH"))))
    os.environ.update(service.environment(stored) | dict(os.environ) | {"PATH": path})


def point_at(home: Home, port: int | None) -> None:
    """Make this process, and the server that it starts, find this home and this port."""
    if port is not None:
        os.environ["GATEWAY_PORT"] = str(port)
    if Home.locate() == home:
        return
    if home.config_folder == home.state_folder:
        os.environ["GATEWAY_HOME"] = str(home.state_folder)
    else:
        os.environ.pop("GATEWAY_HOME", None)
        os.environ.update(XDG_CONFIG_HOME=str(home.config_folder.parent), XDG_STATE_HOME=str(home.state_folder.parent))
    if Home.locate() != home:
        raise UserError("These are not the folders of a gateway. Run `gateway setup codex` again.")
