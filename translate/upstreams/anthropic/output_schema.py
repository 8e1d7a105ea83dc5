"""An output schema, cut down to what Anthropic's constrained decoding takes."""

from typing import Any

from translate.core import jsontext, schemas
from translate.core.jsontext import Json

MAX_OPTIONAL_PROPERTIES = 24
MAX_UNIONS = 16

_KEPT = {"type", "description", "title", "enum", "const", "required", "default"}
_DROPPED = {"$schema", "$id", "$defs", "definitions", "additionalProperties"}
_MAX_NODES = 2000


class _Unsupported(Exception):
    pass


def constrained(schema: Json) -> Json | None:
    """Return the schema in the form that the API can enforce.

    Return None if it is recursive, open-ended or too large. The prompt then has to ask for it.
    """
    nodes: list[Json] = []
    try:
        result = _convert(schema, schema, (), nodes)
    except _Unsupported:
        return None
    optional = sum(name not in node.get("required", ()) for node in nodes for name in node.get("properties", ()))
    unions = sum("anyOf" in node or isinstance(node.get("type"), list) for node in nodes)
    return result if optional <= MAX_OPTIONAL_PROPERTIES and unions <= MAX_UNIONS else None


def _convert(node: Any, root: Json, references: tuple[str, ...], nodes: list[Json]) -> Json:
    if not isinstance(node, dict) or len(nodes) > _MAX_NODES or not isinstance(node.get("required", []), list):
        raise _Unsupported
    if isinstance(reference := node.get("$ref"), str):
        if reference in references:
            raise _Unsupported
        return _convert(schemas.resolve(reference, root), root, (*references, reference), nodes)
    result: Json = {}
    unenforced: Json = {}
    nodes.append(result)
    for key, value in node.items():
        if key == "properties" and isinstance(value, dict):
            result[key] = {name: _convert(child, root, references, nodes) for name, child in value.items()}
        elif key in ("anyOf", "oneOf") and isinstance(value, list):
            result["anyOf"] = [_convert(child, root, references, nodes) for child in value]
        elif key == "items":
            result[key] = _convert(value, root, references, nodes)
        elif key not in _DROPPED:
            (result if key in _KEPT else unenforced)[key] = value
    if not result.keys() & {"type", "anyOf", "enum", "const"} or "allOf" in unenforced:
        raise _Unsupported
    return _closed(result, node) | _described(result, unenforced)


def _closed(result: Json, original: Json) -> Json:
    kinds = result.get("type")
    if "object" not in (kinds if isinstance(kinds, list) else [kinds]):
        return result
    if original.get("additionalProperties", "properties" not in original) is not False:
        raise _Unsupported
    return result | {"additionalProperties": False}


def _described(result: Json, unenforced: Json) -> Json:
    """Put bounds, lengths and patterns in the description. They cannot be enforced, but the model can read them."""
    if not unenforced:
        return {}
    return {"description": f"{result.get('description', '')} Must satisfy: {jsontext.dumps(unenforced)}".lstrip()}
