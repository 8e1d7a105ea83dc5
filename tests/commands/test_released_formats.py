"""Today's gateway opens what a release stored. fixtures/released/README.md describes the files.

These tests use only the `gateway` command and HTTP, so they hold however the code is arranged. They assert what a
user keeps across an upgrade, and leave room for new keys and for migrations.
"""

import contextlib
import copy
import hashlib
import json
import re
import shlex
import sqlite3
import subprocess
import sys
import time
import tomllib

import pytest

from tests.harness.gateway import Gateway
from tests.harness.programs import PATIENCE_SECONDS, REPOSITORY, eventually
from tests.standins.anthropic import AnthropicStandIn
from tests.standins.chat import ChatStandIn
from tests.standins.issuer import Issuer
from tests.standins.responses import PLAN, ResponsesStandIn

RELEASE = REPOSITORY / "fixtures" / "released" / "0.1.0"
TOKEN = "the-token-of-the-release"
HTTP_PROVIDERS = ("api", "router", "openai", "chatgpt")
HOUR = 3600


def released_hash(*parts):
    """Hash as 0.1.0 did. This copy never changes, because the hashes live on in users' files and chats."""
    return hashlib.sha256(json.dumps(parts, separators=(",", ":"), sort_keys=True).encode()).hexdigest()[:16]


def address_hashes(providers, accounts):
    """Return the placeholders for hashes of a provider's address, which differs from run to run."""
    hashes = {}
    for name, table in providers.items():
        address = table.get("baseUrl") or (table["command"], table["env"])
        hashes[f"{name}.source"] = released_hash(table["type"], address)
        if name in accounts:
            hashes[f"{name}.scope"] = released_hash(address, accounts[name])
    return hashes


class Installation:
    """A user's files as the release left them, with today's gateway in its place. Neither CLI is installed."""

    def __init__(self, gateway, standins, issuer):
        self.gateway, self.standins, self.issuer = gateway, standins, issuer
        self.codex_home = gateway.folder / "home" / ".codex"
        grant, tokens = issuer.grant("ada")
        self.values = {
            "python": sys.executable,
            "repository": REPOSITORY,
            "folder": gateway.folder,
            "port": gateway.port,
            "token": TOKEN,
            "issuer": issuer.url,
            "client_id": grant.client_id,
            "access_token": tokens["access_token"],
            "refresh_token": tokens["refresh_token"],
            "expires_at": time.time() + HOUR,
            "resets_at": int(time.time()) + HOUR,
            **{f"{name}.url": standin.base_url for name, standin in standins.items()},
        }
        accounts = {key.name: key.read_text().strip() for key in (RELEASE / "home" / "keys").iterdir()}
        accounts["chatgpt"] = released_hash(issuer.url, grant.client_id, "ada")
        self.values |= address_hashes(tomllib.loads(self.text("home/gateway.toml"))["providers"], accounts)
        self.unpack("home", gateway.home)
        self.unpack("codex", self.codex_home)
        self._restore_ledger()

    def text(self, name):
        """Return a file of the release with its placeholders filled in."""
        return re.sub(r"<<([\w.]+)>>", lambda match: str(self.values[match[1]]), (RELEASE / name).read_text())

    def json(self, name):
        return json.loads(self.text(name))

    def unpack(self, name, destination):
        for file in filter(lambda path: path.is_file(), (RELEASE / name).rglob("*")):
            copy = destination / file.relative_to(RELEASE / name)
            copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            copy.touch(0o600)
            copy.write_text(self.text(file.relative_to(RELEASE)))

    def run(self, *arguments):
        """Return the output of a `gateway` command that succeeds."""
        ended = self.gateway.run(*arguments)
        assert ended.returncode == 0, ended.stdout + ended.stderr
        return ended.stdout

    def usage(self):
        return json.loads(self.run("usage", "--json", "--by", "model"))

    def ask(self, provider, **changes):
        """Continue the provider's recorded chat, and return the request that reached its stand-in."""
        standin = self.standins[provider]
        standin.queue("It is sunny.")
        request = self.json("chats.json")[provider]["request"] | changes
        assert self.gateway.client.stream(**request).text == "It is sunny."
        return standin.requests[-1]

    def _restore_ledger(self):
        """Every time moves by the same amount, so that the last request was a minute ago on any date."""
        with contextlib.closing(sqlite3.connect(self.gateway.home / "ledger.sqlite3")) as ledger, ledger:
            ledger.executescript(self.text("ledger.sql"))
            (age,) = ledger.execute("SELECT ? - max(started_at) FROM requests", (time.time() - 60,)).fetchone()
            ledger.execute("UPDATE requests SET started_at = started_at + ?", (age,))
            ledger.execute("UPDATE threads SET seen_at = seen_at + ?", (age,))


class OpenRouterOfTheRelease(ChatStandIn):
    """The stored reasoning was signed by the stand-in of its day, so today's judges the request without it."""

    def check(self, request):
        unsigned = copy.copy(request)
        unsigned.body = copy.deepcopy(request.body)
        for message in unsigned.body["messages"]:
            message.pop("reasoning_details", None)
        super().check(unsigned)


@pytest.fixture
def installation(tmp_path):
    with contextlib.ExitStack() as stack:
        issuer = stack.enter_context(Issuer())
        upstreams = (
            AnthropicStandIn(),
            OpenRouterOfTheRelease("openrouter"),
            ResponsesStandIn(),
            ResponsesStandIn(PLAN, issuer=issuer),
        )
        standins = dict(zip(HTTP_PROVIDERS, map(stack.enter_context, upstreams), strict=True))
        yield Installation(stack.enter_context(Gateway(tmp_path / "user")), standins, issuer)
        assert [refusal for standin in (issuer, *upstreams) for refusal in standin.refusals] == []


def rows_of(output):
    """Return a command's lines without their alignment."""
    return [" ".join(line.split()) for line in output.splitlines()]


def assert_keeps(now, released, *, free=()):
    """Every released key is still there, and has its value unless it is `free`. Keys may have been added."""
    assert released.keys() <= now.keys()
    fixed = released.keys() - set(free)
    assert {key: now[key] for key in fixed} == {key: released[key] for key in fixed}


def test_usage_reports_the_released_ledger_under_the_released_keys(installation):
    released, now = installation.json("usage.json"), installation.usage()

    assert_keeps(now, released, free=("rows", "total", "cache_misses"))
    assert_keeps(now["total"], released["total"], free=("credits",))
    rows = {row["name"]: row for row in now["rows"]}
    assert rows.keys() == {row["name"] for row in released["rows"]}
    for row in released["rows"]:
        # The release counted a Chat server's dollars as credits. Only Copilot's are credits for certain.
        assert_keeps(rows[row["name"]], row, free=() if row["name"].startswith("copilot/") else ("credits",))
    for miss, released_miss in zip(now["cache_misses"], released["cache_misses"], strict=True):
        assert_keeps(miss, released_miss, free=("time",))


def test_the_ledger_takes_new_rows_and_remembers_a_threads_last_request(installation):
    released = installation.json("usage.json")
    installation.gateway.start()

    installation.ask("openai", input="Hello", headers={"thread-id": "thread-api"})
    installation.gateway.stop()  # Rows are written in the background, at the latest when the server ends.

    now = installation.usage()
    assert now["total"]["requests"] == released["total"]["requests"] + 1
    assert [miss["cause"] for miss in now["cache_misses"] if miss["thread"] == "thread-api"] == ["model"]


def test_the_models_of_all_six_routes_are_known_without_asking_again(installation):
    rows = [row.split() for row in rows_of(installation.run("models"))]

    listed = {row[0]: row for row in rows if row}
    providers = installation.json("home/models.json")["providers"]
    assert len(providers) == 6
    for provider, listing in providers.items():
        for model, facts in listing["models"].items():
            row = listed[f"{provider}/{model}"]
            if facts.get("contextWindow"):
                assert f"{facts['contextWindow']:,}" in row
    assert "(default)" in listed[tomllib.loads(installation.text("home/gateway.toml"))["defaultModel"]]
    assert [path for standin in installation.standins.values() for path in standin.lookups] == []


def test_status_shows_what_is_left_of_a_plan(installation):
    status = "\n".join(rows_of(installation.run("status")))

    assert re.search(r"chatgpt five-hour .*63%", status), status
    assert re.search(r"chatgpt weekly .*88%", status), status


def test_sealed_reasoning_goes_back_to_its_upstream(installation):
    installation.gateway.start()

    for provider in HTTP_PROVIDERS:
        sent = installation.ask(provider)

        assert installation.json("chats.json")[provider]["upstream_state"] in sent.text, provider


@pytest.mark.parametrize(("seconds_left", "refreshes"), [(HOUR, 0), (-HOUR, 1)], ids=["current", "expired"])
def test_the_login_is_used(installation, seconds_left, refreshes):
    installation.values["expires_at"] = time.time() + seconds_left
    installation.unpack("home/logins", installation.gateway.home / "logins")
    installation.gateway.start()

    sent = installation.ask("chatgpt")

    assert installation.issuer.account_of(sent.headers["authorization"].removeprefix("Bearer ")) == "ada"
    assert len(installation.issuer.token_requests) == refreshes


def test_undoing_the_set_up_restores_the_users_own_file(installation):
    installation.run("setup", "codex", "--undo", "--yes")

    assert (installation.codex_home / "config.toml").read_text() == installation.text("codex-config-before.toml")


@pytest.mark.parametrize("file", ["config.toml", "gateway.config.toml"])
def test_the_auth_command_in_codexs_settings_prints_the_token(installation, file):
    auth = tomllib.loads(installation.text(f"codex/{file}"))["model_providers"]["gateway"]["auth"]
    # Codex may be started without the variables that lead to the gateway's home.
    env = {name: installation.gateway.env[name] for name in ("HOME", "PATH")}

    printed = subprocess.check_output([auth["command"], *auth["args"]], env=env, cwd="/", timeout=PATIENCE_SECONDS)

    assert printed.decode().strip() == TOKEN


def test_the_service_units_command_serves_at_the_address_that_codex_was_given(installation):
    gateway, unit = installation.gateway, installation.text("responses-gateway.service")
    (command,) = re.findall(r"^ExecStart=:(.*)", unit, re.MULTILINE)
    env = dict(re.findall(r'^Environment="(\w+)=(.*)"$', unit, re.MULTILINE)) | {"HOME": gateway.env["HOME"]}
    base_url = tomllib.loads(installation.text("codex/config.toml"))["model_providers"]["gateway"]["base_url"]

    gateway.process = subprocess.Popen(shlex.split(command), env=env, cwd="/", start_new_session=True)
    eventually(lambda: gateway.answers() or gateway.process.poll() is not None, "the service to listen or to end")

    assert gateway.process.poll() is None
    catalog = gateway.client.http.get(f"{base_url}/models", headers={"authorization": f"Bearer {TOKEN}"})
    assert catalog.status_code == 200, catalog.text
    assert installation.json("chats.json")["api"]["request"]["model"] in [
        row["slug"] for row in catalog.json()["models"]
    ]


def test_doctor_asks_for_a_set_up_that_starts_the_server(installation):
    before = installation.gateway.run("doctor").stdout
    installation.run("setup", "codex", "--yes")
    after = installation.gateway.run("doctor").stdout

    assert "does not start its server" in before
    assert "another port or installation" not in before
    assert ("Not running" in before, "Not running" in after) == (True, False)
