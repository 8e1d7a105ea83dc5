"""What a server says about a request's cost, beside its token counts. A cost counts only if it is in dollars."""

# Where a cost is found, and how many of its units make a dollar.
_COSTS = (
    (("cost",), 1),  # OpenRouter's field, which Vercel and others have taken over.
    (("cost", "usd"), 1),  # Venice.
    (("cost", "total_cost"), 1),  # Perplexity.
    (("cost_in_usd_ticks",), 10**10),  # xAI.
)
_LARGEST_AMOUNT = 10**15


def stated_dollars(usage: object) -> float | None:
    """Return what the request cost in all, or None if the server does not say."""
    costs = (amount / units for path, units in _COSTS if (amount := _amount(usage, *path)) is not None)
    cost = next(costs, None)
    if isinstance(usage, dict) and usage.get("is_byok") is True:
        # With the user's own key, the cost is only the router's fee. The model's vendor bills the rest.
        rest = _amount(usage, "cost_details", "upstream_inference_cost")
        return (cost or 0) + rest if rest else None
    # A host that resells xAI's models leaves the ticks at zero, and bills at its own prices.
    return None if _amount(usage, "cost_in_usd_ticks") == 0 else cost


def is_stated(usage: object, *path: str) -> bool:
    """Return whether there is a number at a path of keys, even a zero."""
    return _amount(usage, *path) is not None


def model_name(value: object) -> str | None:
    """Return the model that an answer names. An odd value must not fail an answer that has been paid for."""
    return value if isinstance(value, str) else None


def _amount(value: object, *path: str) -> float | None:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return value if 0 <= value < _LARGEST_AMOUNT else None
