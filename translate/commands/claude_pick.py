"""Takes a pick in /model back out of the user's settings.json, where plain `claude` would find it and fail."""

import json

from msgspec import Struct

from translate.commands.claude_models import is_gateway_name, plain_name
from translate.core import jsontext
from translate.core.jsontext import Json
from translate.stages.route.index import ModelIndex


class Undone(Struct, frozen=True):
    """A pick, and the file without it."""

    model: str
    text: str | None  # None if the file is not to exist.


def read(text: str | None) -> Json | None:
    """Return the settings in a file's text, or None if it is broken or half written."""
    return {} if text is None else jsontext.parse_object(text.removeprefix("\ufeff").encode(errors="replace"))


def undo(before: str | None, now: str | None, index: ModelIndex, default_row: str | None) -> Undone | None:
    """Return how to undo a pick that was made since `before`, or None if there was none.

    Picking the Default row deletes the key. `default_row` is that row's model while Claude Code runs, and else None.
    """
    old, new = read(before) or {}, read(now)
    if now is None or new is None or new.get("model") == old.get("model"):
        return None
    model = new.get("model", default_row)
    if not (isinstance(model, str) and is_gateway_name(model, index)):
        return None
    restored = new | {"model": old["model"]} if "model" in old else {key: new[key] for key in new if key != "model"}
    text = before if restored == old else json.dumps(restored, indent=2, ensure_ascii=False) + "\n"
    return Undone(plain_name(model), text)
