"""Which providers are in force, given the configuration and what the machine has."""

from tests.golden.cases import golden
from translate.core import failures
from translate.settings import in_force as settings
from translate.settings.config_file import parse_config


@golden("settings/detection")
def test_detection(case):
    facts = case.json("facts.json")
    config = parse_config(f"port = {facts['port']}\n{facts.get('gateway.toml', '')}")
    found = settings.in_force(config, facts["environment"], facts["commands"])
    providers = found.config.providers
    gone = {
        failure.code: [name for name in providers if found.is_gone(name, failure)]
        for failure in (failures.unavailable(), failures.key_refused())
    }
    return {"providers.json": providers, "unlisted-after-a-failure.json": gone}
