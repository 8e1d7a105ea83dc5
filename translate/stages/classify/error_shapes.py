"""Reads an upstream's error out of any vendor's shape. `errors.py` judges what it means."""

import html
import re
from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec import Struct

from translate.core import jsontext

# These bound the work that an error of any size or depth can cause.
LONGEST_WORDS = 4000
_LONGEST_PAGE = 200_000
_MOST_ENTRIES = 20
_DEEPEST_WRAPPING = 4


class UpstreamError(Struct, frozen=True):
    """An upstream's error, read out of its vendor's shape."""

    status: int | None = None
    codes: tuple[str, ...] = ()  # From the most to the least specific.
    words: str = ""  # They may quote a prompt or a key, so they never go into a message or a file.
    retry_after: float | None = None
    quotas: tuple[str, ...] = ()  # The names of the quotas that were exceeded.


_any_json = msgspec.json.Decoder()
_MESSAGE_KEYS = ("message", "msg", "status_msg", "detail", "error_description", "error", "errors")
_WAIT = re.compile(r"(?:try again|retry|wait) (?:(?:in|after|for) )?((?:\d{1,6}(?:\.\d{1,12})? ?[a-z]{1,12} ?){1,3})")
_DURATION = re.compile(r"([\d.]+) ?(ms|milli|s|m(?!o)|h|d)")
_SECONDS_IN = {"ms": 0.001, "milli": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_TITLE = re.compile(r"<title[^<>]*>([^<]+)", re.IGNORECASE)
_MARKUP = re.compile(r"<(?:script|style)[^<>]*>[^<]*|<[^<>]*>", re.IGNORECASE)


def read_response(status: int, headers: Mapping[str, str], body: bytes) -> UpstreamError:
    try:
        document = jsontext.decode(_any_json, body)
    except jsontext.UNREADABLE:
        document = body[:_LONGEST_PAGE].decode(errors="replace")
    error = from_document(document)
    header = headers.get("retry-after", "")
    wait = float(header) if re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", header) else error.retry_after
    return msgspec.structs.replace(error, status=error.status if status == 200 else status, retry_after=wait)


def from_document(document: Any) -> UpstreamError:
    """Read `{"error": {...}}`, `{"error": "text"}`, `{"detail": ...}`, the bare inner object, or a list of one."""
    layers = _layers(document)
    codes = [code for layer in reversed(layers) for code in _codes_of(layer)]
    texts = dict.fromkeys(text for layer in layers for text in _texts_of(layer) if text)
    words = "; ".join(texts)[:LONGEST_WORDS]
    statuses = (_scalar(layer.get(key)) for layer in layers for key in ("code", "status_code", "status"))
    details = [entry for layer in layers for entry in _objects(layer.get("details"))]
    violations = [violation for entry in details for violation in _objects(entry.get("violations"))]
    delays = "".join(f" retry in {_text(entry.get('retryDelay'))}" for entry in details)
    return UpstreamError(
        status=next((int(status) for status in statuses if re.fullmatch(r"[45][0-9][0-9]", status)), None),
        codes=tuple(codes),
        words=words,
        retry_after=_stated_wait(words + delays),
        quotas=tuple(filter(None, (_text(violation.get("quotaId")) for violation in violations))),
    )


def _layers(document: Any) -> list[jsontext.Json]:
    """Return the objects that describe the error, outermost first. A proxy wraps the error that it was given."""
    layers: list[jsontext.Json] = []
    while document and len(layers) < _DEEPEST_WRAPPING:
        if isinstance(document, list):
            document = document[0]
        layer = document if isinstance(document, dict) else {"message": document}
        inner = (layer.get("error"), layer.get("base_resp"), _object(layer.get("metadata")).get("raw"))
        document = next(filter(None, map(_embedded, (*inner, *map(layer.get, _MESSAGE_KEYS)))), None)
        layers.append(layer)
    return layers


def _embedded(value: object) -> jsontext.Json | None:
    """Return the object that a field holds, as itself or as JSON text."""
    if isinstance(value, str):
        return jsontext.parse_object(value[:_LONGEST_PAGE].strip().removeprefix("[").removesuffix("]"))
    return _object(value)


def _codes_of(layer: jsontext.Json) -> list[str]:
    details, metadata = _object(layer.get("details")), _object(layer.get("metadata"))
    own = map(layer.get, ("code", "type", "status", "status_code", "reason"))
    codes = (details.get("error_code"), metadata.get("error_type"), *own)
    # A number of three digits is an HTTP status, and a longer one is the vendor's own code.
    texts = (str(code) if isinstance(code, int) and 1000 <= code < 10**9 else _text(code) for code in codes)
    return [text[:100] for text in texts if text not in ("", "error")]


def _texts_of(layer: jsontext.Json) -> list[str]:
    fields = [*map(layer.get, _MESSAGE_KEYS), _object(layer.get("metadata")).get("raw")]
    texts = [_readable(field) for field in fields if isinstance(field, str) and not _embedded(field)]
    texts += [_complaint(entry) for field in fields for entry in _objects(field)]
    param = _text(layer.get("param"))
    return [*texts, param] if " " in param else texts  # Some servers put the whole reason in `param`.


def _complaint(entry: jsontext.Json) -> str:
    """Return one entry of a validator's list, without the input that it quotes."""
    steps = entry.get("loc")
    place = ".".join(map(_scalar, steps[:_MOST_ENTRIES])) if isinstance(steps, list) else ""
    return ": ".join(filter(None, [place, _text(entry.get("msg") or entry.get("message"))]))


def _readable(text: str) -> str:
    """Return a text as it is, and a web page as its title, or as its text if it has none."""
    page = text[:_LONGEST_PAGE].strip()
    if not re.match(r"<[!?a-zA-Z]", page):
        return page[:LONGEST_WORDS]
    title = _TITLE.search(page)
    shown = title[1] if title else _MARKUP.sub(" ", page)
    return html.unescape(" ".join(shown.split())[:LONGEST_WORDS])


def _stated_wait(words: str) -> float | None:
    for wait in _WAIT.findall(words.lower()):
        if parts := _DURATION.findall(wait):
            return sum(float(amount) * _SECONDS_IN[unit] for amount, unit in parts)
    return None


def _text(value: object) -> str:
    return value[:LONGEST_WORDS] if isinstance(value, str) else ""


def _scalar(value: object) -> str:
    return str(value) if isinstance(value, int) else _text(value)


def _object(value: object) -> jsontext.Json:
    return value if isinstance(value, dict) else {}


def _objects(value: object) -> list[jsontext.Json]:
    return [_object(entry) for entry in value[:_MOST_ENTRIES]] if isinstance(value, list) else []
