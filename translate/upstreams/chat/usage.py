"""The usage in a Chat Completions stream, under each of the names that servers give its counts."""

from translate.core.events import Usage
from translate.core.jsontext import Json
from translate.upstreams.costs import is_stated, model_name, stated_dollars
from translate.upstreams.counts import count, whole_output

_CACHED = (("prompt_tokens_details", "cached_tokens"), ("prompt_cache_hit_tokens",), ("cached_tokens",))


def read_usage(counts: Json, model: object) -> Usage:
    prompt = count(counts, "prompt_tokens") or count(counts, "input_tokens")
    output = count(counts, "completion_tokens") or count(counts, "output_tokens")
    reasoning = count(counts, "completion_tokens_details", "reasoning_tokens") or count(counts, "reasoning_tokens")
    return Usage(
        input_tokens=prompt,
        cached_tokens=next(filter(None, (count(counts, *path) for path in _CACHED)), 0),
        cache_write_tokens=count(counts, "prompt_tokens_details", "cache_write_tokens"),
        output_tokens=whole_output(
            prompt=prompt, output=output, reasoning=reasoning, total=count(counts, "total_tokens")
        ),
        reasoning_tokens=reasoning,
        dollars=stated_dollars(counts),
        cache_reported=any(is_stated(counts, *path) for path in _CACHED),
        served_model=model_name(model),
    )
