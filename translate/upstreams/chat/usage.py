"""The usage in a Chat Completions stream, under each of the names that servers give its counts."""

from translate.core.events import Usage
from translate.core.jsontext import Json
from translate.upstreams.counts import count, whole_output


def read_usage(counts: Json) -> Usage:
    prompt = count(counts, "prompt_tokens") or count(counts, "input_tokens")
    output = count(counts, "completion_tokens") or count(counts, "output_tokens")
    reasoning = count(counts, "completion_tokens_details", "reasoning_tokens") or count(counts, "reasoning_tokens")
    cached = (
        count(counts, "prompt_tokens_details", "cached_tokens")
        or count(counts, "prompt_cache_hit_tokens")
        or count(counts, "cached_tokens")
    )
    cost = counts.get("cost")
    return Usage(
        input_tokens=prompt,
        cached_tokens=cached,
        cache_write_tokens=count(counts, "prompt_tokens_details", "cache_write_tokens"),
        output_tokens=whole_output(
            prompt=prompt, output=output, reasoning=reasoning, total=count(counts, "total_tokens")
        ),
        reasoning_tokens=reasoning,
        dollars=float(cost) if isinstance(cost, int | float) and 0 <= cost < 1e12 else None,
    )
