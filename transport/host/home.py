"""Where the gateway keeps its files."""

import os
import secrets
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import platformdirs

from translate.core.user_error import UserError
from transport.host import files

APP_NAME = "responses-gateway"
MAX_TOKEN_LENGTH = 4096


@dataclass(frozen=True)
class Home:
    """The gateway's configuration and state folders, and the paths inside them."""

    config_folder: Path
    state_folder: Path

    @classmethod
    def locate(cls) -> "Home":
        if chosen := os.environ.get("GATEWAY_HOME"):
            folder = Path(chosen).expanduser().absolute()
            return cls(folder, folder)
        return cls(platformdirs.user_config_path(APP_NAME), platformdirs.user_state_path(APP_NAME))

    @cached_property
    def config_file(self) -> Path:
        return self.config_folder / "gateway.toml"

    @property
    def keys(self) -> Path:
        return self.config_folder / "keys"

    @property
    def token_file(self) -> Path:
        return self.state_folder / "token"

    @cached_property
    def models_file(self) -> Path:
        return self.state_folder / "models.json"

    @property
    def ledger_file(self) -> Path:
        return self.state_folder / "ledger.sqlite3"

    @property
    def telemetry_file(self) -> Path:
        return self.state_folder / "telemetry.jsonl"

    @property
    def log_file(self) -> Path:
        return self.state_folder / "server.log"

    @property
    def receipts_file(self) -> Path:
        return self.state_folder / "codex-setup.json"

    @property
    def codex_launches_file(self) -> Path:
        return self.state_folder / "codex-launch.json"

    @property
    def claude_launches_file(self) -> Path:
        return self.state_folder / "claude-launch.json"

    @property
    def shell_file(self) -> Path:
        return self.state_folder / "codex-shell.json"

    @property
    def codex_facts_file(self) -> Path:
        return self.state_folder / "codex-facts.msgpack"

    @property
    def asked_file(self) -> Path:
        return self.state_folder / "asked-models.json"

    @property
    def models_lock(self) -> Path:
        return self.state_folder / "models.lock"

    @property
    def limits_file(self) -> Path:
        return self.state_folder / "limits.json"

    @property
    def host_id_file(self) -> Path:
        return self.state_folder / "host-id"

    @property
    def stop_note(self) -> Path:
        return self.state_folder / "stopped"

    @property
    def logins(self) -> Path:
        return self.state_folder / "logins"

    @property
    def sessions(self) -> Path:
        return self.state_folder / "sessions"

    @property
    def clients(self) -> Path:
        return self.state_folder / "clients"

    @property
    def servers(self) -> Path:
        return self.state_folder / "servers"

    def environment(self) -> dict[str, str]:
        """Return the variables that a process started in another folder needs in order to find this home."""
        return {"GATEWAY_HOME": str(self.state_folder)} if os.environ.get("GATEWAY_HOME") else {}

    def token(self) -> str:
        return token_in(self.token_file)

    def resolve(self, path: str) -> Path:
        """Expand a path from gateway.toml. A relative one starts from that file's folder."""
        return self.config_folder / os.path.expanduser(path)

    def program(self, command: str) -> str:
        """Expand a command from gateway.toml if it is a path. A bare name is left to be found on PATH."""
        return str(self.resolve(command)) if os.sep in command else command


def token_in(file: Path) -> str:
    """Return the bearer token that callers present, made on first use."""
    token = files.read_or_create(file, secrets.token_urlsafe(32))
    if not (token.isascii() and token.isprintable() and len(token) <= MAX_TOKEN_LENGTH):
        advice = "Delete the file, and the gateway makes a new one."
        raise UserError(f"{file}: a token is one line of at most {MAX_TOKEN_LENGTH:,} ASCII characters. {advice}")
    return token
