"""Writes a call's arguments as their schema spells them, where the value is right and only its spelling is not.

Some models write `120000.0` for an integer. Codex refuses that, and such a model then writes it again.
"""

import re
from decimal import Decimal
from typing import Any

import msgspec

from translate.core import jsontext, schemas
from translate.core.jsontext import Json

_MAY_HAVE_A_FLOAT = re.compile(r"\d[.eE]")
_MAX_DIGITS = 19  # Those of a 64-bit integer.

# Decimals keep every other number of the call exactly as the model wrote it.
_decoder = msgspec.json.Decoder(float_hook=Decimal)
_encoder = msgspec.json.Encoder(decimal_format="number")


def respelled(arguments: str, schema: Json | None) -> str:
    """Return the text of a JSON object with each whole number spelled as an integer where the schema wants one."""
    if not schema or not _MAY_HAVE_A_FLOAT.search(arguments):
        return arguments
    try:
        given = _decoder.decode(arguments)
        before, after = _encoder.encode(given), _encoder.encode(_respelled(given, [schema], schema))
    except (ArithmeticError, *jsontext.UNREADABLE):
        return arguments
    return arguments if after == before else after.decode()


def _respelled(value: Any, candidates: list[Any], root: Json) -> Any:
    """`candidates` are the schemas that may describe the value."""
    if not isinstance(value, Decimal | dict | list) or not (branches := _branches(candidates, root)):
        return value
    if isinstance(value, dict):
        return {key: _respelled(item, [_member(one, key) for one in branches], root) for key, item in value.items()}
    if isinstance(value, list):
        return [_respelled(item, [_element(one, n) for one in branches], root) for n, item in enumerate(value)]
    is_whole = value.adjusted() < _MAX_DIGITS and value == value.to_integral_value()
    return int(value) if is_whole and any(map(_takes_integer, branches)) else value


def _branches(candidates: list[Any], root: Json) -> list[Json]:
    """Return the schemas with all that their unions and references lead to."""
    found: dict[int, Json] = {}
    pending = list(candidates)
    while pending:
        if isinstance(schema := pending.pop(), dict) and id(schema) not in found:
            found[id(schema)] = schema
            for union in schemas.UNIONS:
                pending += schema[union] if isinstance(schema.get(union), list) else ()
            if isinstance(reference := schema.get("$ref"), str):
                pending.append(schemas.resolve(reference, root))
    return list(found.values())


def _member(schema: Json, key: str) -> Any:
    properties = schema.get("properties")
    return properties[key] if isinstance(properties, dict) and key in properties else schema.get("additionalProperties")


def _element(schema: Json, index: int) -> Any:
    first = schema.get("prefixItems")
    return first[index] if isinstance(first, list) and index < len(first) else schema.get("items")


def _takes_integer(schema: Json) -> bool:
    """Codex declares its own integers, such as a timeout, as `number`. To any other tool 2 and 2.0 are one number."""
    declared = schema.get("type")
    return any(name in ("integer", "number") for name in (declared if isinstance(declared, list) else [declared]))
