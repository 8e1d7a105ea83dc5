"""What holds for every command: help, plain output in a pipe, and a clear end for a mistake."""

import pytest

from server.cli import COMMANDS

LEAVES = [[name] for name in COMMANDS if name not in ("codex", "claude", "setup", "service")]
LEAVES += [["setup", "codex"], ["service", "install"], ["service", "uninstall"]]


@pytest.mark.parametrize("words", [[], ["setup"], ["service"], *LEAVES], ids=" ".join)
def test_help_is_plain_text_in_a_pipe(shell, words):
    text = shell(*words, "--help").succeeded().stdout

    assert text.startswith(" ".join(["Usage: gateway", *words]))
    assert text.isascii()
    assert "\x1b" not in text


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["stauts"], "status"),
        (["setup", "claude"], "claude"),
        (["service", "start"], "start"),
        (["usage", "--by", "week"], "thread"),
        (["usage", "--days", "0"], "--days"),
        (["doctor", "--fix"], "--fix"),
    ],
)
def test_a_mistyped_command_fails_and_names_the_mistake(shell, words, cause):
    assert cause in shell(*words).complaint


@pytest.mark.parametrize("words", [["status"], ["add", "ollama"], ["setup", "codex"], ["service", "install"]])
def test_a_broken_configuration_is_named(shell, words):
    shell.home.config_file.write_text("port = eighty\n")

    assert "gateway.toml: not valid TOML" in shell(*words).complaint


@pytest.mark.parametrize("line", ["port =\xa08642", "defaultModel = “a/b”"])
def test_a_character_pasted_from_a_web_page_is_named(shell, line):
    shell.home.config_file.write_text(f"# Mine.\n{line}\n")

    assert "curly quote or an invisible space" in shell("status").complaint


def test_an_ascii_locale_gets_output_all_the_same(new_gateway):
    finished = new_gateway().run("status", env={"LANG": "C", "PYTHONIOENCODING": "ascii"})

    assert (finished.returncode, finished.stderr) == (0, "")
    assert "Not running" in finished.stdout
