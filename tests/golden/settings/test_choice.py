"""The default model and the meaning of names, once providers have been detected."""

import msgspec

from tests.golden.cases import golden
from translate.core.failures import Failure
from translate.core.models import Listing, Models
from translate.settings.config_file import parse_config
from translate.settings.in_force import in_force
from translate.stages.route.index import ModelIndex, source_of


@golden("settings/choice")
def test_choice(case):
    facts = case.json("facts.json")
    config = in_force(parse_config(facts.get("gateway.toml", "")), facts["environment"], []).config
    listings = {
        name: Listing(source_of(config.providers[name]), msgspec.convert(models, Models))
        for name, models in facts["discovered"].items()
    }
    index = ModelIndex(config, listings)

    def meaning(name):
        try:
            return index.resolve(name).slug
        except Failure as failure:
            return failure.message

    default = index.default()
    return {"choice.json": {"default": default and default.slug, **{name: meaning(name) for name in facts["names"]}}}
