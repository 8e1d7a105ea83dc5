"""Finding the CLI and its models, and saying what to do when it cannot serve."""

import shlex
import sys

import pytest

from tests.end_to_end.claude.site import Site, assert_final
from tests.harness.claude import ClaudeCli
from tests.standins.claude_plan import FABLE, HAIKU, OPUS, SONNET

REWRITE_LINES = "import sys\nfor line in sys.stdin: print(line.replace(*sys.argv[1:]), end='', flush=True)"


@pytest.fixture
def cli(plan, tmp_path):
    return ClaudeCli(plan, tmp_path / "claude")


@pytest.fixture
def serve(new_gateway, cli, plan):
    """Start a gateway whose provider `live` has these settings."""
    return lambda **table: Site(new_gateway({"providers": {"live": cli.provider() | table}}).start(), cli, plan)


def write_script(file, body):
    file.write_text(f"#!/bin/sh\n{body}\n")
    file.chmod(0o755)
    return str(file)


def rewriting(cli, file, old, new):
    """Return a command that is the real CLI with one phrase of its output replaced."""
    rewrite = shlex.join([sys.executable, "-I", "-c", REWRITE_LINES, old, new])
    return write_script(file, f'{shlex.quote(str(cli.command))} "$@" | {rewrite}')


def rows_of(gateway, provider):
    rows = gateway.client.catalog().items()
    return {slug.partition("/")[2]: row for slug, row in rows if slug.startswith(f"{provider}/")}


def test_a_signed_in_cli_on_the_path_is_found_and_its_models_listed_without_inference(new_gateway, cli, plan):
    gateway = new_gateway(env={"PATH": str(cli.command.parent)}).start()

    rows = rows_of(gateway, "claude")
    assert sorted(rows) == sorted([OPUS, FABLE, SONNET, HAIKU])
    assert [model for model, row in rows.items() if row.get("service_tiers")] == [FABLE]
    assert [level["effort"] for level in rows[OPUS]["supported_reasoning_levels"]] == [
        *("low", "medium", "high", "xhigh", "max")
    ]
    assert (rows[OPUS]["context_window"], rows[OPUS]["input_modalities"]) == (1_000_000, ["text", "image"])
    assert plan.requests == []
    Site(gateway, cli, plan).wait_until_nothing_is_left()

    plan.queue("Found.")
    assert gateway.client.stream(f"claude/{OPUS}").text == "Found."


def test_a_signed_out_cli_on_the_path_is_not_offered(new_gateway, cli):
    cli.sign_out()

    assert rows_of(new_gateway(env={"PATH": str(cli.command.parent)}).start(), "claude") == {}


def test_each_discovery_replaces_the_default_effort_with_the_one_that_the_cli_applies(serve, cli, tmp_path):
    command = tmp_path / "rewriting-claude"
    gateway = serve(command=rewriting(cli, command, '"effort":"medium"', '"effort":"xhigh"')).gateway
    assert rows_of(gateway, "live")[OPUS]["default_reasoning_level"] == "xhigh"

    rewriting(cli, command, '"effort":"medium"', '"effort":"colossal"')
    assert gateway.run("discover").returncode == 0

    assert rows_of(gateway, "live")[OPUS]["default_reasoning_level"] == "medium"


def refusal(site, code):
    stream = site.thread().say("Hello")
    assert_final(stream, code)
    assert site.plan.requests == []
    site.wait_until_nothing_is_left()
    return stream.error["message"]


def test_a_missing_cli_is_final_and_says_to_install_it(serve, tmp_path):
    assert "install" in refusal(serve(command=str(tmp_path / "absent")), "cli_unavailable").lower()


def test_an_old_cli_is_final_and_says_to_update_it(serve, cli, tmp_path):
    old = rewriting(cli, tmp_path / "old-claude", '"claude_code_version":"2.', '"claude_code_version":"1.')

    assert "update" in refusal(serve(command=old), "cli_unavailable").lower()


def test_a_cli_that_exits_at_once_is_final_and_its_words_stay_private(serve, tmp_path):
    site = serve(command=write_script(tmp_path / "broken-claude", "echo private complaint >&2; exit 1"))

    assert "private complaint" not in refusal(site, "session_refused") + site.gateway.log()


def test_a_signed_out_cli_is_final_until_the_user_signs_in(serve, cli):
    cli.sign_out()
    site = serve()

    assert "login" in refusal(site, "login_required")

    cli.sign_in()
    site.finished_thread()


@pytest.mark.parametrize("variable", ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"])
def test_a_cli_that_would_bill_a_key_gets_no_prompt(serve, variable):
    assert "API key" in refusal(serve(env={variable: "a-dummy-key"}), "login_required")
