"""The answer to `GET /v1/models`."""

from tests.golden.cases import each_case
from tests.golden.inputs import index_of
from translate.callers.responses.catalog import SHORT_PROMPT, base_prompt_from, render_catalog


@each_case("callers/responses/catalog")
def test_catalog(case, snapshot):
    codex_prompt = base_prompt_from(case.bytes("bundled.json") if case.owns("bundled.json") else b"")
    catalog = render_catalog(index_of(case), codex_prompt)
    for messages in (row["model_messages"] for row in catalog["models"]):
        messages["instructions_template"] = messages["instructions_template"].replace(SHORT_PROMPT, "<short prompt>")
    case.expect(snapshot, {"catalog.json": catalog})
