"""What `gateway add` lists, and what it concludes from a provider's answers."""

from tests.golden.cases import golden
from translate.commands import adding, key_check
from translate.core.failures import Failure
from translate.profiles.presets import preset_of
from translate.settings.presets import example_provider
from translate.stages.classify import errors
from translate.upstreams.credentials import Access
from translate.wire.http import HttpResponse


@golden("commands/presets")
def test_the_list(case):
    lines = []
    for name, _, source, state in adding.preset_rows(case.json("environment.json")):
        provider = example_provider(name)
        lines.append(f"{name:16}{source:26}{state:9}{getattr(provider, 'base_url', '')}".rstrip())
    assert example_provider("other") is None
    return {"presets.txt": "\n".join(lines)}


@golden("commands/key-check")
def test_key_check(case):
    return {"verdicts.txt": "\n".join(f"{trial}: {verdict(**trial)}" for trial in case.json("trials.json"))}


def verdict(preset, listing, key=None):
    """`listing` and `key` are the statuses with which the list of models and the key's own path answer."""
    provider = example_provider(preset)
    row = preset_of(preset, provider)
    if listing != 200:
        failure = errors.classify(errors.from_response(listing, {}, b""))
        if not key_check.only_lacks_listing(row, failure):
            return failure.code
    if (get := key_check.request_for(row, provider, Access("key"))) is None:
        return "not proven"
    try:
        is_proven = key_check.is_proven(HttpResponse(key or listing, {}, b""))
    except Failure as failure:
        return failure.code
    return f"{'proven' if is_proven else 'not proven'} by {get.url} with {', '.join(get.headers)}"
