"""Installing and removing the service, through the system's own service manager."""

import os
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from translate.commands import service
from translate.core.user_error import UserError
from transport.host import files
from transport.host.home import Home
from transport.host.installation import own_command


@dataclass(frozen=True)
class Manager:
    """The service file and the commands of one service manager, systemd or launchd."""

    file: Path
    render: Callable[[Sequence[str], Mapping[str, str]], bytes]
    load: Sequence[Sequence[str]]
    unload: Sequence[str]  # This command fails when nothing is loaded, which is not an error.
    restart: Sequence[str]  # It also starts a service that is stopped.
    after_removal: Sequence[Sequence[str]] = ()


def manager() -> Manager:
    return launchd() if sys.platform == "darwin" else systemd()


def systemd() -> Manager:
    unit, control = f"{service.NAME}.service", ("systemctl", "--user")
    return Manager(
        file=Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd" / "user" / unit,
        render=service.systemd_unit,
        load=[(*control, "daemon-reload"), (*control, "enable", "--now", unit)],
        unload=(*control, "disable", "--now", unit),
        restart=(*control, "restart", unit),
        after_removal=[(*control, "daemon-reload")],
    )


def launchd() -> Manager:
    file, domain = Path.home() / "Library" / "LaunchAgents" / f"{service.NAME}.plist", f"gui/{os.getuid()}"
    return Manager(
        file=file,
        render=service.launchd_agent,
        load=[("launchctl", "bootstrap", domain, str(file))],
        unload=("launchctl", "bootout", domain, str(file)),
        restart=("launchctl", "kickstart", "-k", f"{domain}/{service.NAME}"),
    )


def is_installed() -> bool:
    return manager().file.exists()


def runs_from(home: Home) -> bool:
    """Return whether a service is installed for this home, and not for another GATEWAY_HOME."""
    return is_installed() and service.has_home(manager().file.read_bytes(), home.environment().get("GATEWAY_HOME"))


def restart() -> None:
    command = manager().restart
    if complaint := _run(command):
        raise UserError(f"`{' '.join(command)}` failed: {complaint}\nTo repair the service: gateway service install")


def install(home: Home) -> None:
    """Write the service file and start the service. A first installation that fails leaves no file behind."""
    system, was_installed = manager(), is_installed()
    content = system.render([*own_command(), "serve"], service.environment(os.environ | home.environment()))
    if was_installed:
        _run(system.unload)
    files.write_atomically(system.file, content)
    for command in system.load:
        if complaint := _run(command):
            if not was_installed:
                system.file.unlink()
            advice = "Without a service, keep `gateway serve` running, or use `gateway codex`."
            raise UserError(f"`{' '.join(command)}` failed: {complaint}\n{advice}")


def uninstall() -> str | None:
    """Stop the service and remove its file. If stopping fails, the file still goes and the reason is returned."""
    system = manager()
    complaint = _run(system.unload)
    system.file.unlink()
    for command in system.after_removal:
        _run(command)
    return complaint


def _run(command: Sequence[str]) -> str | None:
    """Run a command, and return why it failed, or None if it succeeded."""
    try:
        ended = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", timeout=60
        )
    except FileNotFoundError:
        return f"{command[0]} is not on PATH."
    except subprocess.TimeoutExpired:
        return "no answer within a minute."
    return (ended.stderr.strip() or f"exit status {ended.returncode}.") if ended.returncode else None
