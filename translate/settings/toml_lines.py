"""A person's TOML file, edited so that every byte outside the changed lines stays.

A TOML library that writes the document out again moves blank lines and mixes line endings, and then a change cannot
be taken back exactly.
"""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from translate.core.jsontext import Json
from translate.core.user_error import UserError

KeyPath = tuple[str, ...]

_BYTE_ORDER_MARK = "\ufeff"


class _Statement(NamedTuple):
    """A header, a key with its value, a comment or a blank line."""

    text: str
    path: KeyPath = ()  # Only a header or a key has one.
    is_header: bool = False


class TomlLines:
    """Edits a TOML document one statement at a time."""

    def __init__(self, text: str) -> None:
        self.values = parse_toml(text)  # As they were before any edit.
        self._mark = _BYTE_ORDER_MARK if text.startswith(_BYTE_ORDER_MARK) else ""
        self._newline = "\r\n" if "\r\n" in text else "\n"
        body = text.removeprefix(_BYTE_ORDER_MARK)
        self._lacks_last_newline = bool(body) and not body.endswith("\n")
        self._statements = list(_split(body + self._newline * self._lacks_last_newline))

    def text(self) -> str:
        body = "".join(statement.text for statement in self._statements)
        return self._mark + (body.removesuffix(self._newline) if self._lacks_last_newline else body)

    def checked_text(self, header: str) -> str:
        """Return the edited text, or raise if it is no longer valid TOML.

        A table that was written inline, or as dotted keys, cannot be added to.
        """
        if _parsed(self.text().removeprefix(_BYTE_ORDER_MARK)) is None:
            raise UserError(f"this cannot be edited as it is. Give each provider a {header} header, then try again.")
        return self.text()

    def line(self, path: KeyPath) -> str | None:
        """Return a key's line as it is written, with its comment."""
        return next((one.text for one in self._statements if one.path == path and not one.is_header), None)

    def put_line(self, path: KeyPath, line: str) -> None:
        """Replace a key's line, or add it after the last key of its table."""
        if self._newline == "\n":  # Codex rewrites a CRLF file with LF, and a line that was kept aside must follow.
            line = line.replace("\r\n", "\n")
        new = _Statement(line if line.endswith("\n") else line + self._newline, path)
        places = [place for place, statement in enumerate(self._statements) if statement.path == path]
        if places:
            self._statements[places[0]] = new
        else:
            self._statements.insert(self._end_of(path[:-1]), new)

    def put(self, table: KeyPath, values: Json) -> None:
        """Set values in a table, and add the table if it is missing.

        A value that is already right keeps its line, and one that changes keeps its comment.
        """
        if table and not any(statement.path == table for statement in self._statements):
            gap = [_Statement(self._newline)] if self._statements else []
            self._statements += [*gap, _Statement(f"[{'.'.join(map(_key, table))}]{self._newline}", table, True)]
        for key, value in values.items():
            path = (*table, key)
            if value_at(self.values, path) == value:
                continue
            old = self.line(path)
            if old is None:
                self.remove(path)  # It may have been written as a table of its own.
            self.put_line(path, f"{_key(key)} = {inline_toml(value)}{_comment(old or '')}")

    def add(self, path: KeyPath, value: object) -> bool:
        """Add a missing key in the way that its table is written, and return whether that was possible.

        It is not if the table is written inline.
        """
        table = path[:-1]
        if self.line(table) and table:
            return False
        if table and any(one.path[: len(table)] == table for one in self._statements[: self._end_of(())] if one.path):
            line = f"{'.'.join(map(_key, path))} = {inline_toml(value)}{self._newline}"
            self._statements.insert(self._end_of(()), _Statement(line, path))
        else:
            self.put(table, {path[-1]: value})
        return True

    def has_header(self, table: KeyPath) -> bool:
        return any(one.path == table and one.is_header for one in self._statements)

    def remove_if_empty(self, table: KeyPath) -> None:
        if not any(one.path[:-1] == table and not one.is_header for one in self._statements):
            self._remove(lambda path: path == table)

    def remove(self, path: KeyPath) -> None:
        """Remove a key, or a table with its keys and the blank line above it. Comment lines stay."""
        self._remove(lambda other: other[: len(path)] == path)

    def remove_entry(self, table: str, key: str) -> None:
        """Remove an entry of a top-level table. A table that is written inline is written again, with its comment."""
        line, entries = self.line((table,)), parse_toml(self.text()).get(table, {})
        if line and key in entries:
            del entries[key]
            self.put_line((table,), f"{_key(table)} = {inline_toml(entries)}{_comment(line)}")
        else:
            self.remove((table, key))

    def _remove(self, is_unwanted: Callable[[KeyPath], bool]) -> None:
        kept: list[_Statement] = []
        for statement in self._statements:
            if not is_unwanted(statement.path):
                kept.append(statement)
            elif statement.is_header and kept and kept[-1].text == self._newline:
                kept.pop()
        self._statements = kept

    def _end_of(self, table: KeyPath) -> int:
        statements = self._statements
        start = [statement.path for statement in statements].index(table) + 1 if table else 0
        end = next((place for place in range(start, len(statements)) if statements[place].is_header), len(statements))
        if keys := [place for place in range(start, end) if statements[place].path]:
            return keys[-1] + 1
        # The file's opening comment stays first, while one that touches a header stays with that header.
        blanks = (place for place in range(start, end) if not statements[place].text.strip())
        return start if table else next(blanks, end if end == len(statements) else 0)


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text.removeprefix(_BYTE_ORDER_MARK))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        place = re.search(r"at line (\d+)", str(error))
        is_pasted = place and re.search("[\xa0\u200b“”‘’]", text.split("\n")[int(place[1]) - 1])
        fix = "Retype that line: it has a curly quote or an invisible space." if is_pasted else "Fix the syntax there."
        raise UserError(f"not valid TOML: {error}. {fix}") from None


def inline_toml(value: object) -> str:
    if isinstance(value, dict):
        pairs = ", ".join(f"{_key(key)} = {inline_toml(item)}" for key, item in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(inline_toml, value))}]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def value_at(values: object, path: KeyPath) -> object:
    for key in path:
        values = values.get(key) if isinstance(values, dict) else None
    return values


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else inline_toml(name)


def _split(text: str) -> Iterator[_Statement]:
    """Split a document into statements. A statement ends at the first line at which it is valid TOML by itself."""
    table: KeyPath = ()
    pending = ""
    for line in re.findall(r"[^\n]*\n", text):
        may_end = not pending or re.search(r"\"\"\"|'''|[\]}]", line)
        pending += line
        if not may_end or (values := _parsed(pending)) is None:
            continue
        if is_header := pending.lstrip().startswith("["):
            table = _only_path(values)
        path = table if is_header else (*table, *_key_path(pending)) if values else ()
        yield _Statement(pending, path, is_header)
        pending = ""


def _key_path(statement: str) -> KeyPath:
    """Return the path of the key that a statement sets. A quoted key may itself contain an equals sign."""
    keys = (_parsed(f"{statement[: sign.start()]}= 0") for sign in re.finditer("=", statement))
    return _only_path(next(filter(None, keys)))


def _only_path(values: object) -> KeyPath:
    if isinstance(values, dict) and values:
        ((key, inner),) = values.items()
        return (key, *_only_path(inner))
    return ()


def _comment(statement: str) -> str:
    starts = (match.start() for match in re.finditer(r"[ \t]*#", statement))
    return next((statement[start:] for start in starts if _parsed(statement[:start])), "")


def _parsed(text: str) -> dict[str, Any] | None:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return None
