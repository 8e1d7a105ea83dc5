"""`gateway login` and `gateway logout`, with the test in the place of the user and the browser."""

import contextlib
import subprocess
from dataclasses import dataclass
from urllib.parse import urlsplit

import httpx
import pytest

from tests.harness.chatgpt import PLAN_MODEL, LoginFile, plan_provider
from tests.harness.client import refusal
from tests.harness.programs import PATIENCE_SECONDS, eventually, kill_group
from tests.standins.issuer import IDENTITY_SCOPES, KEYS, NEW_CLIENT, PROSE, REVOKE, oauth_error


@dataclass
class Terminal:
    process: subprocess.Popen
    text: str = ""

    def read_until(self, words):
        """Return the line that has the words."""
        while line := self.process.stdout.readline():
            self.text += line
            if words in line:
                return line.strip()
        raise AssertionError(f"no {words!r} in: {self.text}{self.process.stderr.read()}")

    def paste(self, line):
        print(line, file=self.process.stdin, flush=True)

    def exit_code(self):
        """Standard input stays open, as a terminal's does."""
        code = self.process.wait(PATIENCE_SECONDS)
        self.text += self.process.stdout.read() + self.process.stderr.read()
        assert "Traceback" not in self.text
        return code


@contextlib.contextmanager
def logging_in(gateway, issuer, *flags, env=None):
    """Yield the terminal, and the callback address to which the issuer sends the browser."""
    with gateway.spawn("login", "chatgpt", *flags, stdin=subprocess.PIPE, env=env) as process:
        try:
            terminal = Terminal(process)
            reply = visit(terminal.read_until("/authorize?"))
            assert issuer.refusals == []
            yield terminal, reply.headers["location"]
        finally:
            kill_group(process)
    assert [secret for secret in (PROSE, *issuer.secrets) if secret in terminal.text] == []


def log_in(gateway, issuer):
    with logging_in(gateway, issuer, "--no-browser") as (terminal, callback):
        assert visit(callback).status_code == 200
        return terminal.exit_code(), terminal.text


def visit(url):
    return httpx.get(url, trust_env=False, verify=False)


@pytest.fixture
def signed_out(gateway, login, plan):
    """The shared gateway, which has never signed in."""
    login.path.unlink()
    return gateway


def test_signing_in_through_the_browser_opens_the_route_of_a_running_gateway(new_gateway, issuer, plan, tmp_path):
    gateway = new_gateway({"providers": {"chatgpt": plan_provider(plan)}}).start()
    assert not [slug for slug in gateway.client.catalog() if slug.startswith("chatgpt/")]
    assert refusal(gateway.client.post(PLAN_MODEL)) == (401, "login_required")
    browser, opened = tmp_path / "browser", tmp_path / "opened"
    browser.write_text(f'#!/bin/sh\necho "$1" > {opened}\n')
    browser.chmod(0o700)

    with logging_in(gateway, issuer, env={"BROWSER": str(browser)}) as (terminal, callback):
        assert terminal.text.index("sign-in-with-chatgpt-terms") < terminal.text.index("/authorize?")
        assert eventually(lambda: opened.exists() and opened.read_text(), "the browser") in terminal.text
        assert visit(callback).status_code == 200
        assert terminal.exit_code() == 0

    assert LoginFile(gateway.home).path.stat().st_mode & 0o777 == 0o600
    plan.queue("Hello from the plan.")
    assert gateway.client.stream(PLAN_MODEL).text == "Hello from the plan."
    eventually(lambda: PLAN_MODEL in gateway.client.catalog(), "the plan's models")


def test_without_a_browser_the_callback_address_is_pasted(signed_out, issuer, plan):
    with logging_in(signed_out, issuer, "--no-browser") as (terminal, callback):
        terminal.paste("not an address")
        terminal.read_until("state")
        terminal.paste(f"  {callback} ")
        assert terminal.exit_code() == 0

    plan.queue("Pasted.")
    assert signed_out.client.stream(PLAN_MODEL).text == "Pasted."


def test_a_callback_with_a_wrong_state_is_turned_away_and_the_wait_goes_on(signed_out, issuer, login):
    with logging_in(signed_out, issuer, "--no-browser") as (terminal, callback):
        assert visit(callback.replace("state=", "state=x")).status_code == 400
        assert visit(f"http://{urlsplit(callback).netloc}/favicon.ico").status_code == 404
        terminal.read_until("state")
        assert issuer.token_requests == []
        assert not login.path.exists()

        visit(callback)
        assert terminal.exit_code() == 0


@pytest.mark.parametrize(
    ("setting", "value", "words"),
    [
        ("claim_changes", {"nonce": "another"}, "nonce"),
        ("claim_changes", {"aud": ["oaiapp_another"]}, "audience"),
        ("signing_key", "unpublished", "signature"),
        ("consented_scope", IDENTITY_SCOPES, "plan usage"),
        ("denies", True, "declined"),
    ],
    ids=["nonce", "audience", "signature", "plan usage declined", "sign-in declined"],
)
def test_a_flawed_sign_in_says_why_and_leaves_no_usable_login(signed_out, issuer, plan, setting, value, words):
    setattr(issuer, setting, value)

    exit_code, text = log_in(signed_out, issuer)

    assert exit_code == 1
    assert words in text.splitlines()[-1]
    assert signed_out.client.stream(PLAN_MODEL).error["message"] == "ChatGPT provider requires login"
    assert plan.requests == []


def test_a_failed_exchange_registers_no_second_client(signed_out, issuer):
    issuer.queue(oauth_error(503, "temporarily_unavailable"))

    assert [log_in(signed_out, issuer)[0] for _ in range(2)] == [1, 0]

    first, second = issuer.authorizations
    assert (first["client_id"], second["client_id"]) == (NEW_CLIENT, issuer.token_requests[0]["client_id"])
    assert all(first[name] != second[name] for name in ("state", "nonce", "code_challenge"))


def test_another_user_cannot_take_over_a_working_login(gateway, issuer, login):
    before = login.read()
    issuer.user = "bob"

    exit_code, text = log_in(gateway, issuer)

    assert (exit_code, login.read()) == (1, before)
    assert "another ChatGPT account" in text


@pytest.mark.parametrize(
    ("setting", "value", "words"),
    [("outages", {KEYS}, "Try again"), ("page_changes", {"issuer": "another"}, "another server")],
)
def test_a_doubtful_issuer_ends_the_sign_in_before_the_browser(signed_out, issuer, setting, value, words):
    setattr(issuer, setting, value)

    run = signed_out.run("login", "chatgpt", "--no-browser")

    assert run.returncode == 1
    assert words in run.stderr
    assert "/authorize?" not in run.stdout


def test_logging_out_revokes_and_keeps_only_the_registration(signed_out, issuer, login):
    log_in(signed_out, issuer)
    before = login.read()
    assert PLAN_MODEL in signed_out.client.catalog()

    assert signed_out.run("logout", "chatgpt").returncode == 0

    rows = signed_out.client.catalog()  # A model that has been used keeps a hidden row, for its old chats.
    assert PLAN_MODEL not in [name for name, row in rows.items() if row["visibility"] == "list"]
    assert issuer.revoked == [before["refresh_token"]]
    assert not [secret for secret in issuer.secrets if secret.encode() in signed_out.everything_written()]
    assert refusal(signed_out.client.post(PLAN_MODEL)) == (401, "login_required")
    assert log_in(signed_out, issuer)[0] == 0
    first, second = issuer.authorizations
    assert (second["client_id"], second["ext_agent_host_id"]) == (before["client_id"], first["ext_agent_host_id"])


def test_a_provider_that_forgets_its_account_takes_another(gateway, issuer, login):
    before = login.read()
    issuer.user = "bob"

    assert gateway.run("logout", "chatgpt", "--forget").returncode == 0

    assert issuer.revoked == [before["refresh_token"]]
    assert log_in(gateway, issuer)[0] == 0
    assert (issuer.authorizations[0]["client_id"], login.read()["subject"]) == (NEW_CLIENT, "bob")


def test_an_unconfirmed_revocation_is_reported_and_the_tokens_go_anyway(gateway, issuer, login):
    issuer.outages = {REVOKE}

    assert "did not confirm" in gateway.run("logout", "chatgpt").stdout
    assert login.read()["refresh_token"] is None


@pytest.mark.parametrize(
    ("route_type", "arguments"), [("claude-subscription", "auth login"), ("copilot-subscription", "login")]
)
def test_a_cli_route_hands_over_to_the_clis_own_sign_in(new_gateway, tmp_path, route_type, arguments):
    cli = tmp_path / "vendor-cli"
    cli.write_text('#!/bin/sh\necho "[$*] [$PROFILE] [$ANTHROPIC_API_KEY]"\nexit 3\n')
    cli.chmod(0o700)
    provider = {"type": route_type, "command": str(cli), "env": {"PROFILE": "work"}}

    run = new_gateway({"providers": {"plan": provider}}).run("login", "plan", env={"ANTHROPIC_API_KEY": "dummy"})

    assert f"[{arguments}] [work] []" in run.stdout
    assert run.returncode == 3


@pytest.mark.parametrize(("provider_id", "words"), [("openai", "apiKey"), ("nowhere", "gateway add")])
def test_a_provider_without_a_sign_in_is_explained(gateway, provider_id, words):
    run = gateway.run("login", provider_id)

    assert run.returncode == 1
    assert words in run.stderr
