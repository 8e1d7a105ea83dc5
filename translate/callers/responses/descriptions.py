"""What the picker says about a model: who serves it and is paid, how much it holds, and whether it sees."""

from urllib.parse import urlsplit

from translate.core.config import KeyedProvider, Provider
from translate.core.turn import Target
from translate.profiles.hosts import service_of
from translate.profiles.local_servers import LOOPBACK_HOSTS, local_server_of
from translate.profiles.presets import PRESETS, preset_of


def describe(target: Target) -> str:
    info = target.info
    sight = info.input_modalities is not None and ("images" if info.takes_images else "text only")
    window = info.context_window and f"{_rounded(info.context_window)} context"
    # A plan's names, such as `opus`, do not say which release they are.
    name = info.display_name if not isinstance(target.provider, KeyedProvider) else None
    return " · ".join(part for part in (name, _server(target), window, sight) if part)


def is_plan(provider_id: str, provider: Provider) -> bool:
    """Whether a subscription pays for the provider's models."""
    return (_service_title(provider_id, provider) or "").endswith(" plan")


def _server(target: Target) -> str:
    provider = target.provider
    if title := _service_title(target.provider_id, provider):
        return f"Your {title}" if is_plan(target.provider_id, provider) else f"{title}, billed to your key"
    host = urlsplit(provider.base_url).hostname if isinstance(provider, KeyedProvider) else None
    place = "this computer" if host in LOOPBACK_HOSTS else host
    # An unknown server may be a proxy for a paid service, so nothing is said of its price.
    return f"Your own server on {place}" if local_server_of(target) else f"The server on {place}"


def _service_title(provider_id: str, provider: Provider) -> str | None:
    """Return the name of a known hosted service or plan, less the remark that may follow it."""
    if isinstance(provider, KeyedProvider):
        preset = preset_of(provider_id, provider) if service_of(provider) else None
    else:
        preset = next(row for row in PRESETS.values() if row.table["type"] == provider.route)
    return preset.title.partition(",")[0] if preset else None


def _rounded(tokens: int) -> str:
    """Write a window as its maker does: 200,000 is 200k, and 32,768 is 32k."""
    if tokens >= 1_000_000:
        return f"{tokens // 100_000 / 10:g}M"
    return f"{tokens // (1024 if tokens % 1000 and not tokens % 1024 else 1000) or tokens / 1000}k"
