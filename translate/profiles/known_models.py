"""What is assumed of a model until its provider's listing or the user's settings say more."""

from translate.core.config import Provider
from translate.core.models import ModelInfo
from translate.profiles.routes import spec_of


def assumed_model(provider: Provider, model: str) -> ModelInfo:
    return spec_of(provider).assumed_model(model)
