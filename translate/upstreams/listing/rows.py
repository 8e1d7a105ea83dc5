"""Reads the rows of a model listing, in which any field may be missing or have another type than expected."""

from translate.core.jsontext import Json
from translate.core.models import positive


def strings(value: object) -> tuple[str, ...] | None:
    return tuple(item for item in value if item and isinstance(item, str)) if isinstance(value, list) else None


def value_at(node: object, path: str) -> object:
    for key in path.split("."):
        if isinstance(node, list) and key == "0":
            node = node[0] if node else None
        else:
            node = node.get(key) if isinstance(node, dict) else None
    return node


def first_size(row: Json, paths: tuple[str, ...]) -> int | None:
    return next(filter(None, (positive(value_at(row, path)) for path in paths)), None)
