"""Reads and writes JSON. Other programs can send it malformed, in ways that msgspec reports differently."""

import hashlib
import re
from collections.abc import Iterable
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")
Json = dict[str, Any]

UNREADABLE = (msgspec.DecodeError, UnicodeError, RecursionError)
"""Catch this around `decode`. It includes msgspec's ValidationError."""

encode = msgspec.json.Encoder().encode

# An escaped backslash and a whole pair are matched so that they are stepped over.
_SURROGATES = re.compile(rb"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)", re.IGNORECASE)


class _AnyObject(msgspec.Struct):
    """Any JSON object. Decoding into no fields checks the syntax and builds nothing."""


_any_object = msgspec.json.Decoder(_AnyObject)
_object = msgspec.json.Decoder(Json)


def decode(decoder: "msgspec.json.Decoder[T]", data: bytes | bytearray) -> T:
    """Decode JSON from another program.

    Half a surrogate pair, left by a program that cut a string, becomes U+FFFD instead of failing it all.
    """
    try:
        return decoder.decode(data)
    except msgspec.DecodeError as error:
        if isinstance(error, msgspec.ValidationError):
            raise
        return decoder.decode(_SURROGATES.sub(lambda match: rb"\ufffd" if match[1] else match[0], data))


def check_encoding(values: Iterable[object]) -> None:
    """Raise if one of the values is raw JSON that is not UTF-8, which msgspec does not notice while it skips."""
    for value in values:
        if isinstance(value, msgspec.Raw):
            bytes(value).decode()


def is_object(text: str) -> bool:
    try:
        _any_object.decode(text)
    except UNREADABLE:
        return False
    return True


def parse_object(data: str | bytes | bytearray) -> Json | None:
    try:
        return decode(_object, data.encode() if isinstance(data, str) else data)
    except UNREADABLE:
        return None


def dumps(value: object) -> str:
    return encode(value).decode()


def digest(value: object, length: int = 16) -> str:
    """Return a short hash that does not depend on the order of keys."""
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:length]
