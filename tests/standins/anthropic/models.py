"""One model from each generation whose rules differ, and how /v1/models lists it."""

from dataclasses import dataclass

ALL_EFFORTS = ("low", "medium", "high", "xhigh", "max")
THINKING_TYPES = ("adaptive", "enabled", "disabled", "between_tools")


@dataclass(frozen=True)
class Model:
    """The defaults are the newest generation's rules."""

    id: str
    window: int = 1_000_000
    max_output: int = 128_000
    efforts: tuple = ALL_EFFORTS
    thinking_types: tuple = ("adaptive",)
    forced_tools: bool = False
    checks_prefix: bool = True
    mid_system: bool = True
    prefill: bool = False
    sampling: bool = False
    min_cache_tokens: int = 512

    def listing(self):
        efforts = {effort: {"supported": effort in self.efforts} for effort in ALL_EFFORTS}
        thinking = {kind: {"supported": kind in self.thinking_types} for kind in THINKING_TYPES}
        return {
            "type": "model",
            "id": self.id,
            "display_name": self.id.replace("-", " ").title(),
            "created_at": "2026-01-01T00:00:00Z",
            "lifecycle": "active",
            "deprecated_at": None,
            "retires_at": None,
            "max_input_tokens": self.window,
            "max_tokens": self.max_output,
            "capabilities": {
                "effort": {"supported": bool(self.efforts), **efforts},
                "thinking": {"supported": True, "types": thinking},
                "image_input": {"supported": True},
                "pdf_input": {"supported": True},
                "structured_outputs": {"supported": True},
            },
        }


OPUS = "claude-opus-5-6"
SONNET = "claude-sonnet-4-6"
HAIKU = "claude-haiku-4-5-20251001"

_OLDER = {"forced_tools": True, "checks_prefix": False, "mid_system": False, "sampling": True}

MODELS = {
    model.id: model
    for model in (
        Model(OPUS),
        Model("claude-opus-5", thinking_types=("adaptive", "disabled"), forced_tools=True, checks_prefix=False),
        Model(
            SONNET,
            efforts=("low", "medium", "high", "max"),
            thinking_types=("adaptive", "enabled", "disabled"),
            min_cache_tokens=1024,
            **_OLDER,
        ),
        Model(
            HAIKU,
            window=200_000,
            max_output=64_000,
            efforts=(),
            thinking_types=("enabled", "disabled"),
            prefill=True,
            min_cache_tokens=4096,
            **_OLDER,
        ),
    )
}
