"""What is known about a model, and how it is stored."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict, replace

from translate.core.config import DialectName, ModelMetadata
from translate.core.jsontext import Json

Thinking = Literal["adaptive", "budget", "none"]
PRIORITY = "priority"
"""The service tier that Codex calls Fast."""

TEXT_ONLY: tuple[Literal["text", "image"], ...] = ("text",)
WITH_IMAGES: tuple[Literal["text", "image"], ...] = ("text", "image")


class ModelInfo(ModelMetadata, frozen=True, kw_only=True, forbid_unknown_fields=False):
    """Metadata, and what only discovery can learn. `codex_row` is an upstream's own row for Codex's catalog."""

    thinking: Thinking | None = None
    structured_output: bool | None = None
    dialect: DialectName | None = None
    codex_row: Json | None = None

    @property
    def takes_images(self) -> bool:
        """Where nothing is known, the upstream is left to say."""
        return self.input_modalities is None or "image" in self.input_modalities

    def overlaid(self, other: ModelMetadata) -> "ModelInfo":
        return replace(self, **{name: value for name, value in asdict(other).items() if value is not None})


Models = dict[str, ModelInfo]


class Listing(Struct, frozen=True):
    """`source` is a hash of the provider's type and address, so that an id given to another server starts afresh."""

    source: str
    models: Models


class StoredListings(Struct, frozen=True):
    """The format of models.json."""

    version: Literal[1]
    providers: dict[str, Listing]


def positive(value: object) -> int | None:
    """Listings use null, zero and absence alike for a size that they do not know."""
    return value if type(value) is int and value > 0 else None
