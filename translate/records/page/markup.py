"""HTML that is safe by construction: every plain string is escaped, and only `tag` makes markup."""

import html
import re
from collections.abc import Iterable, Sequence

# These are invisible, or reorder the text around them.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# A line ends after each of these, so that the source can be read and compared.
_BLOCKS = {"div", "section", "article", "header", "h2", "h3", "p", "li", "tr", "details", "summary", "button", "g"}


class Html(str):
    """Text that is already markup. Joining or formatting it gives a plain string, which would be escaped again."""


def tag(name: str, /, *children: str | None, **attributes: object) -> Html:
    """Make an element. `name` may carry classes, as in `p.note`. A child or an attribute that is None is left out."""
    element, *classes = name.split(".")
    pairs = {"class": " ".join(classes) or None} | {key.replace("_", "-"): value for key, value in attributes.items()}
    written = "".join(f' {key}="{_escaped(str(value))}"' for key, value in pairs.items() if value is not None)
    ending = "\n" if element in _BLOCKS else ""
    return Html(f"<{element}{written}>{joined(children)}</{element}>{ending}")


def joined(parts: Iterable[str | None]) -> Html:
    return Html("".join(part if isinstance(part, Html) else _escaped(part) for part in parts if part))


def prose(text: str) -> Html:
    """Set a sentence whose commands and settings stand between backticks."""
    return joined(tag("code", part) if number % 2 else part for number, part in enumerate(text.split("`")))


def panel(key: str, title: str, *children: str | None, aside: str | None = None) -> Html:
    heading = tag("header", tag("h3", title, id=f"{key}-title"), aside and tag("p.note", aside))
    return tag("section.panel", heading, *children, id=key, aria_labelledby=f"{key}-title")


def meter(share: float, tone: str) -> Html:
    """Draw a share from 0 to 1, whose number stands beside it. It is SVG because the page allows no inline style."""
    fill = tag("rect", width=percent(share), height="100%", rx=3)
    return tag(f"svg.meter.{tone}", fill, aria_hidden="true")


def percent(share: float) -> str:
    return f"{100 * min(max(share, 0), 1):.4g}%"


def folded_table(key: str, label: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> Html:
    """Make a table that opens on request. It can take the focus, so that the arrow keys scroll it."""
    head = tag("thead", tag("tr", *(tag("th", column, scope="col") for column in columns)))
    lines = (tag("tr", tag("th", name, scope="row"), *(tag("td", cell) for cell in cells)) for name, *cells in rows)
    table = tag("div.scroll", tag("table", head, tag("tbody", *lines)), tabindex=0, role="region", aria_label=label)
    return tag("details", tag("summary", label), table, id=key)


def _escaped(text: str) -> str:
    return html.escape(_CONTROL.sub("?", text))
