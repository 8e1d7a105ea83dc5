"""The options of Codex's that only some models take, and only some routes carry."""

import re

from msgspec import Struct

from translate.core.turn import Target


class _Option(Struct, frozen=True):
    """An option, by the routes that carry it and the first GPT version that takes it."""

    routes: tuple[str, ...]
    since: tuple[int, int]


_RESPONSES_ROUTES = ("responses-api", "codex-subscription")
_VERBOSITY = _Option((*_RESPONSES_ROUTES, "copilot-subscription"), (5, 0))
# The other routes scale a large image down, or refuse it once a chat holds many.
_ORIGINAL_DETAIL = _Option(_RESPONSES_ROUTES, (5, 4))

# The editions for chat and for Codex do not take every value of these options.
_GPT = re.compile(r"\bgpt-(\d)(?:\.(\d+))?(?![\w.])(?!.*-(?:chat|codex))")


def takes_verbosity(target: Target) -> bool:
    return _takes(target, _VERBOSITY)


def takes_original_images(target: Target) -> bool:
    return target.info.takes_images and _takes(target, _ORIGINAL_DETAIL)


def _takes(target: Target, option: _Option) -> bool:
    found = _GPT.search(target.model) if target.provider.route in option.routes else None
    return found is not None and (int(found[1]), int(found[2] or 0)) >= option.since
