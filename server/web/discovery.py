"""The endpoint by which a launch has a provider asked for its models, without loading an HTTP client itself."""

from blacksheep import Content, Request, Response

from server.web.app import JSON, Gateway
from translate.core import jsontext
from transport.commands.adding import discover_quietly


async def discover(request: Request) -> Response:
    """Ask the providers that the query names, store their models, and answer with every provider's state."""
    gateway: Gateway = request.scope["state"][0]  # type: ignore[typeddict-item]
    registry = gateway.registry
    registry.reload()
    await discover_quietly(registry, registry.settings.config.providers.keys() & request.query.get("provider", []))
    return Response(200, content=Content(JSON, jsontext.encode(registry.provider_statuses())))
