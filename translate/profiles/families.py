"""What a family of models demands on any host, known from the model's name."""

import re
from functools import lru_cache

from msgspec import Struct


class Family(Struct, frozen=True):
    """The demands that come from a model's own template or signatures, whoever serves it."""

    needs_short_ids: bool = False  # A call id must be nine letters or digits.
    signs_prefix: bool = False  # Its reasoning is valid only after the very prompt that it followed.


_FAMILIES = {
    r"(mi|dev|code|magi|mini|math|lean)stral|(mi|pi|vo)xtral": Family(needs_short_ids=True),
    r"claude|anthropic/": Family(signs_prefix=True),
}


@lru_cache
def family_of(model: str) -> Family:
    return next((family for names, family in _FAMILIES.items() if re.search(names, model, re.IGNORECASE)), Family())
