"""The files in the gateway's own folders, for `gateway uninstall`."""

import contextlib
import shutil
from pathlib import Path

from transport.host.home import Home
from transport.upstreams.sessions.folder import remove_leftovers

# Only what is named here is deleted, because GATEWAY_HOME may be a folder with other things in it.
_STATE = (
    *("token", "models.json", "models.lock", "limits.json", "codex-launch.json", "codex-setup.json"),
    *("ledger.sqlite3*", "telemetry.jsonl*", "server.log*", "logins", "clients"),
    *("asked-models.json", "host-id", "servers", "stopped"),
    *("codex-setup.damaged", "codex-shell.json", "codex-facts.msgpack", "claude-launch.json", "claude-launch.lock"),
)


def stored(home: Home) -> list[Path]:
    """Return the keys, logins, ledger, logs and other state. gateway.toml is the user's own, and is not among them."""
    found = [path for pattern in _STATE for path in sorted(home.state_folder.glob(pattern))]
    return [home.keys, *found] if home.keys.exists() else found


def delete_stored(home: Home) -> None:
    for path in stored(home):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    remove_leftovers(home.sessions)  # A server that was killed has left its CLIs' folders.
    for folder in (home.sessions, home.state_folder, home.config_folder):
        with contextlib.suppress(OSError):  # A folder with anything else in it stays.
            folder.rmdir()
