"""The real Copilot CLI with a dummy stored login, pointed at the Copilot stand-in."""

import functools
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import certifi
from filelock import FileLock

from tests.harness.programs import PATIENCE_SECONDS, PINNED_CLIS, clean_environment, pinned_cli
from tests.standins.copilot import LOGIN, LOGIN_TOKEN, tampered_cli

GITHUB = "https://github.com"
# The CLI unpacks 235 MB on its first start. Here that happens once for each installation of the pinned CLIs.
PACKAGE_CACHE = PINNED_CLIS.parent / ".cache" / "copilot"


def npm_launcher():
    """The `copilot` command as users have it: a Node script whose child is the CLI. It starts in a second."""
    _unpack()
    return [shutil.which("node"), pinned_cli("copilot")]


def native_runtime():
    """The same server without Node, from the CLI's own package. It starts in 20 ms."""
    (program,) = PACKAGE_CACHE.glob(f"pkg/*/{_unpack()}/prebuilds/*/copilot-runtime")
    return [program]


@functools.cache
def _unpack():
    """Return the pinned version, once its package lies in the cache."""
    launcher = pinned_cli("copilot")
    version = json.loads(launcher.resolve().with_name("package.json").read_text())["version"]
    PACKAGE_CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(PACKAGE_CACHE / "lock"), tempfile.TemporaryDirectory() as home:
        if not any(PACKAGE_CACHE.glob(f"pkg/*/{version}/.extraction-complete")):
            env = clean_environment(Path(home), "") | {"COPILOT_PKG_CACHE_HOME": str(PACKAGE_CACHE)}
            command = [shutil.which("node"), launcher, "--no-auto-update", "--version"]
            subprocess.run(command, env=env, check=True, capture_output=True, timeout=PATIENCE_SECONDS)
    return version


class CopilotCli:
    """One installation. `command` is a script that notes its process id and then becomes `program`.

    The script itself points the CLI at the stand-in, so this also holds for a gateway that finds it on PATH.
    The login lies in `home`/.copilot. Without a `home`, the provider's `env` names a folder of its own.
    """

    def __init__(self, standin, folder, *, program=native_runtime, home=None, signed_in=True):
        self.folder = folder / "copilot"
        self.command = self.folder / "bin" / "copilot"
        self.config = (home or self.folder) / ".copilot"
        self.env = {} if home else {"COPILOT_HOME": str(self.config), "XDG_CACHE_HOME": str(self.folder / "cache")}
        self._pid_file = self.folder / "pids"
        self._rules_file = self.folder / "rules.json"
        self.command.parent.mkdir(parents=True, exist_ok=True)
        self.config.mkdir(parents=True, exist_ok=True)
        self._pid_file.touch()
        self._write_script(standin, program())
        if signed_in:
            self.sign_in()

    def provider(self, *, env=None, **sessions):
        """No CLI starts ahead unless `spares` is given, so the newest process is the newest session's."""
        table = {"type": "copilot-subscription", "command": str(self.command), "env": self.env | (env or {})}
        return table | {"copilotSessions": {"spares": 0} | sessions}

    def sign_in(self, token=LOGIN_TOKEN):
        user = {"host": GITHUB, "login": LOGIN}
        login = {"lastLoggedInUser": user, "loggedInUsers": [user], "copilotTokens": {f"{GITHUB}:{LOGIN}": token}}
        (self.config / "config.json").write_text(json.dumps(login))
        (self.config / "settings.json").write_text(json.dumps({"storeTokenPlaintext": True}))

    def sign_out(self):
        (self.config / "config.json").unlink()

    def tamper(self, rules):
        """Falsify the output of the processes that start from now on. `tampered_cli` describes the rules."""
        self._rules_file.write_text(json.dumps(rules))

    def stop_tampering(self):
        self._rules_file.unlink(missing_ok=True)

    def started(self):
        """Return the id of every start so far, oldest first. It is also the id of that start's process group."""
        return [int(pid) for pid in self._pid_file.read_text().split()]

    def members(self, group):
        """Return the command line of each living process in a group, by id. An unreaped orphan counts as ended."""
        command = ["ps", "-A", "-ww", "-o", "pgid=,pid=,stat=,args="]
        listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        rows = [line.split(None, 3) for line in listing.splitlines()]
        return {int(row[1]): row[3] for row in rows if int(row[0]) == group and not row[2].startswith("Z")}

    def _write_script(self, standin, program):
        roots = self.folder / "roots.pem"
        roots.write_text("".join(certifi.contents().partition("-----END CERTIFICATE-----\n")[:2]))
        settings = {
            # Reading the system's certificates takes a quarter of a session's start, and the CLI fails with none.
            "SSL_CERT_FILE": roots,
            "COPILOT_API_URL": standin.origin,
            "COPILOT_DEBUG_GITHUB_API_URL": standin.origin,
            "COPILOT_PKG_CACHE_HOME": PACKAGE_CACHE,
            # Whatever ignores those addresses ends at the stand-in too, which opens no tunnel.
            "HTTPS_PROXY": standin.origin,
            "NO_PROXY": "127.0.0.1",
        }
        relay = [sys.executable, "-I", "-S", tampered_cli.__file__, self._rules_file]
        lines = [
            "#!/bin/sh",
            f"echo $$ >> {_quoted(self._pid_file)}",
            *(f"export {name}={_quoted(value)}" for name, value in settings.items()),
            f'[ -e {_quoted(self._rules_file)} ] && exec {_quoted(*relay, *program)} "$@"',
            f'exec {_quoted(*program)} "$@"',
        ]
        self.command.write_text("\n".join(lines) + "\n")
        self.command.chmod(0o755)


def _quoted(*words):
    return shlex.join(map(str, words))
