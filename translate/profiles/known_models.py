"""What is assumed of a model until its provider's listing or the user's settings say more."""

import re
from functools import cache, lru_cache

from translate.core.config import KeyedProvider, Provider
from translate.core.models import TEXT_ONLY, WITH_IMAGES, ModelInfo, Models
from translate.profiles.hosts import service_of
from translate.profiles.model_table import LINES, WINDOWS
from translate.profiles.routes import spec_of

_REGION = re.compile(r"^[a-z-]+\.(?=[a-z]+\.)")  # As in Bedrock's `us.openai.gpt-5.5`.
_DATE = re.compile(r"-\d{4}-\d\d-\d\d$")
_MAKER = re.compile(r"^(?:.*/|(?:[a-z-]+\.)+)")  # As in `zai-org/GLM-5.2` and `global.openai.gpt-5.5`.
_WORD = re.compile(r"[a-z]+|\d+")


def assumed_model(provider: Provider, model: str) -> ModelInfo:
    """Return what the route knows of a model, or else what the shipped table says of it at this service."""
    assumed = spec_of(provider).assumed_model(model)
    if assumed.context_window or not isinstance(provider, KeyedProvider):
        return assumed
    service = service_of(provider)
    info = assumed.overlaid(shipped_model(service, model))
    if info.context_window or service is None:
        return info
    return info.overlaid(ModelInfo(context_window=_likely_window(service, model)))


def shipped_model(service: str | None, model: str) -> ModelInfo:
    """Look a model up in the shipped table. An id with a region or a date falls back on the one without."""
    models, plain = shipped_models(service), _DATE.sub("", _REGION.sub("", model))
    return models.get(model) or models.get(plain) or models.get(f"global.{plain}") or ModelInfo()


@cache
def shipped_models(service: str | None) -> Models:
    """Return the shipped table's models of a hosted service. A local or unknown server has none."""
    return dict(_read_line(line) for line in LINES.get(service or "", "").splitlines())


@lru_cache(maxsize=1024)
def _likely_window(service: str, model: str) -> int | None:
    """Return the model's window at other hosts, or else the median of its nearest namesakes at this service.

    Codex never compacts a chat on a model without a window. With one that is too large, it compacts after an overflow.
    """
    name = _bare(model)
    if window := _windows_elsewhere().get(name):
        return window
    words = _WORD.findall(name)[:4]
    others = [(_WORD.findall(_bare(other)), info) for other, info in shipped_models(service).items()]
    for count in range(len(words), 0, -1):
        if windows := [info.context_window or 0 for start, info in others if start[:count] == words[:count]]:
            return sorted(windows)[(len(windows) - 1) // 2]
    return None


@cache
def _windows_elsewhere() -> dict[str, int]:
    return {name: int(window) for name, window in map(str.split, WINDOWS.splitlines())}


def _bare(model: str) -> str:
    return _MAKER.sub("", model.lower())


def _read_line(line: str) -> tuple[str, ModelInfo]:
    name, window, output, modality, efforts = line.split()
    return name, ModelInfo(
        context_window=int(window),
        max_output_tokens=None if output == "?" else int(output),
        input_modalities=WITH_IMAGES if modality == "image" else TEXT_ONLY,
        reasoning_efforts=None if efforts == "?" else () if efforts == "-" else tuple(efforts.split(",")),
    )
