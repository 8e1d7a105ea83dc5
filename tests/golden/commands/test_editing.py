"""The edits of `gateway default` and `gateway remove`."""

from tests.golden.cases import golden
from tests.golden.inputs import index_of
from translate.commands import editing


@golden("commands/default")
def test_default(case):
    return {"gateway.toml": editing.with_default(case.text("gateway.toml"), "a/new")}


@golden("commands/remove")
def test_remove(case):
    index = index_of(case)
    removal = editing.without_provider(case.text("gateway.toml"), "b", index)
    assert editing.key_files(index.config, without=["b"]) == []
    return {"gateway.toml": removal.text, "also.json": [removal.aliases, removal.default_model]}
