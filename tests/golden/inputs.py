"""The input files that cases of every route share, as the values that the pipeline takes."""

import json

import msgspec

from translate.core import jsontext
from translate.core.config import KeyedProvider
from translate.core.models import Listing, Models
from translate.records.accounting import Record
from translate.settings.config_file import parse_config
from translate.stages.route.index import ModelIndex, source_of
from translate.upstreams.credentials import Access, key_of


def index_of(case):
    config = parse_config(case.text("gateway.toml"))
    listings = {
        name: Listing(source_of(config.providers[name]), msgspec.json.decode(json.dumps(models), type=Models))
        for name, models in case.json("discovered.json", {}).items()
        if name in config.providers
    }
    return ModelIndex(config, listings)


def request_of(case):
    """Return the headers and the body. The body goes on unparsed, so that it can be broken."""
    body = case.bytes("request.json")
    match jsontext.parse_object(body):
        case {"headers": headers, "body": inner}:
            return headers, jsontext.encode(inner)
    return {}, body


def access_to(provider):
    is_open = isinstance(provider, KeyedProvider) and key_of(provider) is None
    return Access() if is_open else Access("the-token", "the-account")


def records_of(case):
    return msgspec.convert(case.json("ledger.json", []), list[Record])
