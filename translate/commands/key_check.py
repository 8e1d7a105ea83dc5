"""How `gateway add` learns whether a key works, without running inference."""

from msgspec import Struct

from translate.core.config import AnthropicApi, KeyedProvider
from translate.core.failures import Code, Failure
from translate.core.models import Listing
from translate.profiles.presets import LISTING, Preset
from translate.stages.classify import errors
from translate.upstreams import extras
from translate.upstreams.anthropic import render as anthropic
from translate.upstreams.credentials import Access
from translate.upstreams.discovery import Get, HttpDiscovery
from translate.wire.http import HttpResponse


class Trial(Struct, frozen=True):
    """What asking a new provider has shown."""

    listing: Listing | None = None
    key_is_unproven: bool = False


def request_for(preset: Preset | None, provider: KeyedProvider, access: Access) -> Get | None:
    """Return the request that proves a key, if one is known.

    Discovery is no proof: it also succeeds, with the shipped models, at a host that has no list.
    """
    if (path := preset.key_check if preset else LISTING) is None:
        return None

    def ask() -> HttpDiscovery:
        headers = anthropic.headers(access) if isinstance(provider, AnthropicApi) else access.bearer
        yield Get(f"{provider.base_url}{path}", headers)
        return {}

    return next(extras.added_to_discovery(ask(), provider, access))


def is_proven(answer: HttpResponse) -> bool:
    """Return whether the provider has accepted the key, or raise its refusal.

    Any other answer proves nothing, as a proxy may not pass that path on.
    """
    if answer.status in (401, 403):
        raise errors.classify(errors.from_response(*answer))
    return answer.status == 200


def only_lacks_listing(preset: Preset | None, failure: Failure) -> bool:
    """Whether a failed discovery says no more than that the host has no list of models.

    Some hosts refuse a path that they lack. A refusal counts only where the list is what proves the key.
    """
    if not (preset and preset.may_lack_listing):
        return False
    return failure.code == Code.MODEL_NOT_FOUND or (failure.code == Code.UPSTREAM_REJECTED and not preset.key_check)
