"""The server as a service of the user's: a systemd unit on Linux, a launchd agent on macOS."""

import html
import plistlib
from collections.abc import Iterator, Mapping, Sequence

from translate.core.config import CliProvider, Config, KeyedProvider
from translate.core.quoting import quoted
from translate.core.user_error import UserError
from translate.profiles.routes import cli_of
from translate.settings import network

NAME = "responses-gateway"
RESTART_SECONDS = 5

# They say where things are, and contain no secret.
_CARRIED = (
    *("PATH", "GATEWAY_HOME", "GATEWAY_PORT", "GATEWAY_LOCAL_PORTS", "XDG_CONFIG_HOME", "XDG_STATE_HOME"),
    *("CLAUDE_CONFIG_DIR", "COPILOT_HOME", *network.CERTIFICATES),
    *("NO_PROXY", "no_proxy"),
)


def environment(shell: Mapping[str, str]) -> dict[str, str]:
    """Return the shell's variables that the service is given, since it starts with next to none.

    A proxy's address is included unless it contains a password.
    """
    proxies = [name for name in network.PROXIES if "@" not in shell.get(name, "")]
    return {name: shell[name] for name in (*_CARRIED, *proxies) if name in shell}


def left_behind(config: Config, shell: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Yield a warning for each secret that exists only in the shell, with what to do about it."""
    for name, provider in config.providers.items():
        if isinstance(provider, KeyedProvider) and provider.api_key_env:
            yield _lost(provider.api_key_env), f"To store the key: gateway add {name}"
        elif isinstance(provider, CliProvider):
            cli = cli_of(provider)
            for token in cli.token_variables:
                if shell.get(token) and token not in provider.env:
                    yield _lost(token), f"If {cli.title} has no other login: gateway login {name}"
    if config.search and config.search.api_key_env:
        yield _lost(config.search.api_key_env), "Put the key in a file, and name that as apiKeyFile under [search]."
    if proxy := next((name for name in network.PROXIES if "@" in shell.get(name, "")), None):
        yield _lost(proxy), "It holds a password, so add it to the service's file yourself."


def systemd_unit(command: Sequence[str], variables: Mapping[str, str]) -> bytes:
    """Return the systemd unit file.

    `gateway stop` ends the server with status 0, so that is no failure. The server ends its own CLIs.
    """
    lines = [
        "[Unit]",
        "Description=Responses Gateway",
        "",
        "[Service]",
        f"ExecStart=:{' '.join(map(_systemd_word, command))}",  # The colon turns off $VARIABLE.
        *(f"Environment={_systemd_word(f'{name}={value}')}" for name, value in variables.items()),
        "Restart=on-failure",
        f"RestartSec={RESTART_SECONDS}",
        "KillMode=mixed",
        "",
        "[Install]",
        "WantedBy=default.target",
    ]
    return "\n".join(lines).encode() + b"\n"


def launchd_agent(command: Sequence[str], variables: Mapping[str, str]) -> bytes:
    agent = {
        "Label": NAME,
        "ProgramArguments": list(map(_printable, command)),
        "EnvironmentVariables": {name: _printable(value) for name, value in variables.items()},
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "ThrottleInterval": RESTART_SECONDS,
        "ProcessType": "Interactive",  # launchd would otherwise throttle its CPU and disk.
    }
    return plistlib.dumps(agent)


def has_home(file: bytes, home: str | None) -> bool:
    """Return whether a service's file, of either kind, sets this GATEWAY_HOME, or none for None."""
    if home is None:
        return b"GATEWAY_HOME" not in file
    in_unit, in_agent = _systemd_word(f"GATEWAY_HOME={home}"), f"<string>{html.escape(home, quote=False)}</string>"
    return any(form.encode() in file for form in (in_unit, in_agent))


def _lost(variable: str) -> str:
    return f"${variable} lives only in the shell, and will not reach the service."


def _systemd_word(word: str) -> str:
    return '"' + _printable(word).replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'


def _printable(text: str) -> str:
    if not text.isprintable():
        raise UserError(f"{quoted(text)} holds a character that a service file cannot. Correct that variable.")
    return text
