"""Finding the CLI and its models, and saying what to do when it cannot serve."""

import shlex
import sys

import pytest

from tests.end_to_end.claude.site import Site, assert_final
from tests.harness.claude import ClaudeCli
from tests.harness.gateway import Gateway
from tests.harness.programs import REPOSITORY, eventually
from tests.standins.claude_plan import FABLE, HAIKU, OPUS, SONNET

REWRITE_LINES = "import sys\nfor line in sys.stdin: print(line.replace(*sys.argv[1:]), end='', flush=True)"
NOTE_OPENED_FILES = """
import sys
notes = open(__file__ + ".opened", "a", buffering=1)
sys.addaudithook(lambda event, details: event == "open" and print(details[0], file=notes))
"""


@pytest.fixture
def cli(plan, tmp_path):
    return ClaudeCli(plan, tmp_path / "claude")


def build_request(file, body):
    file.write_text(f"#!/bin/sh\n{body}\n")
    file.chmod(0o755)
    return str(file)


def rewriting(cli, file, old, new):
    """Return a command that is the real CLI with one phrase of its output replaced."""
    rewrite = shlex.join([sys.executable, "-I", "-c", REWRITE_LINES, old, new])
    return build_request(file, f'{shlex.quote(str(cli.command))} "$@" | {rewrite}')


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


def test_each_discovery_replaces_the_default_effort_with_the_one_that_the_cli_applies(new_gateway, cli, tmp_path):
    command = tmp_path / "rewriting-claude"
    provider = cli.provider() | {"command": rewriting(cli, command, '"effort":"medium"', '"effort":"xhigh"')}
    gateway = new_gateway({"providers": {"live": provider}}).start()
    assert rows_of(gateway, "live")[OPUS]["default_reasoning_level"] == "xhigh"

    rewriting(cli, command, '"effort":"medium"', '"effort":"colossal"')
    assert gateway.run("discover").returncode == 0

    assert rows_of(gateway, "live")[OPUS]["default_reasoning_level"] == "medium"


def test_the_window_that_a_turn_reports_reaches_the_catalog_and_outlasts_a_discovery(new_gateway, cli, plan, tmp_path):
    command = rewriting(cli, tmp_path / "rewriting-claude", '"contextWindow":1000000', '"contextWindow":345000')
    gateway = new_gateway({"providers": {"live": cli.provider() | {"command": command}}}).start()
    assert rows_of(gateway, "live")[OPUS]["context_window"] == 1_000_000

    Site(gateway, cli, plan).finished_thread()

    eventually(lambda: rows_of(gateway, "live")[OPUS]["context_window"] == 345_000, "the reported window")
    assert gateway.run("discover").returncode == 0
    assert rows_of(gateway, "live")[OPUS]["context_window"] == 345_000


@pytest.fixture(scope="module")
def unusable(shared_plan, tmp_path_factory):
    """One gateway with a provider for each way in which a CLI cannot serve."""
    folder = tmp_path_factory.mktemp("unusable-claudes")
    cli, signed_out = ClaudeCli(shared_plan, folder), ClaudeCli(shared_plan, folder / "other", signed_in=False)
    commands = {
        "missing": str(folder / "absent"),
        "old": rewriting(cli, folder / "old", '"claude_code_version":"2.', '"claude_code_version":"1.'),
        "broken": build_request(folder / "broken", "echo private complaint >&2; exit 1"),
    }
    providers = {name: cli.provider() | {"command": command} for name, command in commands.items()}
    providers |= {"keyed": cli.provider(env={"ANTHROPIC_API_KEY": "a-dummy-key"}), "signed-out": signed_out.provider()}
    with Gateway(folder, {"providers": providers}) as gateway:
        yield Site(gateway.start(), cli, shared_plan), signed_out


@pytest.mark.parametrize(
    ("provider", "code", "advice"),
    [
        ("missing", "cli_unavailable", "Install"),
        ("old", "cli_unavailable", "claude update"),
        ("broken", "session_refused", "gateway doctor"),
        ("keyed", "login_required", "API key"),
    ],
)
def test_a_cli_that_cannot_serve_gets_no_prompt_and_the_error_says_what_to_do(unusable, plan, provider, code, advice):
    site, _ = unusable

    stream = site.thread(provider).say("Hello")

    assert_final(stream, code)
    assert advice in stream.error["message"]
    assert "private complaint" not in stream.error["message"] + site.gateway.log()
    assert plan.requests == []
    site.wait_until_nothing_is_left()


def test_a_signed_out_cli_is_final_until_the_user_signs_in(unusable, plan):
    site, cli = unusable

    stream = site.thread("signed-out").say("Hello")

    assert_final(stream, "login_required")
    assert ("claude auth login" in stream.error["message"], plan.requests) == (True, [])
    cli.sign_in()
    plan.queue("Signed in.")
    assert site.gateway.client.stream(f"signed-out/{OPUS}").text == "Signed in."


def test_the_gateway_never_opens_the_login_of_the_cli(new_site, tmp_path):
    hook = tmp_path / "hook" / "sitecustomize.py"
    hook.parent.mkdir()
    hook.write_text(NOTE_OPENED_FILES)
    site = new_site(gateway_env={"PYTHONPATH": f"{hook.parent}:{REPOSITORY}"})

    site.finished_thread()
    for command in ("discover", "status", "doctor"):
        assert "live" in site.gateway.run(command).stdout
    site.gateway.stop()

    opened = hook.with_suffix(".py.opened").read_text()
    assert "gateway.toml" in opened
    assert ".credentials.json" not in opened
