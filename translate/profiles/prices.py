"""Prices as plain numbers, and the names under which the price table knows vendors and models."""

import re

from msgspec import Struct

from translate.core.config import Price

DAY_SECONDS = 86_400

# The price table's name for each vendor of `profiles.vendors` that it covers.
TABLE_VENDORS = {
    "anthropic": "anthropic",
    "azure": "azure",
    "bedrock": "aws",
    "cerebras": "cerebras",
    "deepseek": "deepseek",
    "fireworks": "fireworks",
    "gemini": "google",
    "github": "github-copilot",
    "groq": "groq",
    "minimax": "minimax",
    "mistral": "mistral",
    "moonshot": "moonshotai",
    "openai": "openai",
    "openrouter": "openrouter",
    "together": "together",
    "xai": "x-ai",
    "zai": "zai",
}

PLAN_ROUTES = ("claude-subscription", "codex-subscription")
CREDIT_ROUTES = ("copilot-subscription",)

# These addresses take an API key, but belong to a plan with a flat fee.
is_plan_address = re.compile(
    r"https://(api\.kimi\.com/coding|(api\.z\.ai|open\.bigmodel\.cn)/api/coding|coding(-intl)?\.dashscope\.aliyuncs\.com)/"
).match

# How the price table is asked for each service tier. Vendors use different keys, and a key of another is ignored.
TIER_CONTEXTS = {
    "priority": {"service_tier": "priority", "speed": "fast"},
    "fast": {"service_tier": "fast", "speed": "fast"},
    "ultrafast": {"service_tier": "ultrafast"},
    "flex": {"service_tier": "flex"},
}


class Rate(Struct, frozen=True, kw_only=True):
    """Dollars for a million tokens of each kind."""

    input: float
    output: float
    cache_read: float
    cache_write: float
    cache_write_1h: float
    search: float | None = None  # Dollars for one web search, if that is known.


class Rule(Struct, frozen=True, omit_defaults=True):
    """A rate, and the requests that it holds for."""

    rate: Rate
    tier: str | None = None  # None holds for any service tier.
    since: float = 0  # A Unix time.
    from_second: int = 0  # Of the day, in UTC.
    above_tokens: int = -1  # Of input. A longer request pays this rate for all its tokens.


class Rates(Struct, frozen=True):
    """All the rates of one model. The first rule holds for any request, and the last that fits a request counts."""

    rules: tuple[Rule, ...]

    def at(self, time: float, input_tokens: int, tier: str | None) -> Rate:
        fitting = (
            rule.rate
            for rule in reversed(self.rules)
            if rule.tier in (None, tier)
            and time >= rule.since
            and time % DAY_SECONDS >= rule.from_second
            and input_tokens > rule.above_tokens
        )
        return next(fitting, self.rules[0].rate)


def own_rate(price: Price, search: float | None) -> Rate:
    """Return the rate that a price in gateway.toml stands for."""
    write = price.input if price.cache_write is None else price.cache_write
    read = price.input if price.cache_read is None else price.cache_read
    return Rate(
        input=price.input, output=price.output, cache_read=read, cache_write=write, cache_write_1h=write, search=search
    )


def table_name(model: str) -> str:
    """Return a model's name without Gemini's prefix and Claude Code's mark of a long context."""
    return model.removeprefix("models/").removesuffix("[1m]")
