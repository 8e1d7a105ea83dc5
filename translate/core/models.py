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
    """A model's metadata, together with what only discovery can learn."""

    thinking: Thinking | None = None
    structured_output: bool | None = None
    dialect: DialectName | None = None
    served_window: int | None = None  # What a local server had the model loaded with when it was last asked.
    codex_row: Json | None = None  # An upstream's own row for Codex's catalog.

    @property
    def takes_images(self) -> bool:
        """Whether images may be sent to the model. If that is unknown they are, and the upstream decides."""
        return self.input_modalities is None or "image" in self.input_modalities

    def overlaid(self, other: ModelMetadata) -> "ModelInfo":
        """Return a copy in which every value that `other` knows replaces this one's."""
        return replace(self, **{name: value for name, value in asdict(other).items() if value is not None})


Models = dict[str, ModelInfo]


class Listing(Struct, frozen=True):
    """The models that discovery found at one provider."""

    source: str  # A hash of the provider's type and address, so that an id given to another server starts afresh.
    models: Models


class StoredListings(Struct, frozen=True):
    """The format of models.json."""

    version: Literal[1]
    providers: dict[str, Listing]


def with_remembered_windows(models: Models, earlier: Models) -> Models:
    """Keep the context window that a local model was last served with, while its server has it unloaded."""
    return {
        name: replace(info, context_window=info.context_window or earlier[name].context_window)
        if name in earlier
        else info
        for name, info in models.items()
    }


def positive(value: object) -> int | None:
    """Return the value if it is a positive integer, and otherwise None.

    Listings use null, zero and absence alike for a size that they do not know.
    """
    return value if type(value) is int and value > 0 else None
