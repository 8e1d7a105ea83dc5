"""The answer to `GET /v1/models`."""

import msgspec

from tests.golden.cases import each_case, full_case
from tests.golden.differences import changed_keys
from tests.golden.inputs import index_of
from translate.callers.responses.catalog import SHORT_PROMPT, base_prompt_from, render_catalog
from translate.callers.responses.picker import Habits

AREA = "callers/responses/catalog"
ROW_NAMES = {"data": "id", "models": "slug"}


@each_case(AREA)
def test_catalog(case, snapshot):
    """A row shows its name, and how it differs from the first row of the full case."""
    catalog, full = catalog_of(case), catalog_of(full_case(AREA))
    if not case.is_full:
        for rows, name in ROW_NAMES.items():
            catalog[rows] = [{name: row[name]} | changed_keys(row, full[rows][0]) for row in catalog[rows]]
    case.expect(snapshot, {"catalog.json": catalog})


def catalog_of(case):
    codex_prompt = base_prompt_from(case.bytes("bundled.json") if case.owns("bundled.json") else b"")
    catalog = render_catalog(index_of(case), codex_prompt, msgspec.convert(case.json("habits.json", {}), Habits))
    for messages in (row["model_messages"] for row in catalog["models"]):
        messages["instructions_template"] = messages["instructions_template"].replace(SHORT_PROMPT, "<short prompt>")
    return catalog
