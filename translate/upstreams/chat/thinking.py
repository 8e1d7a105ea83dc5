"""An effort as the body fields that one Chat server wants for it."""

from translate.core.jsontext import Json
from translate.core.models import ModelInfo
from translate.profiles.chat import Thinking


def thinking_fields(effort: str | None, thinking: Thinking, model: ModelInfo) -> Json:
    if effort is None:
        return thinking.unless_off
    if effort == "none" and thinking.off is not None:
        return thinking.off
    switches = {} if effort == "none" else thinking.unless_off | thinking.on
    if not thinking.effort_path or (thinking.needs_known_efforts and not model.reasoning_efforts):
        return switches
    return _with_value(switches, thinking.effort_path, thinking.effort_values.get(effort, effort))


def _with_value(fields: Json, path: tuple[str, ...], value: object) -> Json:
    """Return a copy of nested fields, with a value at the end of a path of keys."""
    key, rest = path[0], path[1:]
    return fields | {key: _with_value(fields.get(key, {}), rest, value) if rest else value}
