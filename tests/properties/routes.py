"""The six routes, each in the variants that behave differently, and a request's trip along one of them."""

import json
from dataclasses import dataclass

import pytest

from tests.harness import trip
from tests.properties.cli_upstreams import Claude, Copilot
from tests.properties.http_upstreams import Anthropic, Chat, Responses
from tests.standins import anthropic, chat, responses
from translate.core.config import Config
from translate.settings.config_file import parse_config
from translate.stages.route.index import ModelIndex


@dataclass(frozen=True)
class Variant:
    """`settings` are lines of the provider's table, and `flavour` is the stand-in's name for this kind of server."""

    name: str
    route: str
    upstream: type
    model: str
    settings: str
    flavour: str | None = None

    def _repr_pretty_(self, printer, _):
        printer.text(self.name)

    @property
    def slug(self):
        return f"{self.name}/{self.model}"


def _server(name, *more):
    return "\n".join([f'baseUrl = "https://{name}.example/v1"', *more])


def _knows(model, *facts):
    return "\n".join(f'modelMetadata."{model}".{fact}' for fact in facts)


_GPT = _knows(responses.GPT, 'reasoningEfforts = ["low", "high"]')
_SMALL_GPT = _knows(responses.SMALL_GPT, 'reasoningEfforts = ["low"]')
_LOCAL = _knows(responses.LOCAL, 'reasoningEfforts = ["low", "high"]')
_SEES = _knows("model", 'inputModalities = ["text", "image"]')
_ONE_SHOT = '{ mode = "oneshot", replayFormat = "json" }'

VARIANTS = [
    *(Variant(model, "anthropic-api", Anthropic, model, _server("anthropic")) for model in anthropic.MODELS),
    *(
        Variant(name, "chat-completions", Chat, "model", _server(name, f'dialect = "{name}"', _SEES), name)
        for name in chat.DIALECTS
    ),
    Variant("api", "responses-api", Responses, responses.SMALL_GPT, _server("api", _SMALL_GPT), responses.API),
    Variant(
        "plain",
        "responses-api",
        Responses,
        responses.LOCAL,
        _server("plain", "plainFunctions = true", _LOCAL),
        responses.PLAIN,
    ),
    Variant("plan", "codex-subscription", Responses, responses.GPT, _server("plan", _GPT), responses.PLAN),
    Variant("claude", "claude-subscription", Claude, anthropic.OPUS, ""),
    Variant("claude-once", "claude-subscription", Claude, anthropic.OPUS, f"claudeSessions = {_ONE_SHOT}"),
    Variant("copilot", "copilot-subscription", Copilot, "model", ""),
    Variant("copilot-once", "copilot-subscription", Copilot, "model", f"copilotSessions = {_ONE_SHOT}"),
]
BY_NAME = {variant.name: variant for variant in VARIANTS}
CONFIGURATION = "\n".join(f'[providers.{v.name}]\ntype = "{v.route}"\n{v.settings}' for v in VARIANTS)
HEADERS = {"thread-id": "thread", "x-session-id": "thread"}

_index = ModelIndex(parse_config(CONFIGURATION), {})


def on_routes(*routes):
    """Run a test once for each route, or for these, with a list of its `variants`."""
    routes = routes or list(dict.fromkeys(variant.route for variant in VARIANTS))
    return pytest.mark.parametrize("variants", [[v for v in VARIANTS if v.route == r] for r in routes], ids=routes)


def body_of(variant, request):
    return json.dumps({"model": variant.slug, **request}).encode()


class Trip(trip.Trip):
    """A streamed request. Raises the Failure with which it is refused."""

    def __init__(self, variant, request):
        body = request if isinstance(request, bytes) else body_of(variant, request | {"stream": True})
        super().__init__(_OneTarget(variant), body, HEADERS)
        if self.translation.failure:
            raise self.translation.failure
        self.upstream = variant.upstream(self.translation, variant.flavour, "the-token")

    def frames(self, answer, number=1):
        return self.upstream.frames(answer.script(self.upstream.offered()), number)

    def receive(self, chunks):
        self.upstream.answer(self, chunks)
        return self.events()


@dataclass
class _OneTarget:
    """An index that leads every name to one variant, since a damaged request can have any model."""

    variant: Variant

    config = Config()

    def resolve(self, name):
        return _index.resolve(self.variant.slug)


def output_of(events):
    return events[-1]["response"]["output"]


def calls_in(items):
    return [item for item in items if item.get("type") in ("function_call", "custom_tool_call")]
