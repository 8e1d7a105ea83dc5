"""What each stage makes of a request, for a person to read."""

import collections
from collections.abc import Iterator

import msgspec
from msgspec.structs import asdict

from translate import pipeline
from translate.core import jsontext
from translate.core.config import CliProvider
from translate.core.conversation import Options
from translate.core.turn import Turn
from translate.stages.route import Directory
from translate.upstreams.exchange import Access
from translate.wire import responses as wire


def explain(
    request: wire.Request, body: bytes, headers: dict[str, str], directory: Directory, account: str
) -> Iterator[tuple[str, object]]:
    """Yield each stage's name and outcome, up to the one that raises a Failure."""
    target = directory.resolve(request.model)
    known = {key: value for key, value in msgspec.to_builtins(target.info).items() if key != "codexRow"}
    yield "Route", {"provider": target.provider_id, "type": target.provider.route, "model": target.model, **known}
    turn = pipeline.prepare(request, target, pipeline.thread_of(request, headers), body)
    yield "Validate", _summary(turn)
    yield "Map the tier", {"requested": request.service_tier, "sent": turn.conversation.options.tier}
    if isinstance(target.provider, CliProvider):
        yield "Render", pipeline.describe_session(turn, target.provider)
    else:
        exchange = pipeline.render(turn, target.provider, Access(None, account))
        yield f"Render: POST {exchange.url}", jsontext.parse_object(exchange.body)


def _summary(turn: Turn) -> jsontext.Json:
    conversation, defaults = turn.conversation, asdict(Options())
    return {
        "items": collections.Counter(type(item).__name__ for item in conversation.items),
        "tools": [".".join(filter(None, key)) for key in conversation.tools],
        "options": {name: value for name, value in asdict(conversation.options).items() if value != defaults[name]},
    }
