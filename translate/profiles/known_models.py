"""What is assumed of a model until its provider's listing or the user's settings say more."""

import re
from functools import cache

from translate.core.config import KeyedProvider, Provider
from translate.core.models import TEXT_ONLY, WITH_IMAGES, ModelInfo, Models
from translate.profiles.hosts import service_of
from translate.profiles.model_table import LINES
from translate.profiles.routes import spec_of

_REGION = re.compile(r"^[a-z-]+\.(?=[a-z]+\.)")  # As in Bedrock's `us.openai.gpt-5.5`.
_DATE = re.compile(r"-\d{4}-\d\d-\d\d$")


def assumed_model(provider: Provider, model: str) -> ModelInfo:
    """Return what the route knows of a model, or else what the shipped table says of it at this service."""
    assumed = spec_of(provider).assumed_model(model)
    if assumed.context_window or not isinstance(provider, KeyedProvider):
        return assumed
    return assumed.overlaid(shipped_model(service_of(provider), model))


def shipped_model(service: str | None, model: str) -> ModelInfo:
    """Look a model up in the shipped table. An id with a region or a date falls back on the one without."""
    models, plain = shipped_models(service), _DATE.sub("", _REGION.sub("", model))
    return models.get(model) or models.get(plain) or models.get(f"global.{plain}") or ModelInfo()


@cache
def shipped_models(service: str | None) -> Models:
    """Return the shipped table's models of a hosted service. A local or unknown server has none."""
    return dict(_read_line(line) for line in LINES.get(service or "", "").splitlines())


def _read_line(line: str) -> tuple[str, ModelInfo]:
    name, window, output, modality, efforts = line.split()
    return name, ModelInfo(
        context_window=int(window),
        max_output_tokens=None if output == "?" else int(output),
        input_modalities=WITH_IMAGES if modality == "image" else TEXT_ONLY,
        reasoning_efforts=None if efforts == "?" else () if efforts == "-" else tuple(efforts.split(",")),
    )
