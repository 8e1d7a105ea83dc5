"""What each stage makes of a request, for a person to read."""

import collections
from collections.abc import Callable, Iterator, Mapping

import msgspec
from msgspec.structs import asdict

from translate.callers.responses.caller import ResponsesCaller
from translate.core import jsontext
from translate.core.config import CliProvider, Provider
from translate.core.conversation import Options
from translate.core.turn import Turn
from translate.pipeline import Translation
from translate.stages.route.index import ModelIndex
from translate.upstreams import routes
from translate.upstreams.credentials import Access

_NOT_SHOWN = ("codexRow", "extraBody")


def explain(
    body: bytes,
    headers: Mapping[str, str],
    index_for: Callable[[str], ModelIndex],
    account_of: Callable[[Provider], str],
) -> Iterator[tuple[str, object]]:
    """Yield each stage's name and outcome, up to the one that raises a Failure.

    `index_for` is given the name of the request's model, and `account_of` the provider that serves it.
    """
    translation = Translation(ResponsesCaller(headers), "0", lambda: 0)
    translation.receive_request(body)
    index = index_for(translation.envelope.model)
    target = index.resolve(translation.envelope.model)
    known = {key: value for key, value in msgspec.to_builtins(target.info).items() if key not in _NOT_SHOWN}
    yield "Route", {"provider": target.provider_id, "type": target.provider.route, "model": target.model, **known}
    translation.prepare(index)
    yield "Validate", _summary(translation.turn)
    requested = (jsontext.parse_object(body) or {}).get("service_tier")
    yield "Map the tier", {"requested": requested, "sent": translation.turn.conversation.options.tier}
    if isinstance(target.provider, CliProvider):
        yield "Render", routes.describe_session(translation.render_session())
    else:
        exchange = translation.render_http(Access(None, account_of(target.provider)))
        yield f"Render: POST {exchange.url}", jsontext.parse_object(exchange.body)


def _summary(turn: Turn) -> jsontext.Json:
    conversation, defaults = turn.conversation, asdict(Options())
    return {
        "items": collections.Counter(type(item).__name__ for item in conversation.items),
        "tools": [".".join(filter(None, key)) for key in conversation.tools],
        "options": {name: value for name, value in asdict(conversation.options).items() if value != defaults[name]},
    }
