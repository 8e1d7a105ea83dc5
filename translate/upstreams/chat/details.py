"""Whole reasoning details from their streamed fragments."""

from translate.core.jsontext import Json

_TEXT_FIELD_OF_DETAIL = {"reasoning.text": "text", "reasoning.summary": "summary"}


def joined_details(fragments: list[Json]) -> list[Json]:
    """Join fragments into whole reasoning details.

    OpenRouter streams one detail as many fragments, with the signature on the last.
    """
    runs: list[list[Json]] = []
    for fragment in fragments:
        if runs and _continues(runs[-1][-1], fragment):
            runs[-1].append(fragment)
        else:
            runs.append([fragment])
    return [_joined(run) if len(run) > 1 else run[0] for run in runs]


def _continues(last: Json, fragment: Json) -> bool:
    is_same = all(last.get(key) == fragment.get(key) for key in ("type", "index"))
    return is_same and str(fragment.get("type")) in _TEXT_FIELD_OF_DETAIL and not last.get("signature")


def _joined(run: list[Json]) -> Json:
    field = _TEXT_FIELD_OF_DETAIL[run[0]["type"]]
    given = {key: value for fragment in run[1:] for key, value in fragment.items() if value}
    return run[0] | given | {field: "".join(str(fragment.get(field) or "") for fragment in run)}
