"""The README and docs/ agree with the code. `tools/regenerate` rewrites the command reference."""

import json
import re
import shlex
from pathlib import Path

import pytest
from msgspec.structs import fields

from server.cli import COMMANDS, build_app
from server.web import app
from translate.core import config
from translate.core.failures import Code
from translate.settings.config_file import PROVIDER_TYPES, parse_config
from translate.settings.presets import PRESETS
from translate.upstreams.sessions.continuation import Reason
from transport.commands import leftovers

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
REFERENCE_MARK = "<!-- tools/regenerate writes all that follows, from the commands' help. -->\n"


def found(pattern):
    """Run a test for each match on any page."""
    matches = [(page, match) for page in PAGES for match in re.findall(pattern, written_part(page), re.DOTALL)]
    assert matches, pattern
    return pytest.mark.parametrize(("page", "text"), matches, ids=[page.stem for page, _ in matches])


def written_part(page):
    return page.read_text().partition(REFERENCE_MARK)[0]


def table(page, heading):
    """Return the rows under a heading whose first cell is code, by that cell."""
    section = (DOCS / page).read_text().partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| `([^`]+)` \|(.*)\|$", section, re.MULTILINE)
    return {name: [cell.strip() for cell in cells.split("|")] for name, cells in rows}


def keys(*kinds):
    return {field.encode_name for kind in kinds for field in fields(kind)}


def every_command():
    yield []
    for name in COMMANDS:
        yield [name]
        yield from ([name, word] for word in build_app([])[name] if not word.startswith("-"))


def test_the_command_reference_is_the_real_help(capsys, snapshot):
    page = DOCS / "commands.md"
    text = written_part(page) + REFERENCE_MARK
    for words in every_command():
        build_app([*words, "--help"]).help_print(words)
        text += f"\n### {' '.join(['gateway', *words])}\n\n```text\n{capsys.readouterr().out.strip()}\n```\n"
    if snapshot.update_snapshots:
        page.write_text(text)

    assert page.read_text() == text, "run tools/regenerate"


@found(r"```toml\n(.*?)```")
def test_a_toml_example_is_a_valid_configuration(page, text):
    parsed = parse_config(text)

    assert parsed.providers or parsed.search


@found(r"```sh\n.*?```|`gateway .*?`")
def test_a_command_in_the_text_exists_with_its_flags(page, text):
    for words in map(shlex.split, re.findall(r"(?<=[`\n(])gateway ([a-z][^`#\n)]*)", text)):
        if words[0] not in ("codex", "claude"):  # All after these is passed on.
            command, _, unknown, _ = build_app(words).parse_known_args(with_operand(words))
            assert (command.__module__.rpartition(".")[0], unknown) == ("server.commands", [])


def with_operand(words):
    """The text may name a command without the argument that it requires."""
    return [*words, "X"] if words in (["login"], ["logout"], ["explain"], ["remove"]) else words


def test_the_table_of_errors_has_every_code_with_its_status_and_kind():
    documented = {name: cells[:2] for name, cells in table("behaviour.md", "Errors").items()}

    assert documented == {code.value: [str(code.status), "Final" if code.final else "Retryable"] for code in Code}


def test_every_reason_for_a_new_session_is_explained():
    assert set(table("behaviour.md", "Live sessions")) == set(Reason)


@pytest.mark.parametrize(
    ("heading", "expected"),
    [
        ("Top level", keys(config.Config)),
        ("Providers", keys(*PROVIDER_TYPES.values()) | {"type"}),
        ("Search", keys(config.SearchService)),
        ("Sessions", keys(config.ClaudeSessions, config.CopilotSessions)),
        ("Model metadata", keys(config.ModelMetadata)),
    ],
)
def test_every_configuration_key_is_documented(heading, expected):
    assert set(table("configuration.md", heading)) == expected


@pytest.mark.parametrize(
    ("heading", "column", "kind"),
    [("Top level", 0, config.Config), ("Sessions", 0, config.ClaudeSessions), ("Sessions", 1, config.CopilotSessions)],
)
def test_the_documented_defaults_are_the_real_ones(heading, column, kind):
    rows = table("configuration.md", heading)
    for field in fields(kind):
        if isinstance(field.default, int | float | str):
            assert rows[field.encode_name][column] == f"`{json.dumps(field.default)}`"


def test_every_endpoint_is_documented():
    served = re.findall(r'@router\.\w+\("(/.*?)"', Path(app.__file__).read_text())
    documented = re.findall(r"`(?:GET|HEAD|POST) (/.*?)`", (DOCS / "behaviour.md").read_text())

    assert set(documented) == set(served)


def test_every_file_that_uninstall_deletes_is_documented():
    section = (DOCS / "configuration.md").read_text().partition("\n## Stored formats\n")[2]
    documented = {name.partition("/")[0] for name in re.findall(r"`(.*?)`", section)}

    assert {pattern.removesuffix("*") for pattern in leftovers._STATE} <= documented


def test_every_route_and_preset_is_documented():
    overview = (DOCS / "providers.md").read_text().partition("\n## ")[0]

    assert {*PROVIDER_TYPES, *PRESETS} <= set(re.findall(r"`([\w-]+)`", overview))


@found(r"\]\((?!https://)(.*?)\)")
def test_a_link_leads_to_a_file_and_a_heading(page, text):
    path, _, anchor = text.partition("#")
    target = page.parent / path if path else page

    assert target.exists()
    if anchor:
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@found(r"`((?:server|transport|translate|tests|tools|fixtures)/[\w./]*)")
def test_a_named_file_exists(page, text):
    assert (ROOT / text).exists()
