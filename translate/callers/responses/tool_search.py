"""Codex's tool search, which keeps most tools out of the prompt until the model looks for them."""

from translate.core.turn import Target


def offers_tool_search(target: Target) -> bool:
    """Return whether Codex should defer its tools for a model, and let it search for them."""
    return False
