"""What a configuration amounts to: its settings or its mistake, its catalog, and its models' service tiers."""

from tests.golden.cases import each_case
from tests.golden.inputs import index_of
from translate.callers.responses.catalog import SHORT_PROMPT, base_prompt_from, render_catalog
from translate.core.failures import Code, Failure, UserError
from translate.settings.config_file import parse_config
from translate.stages.map_tiers import map_tier

TIERS = (None, "auto", "default", "flex", "priority", "fast", "scale")


@each_case("configuration")
def test_configuration(case, snapshot):
    try:
        outputs = {"settings.json": parse_config(case.text("gateway.toml"))}
    except UserError as error:
        outputs = {"error.txt": str(error)}
    case.expect(snapshot, outputs)


@each_case("catalog")
def test_catalog(case, snapshot):
    codex_prompt = base_prompt_from(case.bytes("bundled.json") if case.owns("bundled.json") else b"")
    catalog = render_catalog(index_of(case), codex_prompt)
    for messages in (row["model_messages"] for row in catalog["models"]):
        messages["instructions_template"] = messages["instructions_template"].replace(SHORT_PROMPT, "<short prompt>")
    case.expect(snapshot, {"catalog.json": catalog})


@each_case("tiers")
def test_tiers(case, snapshot):
    rows = [["requested:", *(tier or "-" for tier in TIERS)]]
    rows += [[name, *(sent(tier, target) for tier in TIERS)] for name, target in index_of(case).listed.items()]
    lines = [f"{name:18}{''.join(f'{cell:10}' for cell in cells)}".rstrip() for name, *cells in rows]
    case.expect(snapshot, {"tiers.txt": "\n".join(lines)})


def sent(tier, target):
    try:
        return map_tier(tier, target) or "-"
    except Failure as failure:
        assert failure.code is Code.INVALID_REQUEST
        return "refused"
