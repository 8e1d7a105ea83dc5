"""What each generation of Claude accepts. No listing gives the default effort or forced tool choice."""

import re
from functools import lru_cache

from msgspec import Struct

from translate.core.models import ModelInfo, Thinking

ALL_EFFORTS = ("low", "medium", "high", "xhigh", "max")


class Generation(Struct, frozen=True):
    """The abilities and limits that a group of Claude models share."""

    efforts: tuple[str, ...] = ALL_EFFORTS
    default_effort: str | None = "high"
    thinking: Thinking = "adaptive"
    forces_tools: bool = False
    window: int = 1_000_000  # The context window, in tokens.
    max_output: int = 128_000


_GENERATIONS = {
    r"(opus|sonnet)-5-6|(opus|haiku)-5-5": Generation(default_effort="medium"),
    r"(fable|mythos)-5-[12]|sonnet-5-5": Generation(),
    r"(fable|mythos|opus|sonnet)-5|opus-4-[78]": Generation(forces_tools=True),
    r"(opus|sonnet)-4-6": Generation(("low", "medium", "high", "max"), forces_tools=True),
    r"opus-4-5": Generation(ALL_EFFORTS[:3], "high", "budget", True, 200_000, 64_000),
    r"(haiku|sonnet)-4-5": Generation((), None, "budget", True, 200_000, 64_000),
}
# Bedrock puts a region and the maker before a model's name, and a version after it.
_BEDROCK_AFFIXES = re.compile(r"^([a-z-]+\.)?anthropic\.|-v\d+(:\d+)?$")


@lru_cache
def generation_of(model: str) -> Generation | None:
    name = _BEDROCK_AFFIXES.sub("", model)
    for names, generation in _GENERATIONS.items():
        if re.fullmatch(rf"claude-(?:{names})(?:-\d{{8}})?", name):
            return generation
    return None


def known_model(model: str) -> ModelInfo:
    generation = generation_of(model)
    if generation is None:
        return ModelInfo()
    return ModelInfo(
        context_window=generation.window,
        max_output_tokens=generation.max_output,
        reasoning_efforts=generation.efforts,
        default_reasoning_effort=generation.default_effort,
        thinking=generation.thinking,
    )
