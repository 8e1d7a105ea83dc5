"""The models behind the stand-in, and how each flavour lists them."""

from dataclasses import dataclass, field

from tests.standins.responses.flavours import API, PLAIN, PLAN

GPT = "gpt-5.5"
SMALL_GPT = "gpt-5.5-mini"
CODE_MODE_GPT = "gpt-6.2-sol"
HIDDEN_GPT = "gpt-internal"
LOCAL = "local-model"


@dataclass(frozen=True)
class Model:
    id: str
    efforts: tuple = ("low", "medium", "high", "xhigh")
    window: int = 272_000
    tiers: tuple = ("priority",)
    catalog: dict = field(default_factory=dict)  # Joins the row that the plan lists.

    def catalog_row(self):
        """The plan lists `ultra`, which its endpoint refuses."""
        return {
            "slug": self.id,
            "display_name": self.id.upper(),
            "description": f"The stand-in's {self.id}.",
            "visibility": "list",
            "supported_in_api": True,
            "priority": 1,
            "context_window": self.window,
            "input_modalities": ["text", "image"],
            "supported_reasoning_levels": [{"effort": name, "description": name} for name in (*self.efforts, "ultra")],
            "default_reasoning_level": "low",
            "service_tiers": [{"id": tier, "name": "Fast", "description": "Faster"} for tier in self.tiers],
            "shell_type": "unified_exec",
            "apply_patch_tool_type": "freeform",
            "support_verbosity": True,
            "default_verbosity": "low",
            "truncation_policy": {"mode": "tokens", "limit": 12_345},
            "experimental_supported_tools": [],
            "model_messages": {"instructions_template": f"You are the stand-in's {self.id}."},
            **self.catalog,
        }


_CODE_MODE = {
    "use_responses_lite": True,
    "tool_mode": "code_mode_only",
    "multi_agent_version": "v2",
    "supports_search_tool": True,
    "supports_reasoning_effort_updates": True,
    "input_modalities": ["text", "image", "audio"],
}
_GPTS = (
    Model(GPT),
    Model(SMALL_GPT, efforts=("none", "low", "medium"), window=128_000, tiers=()),
    Model(CODE_MODE_GPT, efforts=("low", "medium", "high", "xhigh", "max"), catalog=_CODE_MODE),
    Model(HIDDEN_GPT, catalog={"visibility": "hide"}),
)
MODELS = {
    API: {model.id: model for model in _GPTS},
    PLAN: {model.id: model for model in _GPTS},
    PLAIN: {LOCAL: Model(LOCAL, efforts=("low", "medium", "high"), window=131_072)},
}


def listing(flavour, models):
    if flavour == PLAN:
        return {"models": [model.catalog_row() for model in models.values()]}
    rows = [
        {"id": model.id, "object": "model", **({"max_model_len": model.window} if flavour == PLAIN else {})}
        for model in models.values()
    ]
    return {"object": "list", "data": rows}
