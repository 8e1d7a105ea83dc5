"""Which models Codex's picker shows, and what their rows say."""

import msgspec

from tests.golden.cases import each_case
from tests.golden.inputs import index_of
from translate.callers.responses.catalog import render_catalog
from translate.callers.responses.picker import MAX_SPARE_ROWS, Habits
from translate.core.models import Listing, ModelInfo
from translate.settings.config_file import parse_config
from translate.stages.route.index import ModelIndex, source_of

OPTIONS = {"support_verbosity": "verbosity", "supports_image_detail_original": "original images"}


@each_case("callers/picker")
def test_picker(case, snapshot):
    rows = render_catalog(index_of(case), None, msgspec.convert(case.json("habits.json", {}), Habits))["models"]
    picker = {
        "shown": {row["slug"]: summary(row) for row in rows if row["visibility"] == "list"},
        "hidden": [row["slug"] for row in rows if row["visibility"] == "hide"],
    }
    case.expect(snapshot, {"picker.json": picker})


def summary(row):
    notes = [word for key, word in OPTIONS.items() if row[key]]
    if row["auto_review_model_override"] != row["slug"]:
        notes.append(f"reviewed by {row['auto_review_model_override']}")
    if row.get("max_context_window") != row.get("context_window"):
        notes.append(f"at most {row['max_context_window']}")
    return " | ".join([row["description"], *notes])


def test_beside_thousands_the_catalog_is_bounded_and_has_every_row_that_the_user_needs():
    table = 'type = "chat-completions"\nbaseUrl = "https://big.example/v1"\nmodels = ["m0"]\nmodelMetadata.m2996 = {}'
    config = parse_config(f'[aliases]\nbest = "big/m2997"\n[providers.big]\n{table}')
    listing = Listing(source_of(config.providers["big"]), {f"m{number}": ModelInfo() for number in range(3000)})
    habits = Habits(used=frozenset({"big/m2998", "gone/model"}), asked=frozenset({"m2999", "nobody's"}))

    catalog = render_catalog(ModelIndex(config, {"big": listing}), "The long prompt.", habits)

    needed = [row["slug"] for row in catalog["models"][MAX_SPARE_ROWS:]]
    assert needed == ["best", "big/m2996", "big/m2997", "big/m2998", "m2999"]
    assert {row["model_messages"]["instructions_template"] for row in catalog["models"]} == {"The long prompt."}
    assert [row["slug"] for row in catalog["models"][:2]] == ["big/m0", "m0"]
    assert len(catalog["data"]) == 3000
