"""Tells an edit of gateway.toml from a save that is still under way.

An editor writes from the top, so an unfinished file is missing, empty or without its end, for any length of time. A
file whose last settings were deleted looks the same. So what a file loses at its end stays in force until the user
confirms the removal, and every other change applies at once.
"""

from collections.abc import Collection

from msgspec import Struct
from msgspec.structs import fields, replace

from translate.core.config import Config
from translate.settings.config_file import parse_config
from translate.settings.toml_lines import KeyPath, TomlLines, value_at

_TABLES_OF_ENTRIES = ("providers", "aliases")


class Reading(Struct, frozen=True):
    """What a running server has taken from gateway.toml."""

    config: Config
    paths: list[KeyPath]  # The headers and keys that are in force, in the file's order.
    whole_text: str  # The last text that was known to be complete.
    kept: list[KeyPath] = []  # The entries that stay in force although the file lacks them, wholly or in part.

    def notice(self) -> str | None:
        """Tell the user what was kept, and how to be rid of it."""
        if not self.kept:
            return None
        names = ", ".join(".".join(entry) for entry in self.kept)
        return (
            f"the file has lost its end, as it does during a save, so these stay as they were: {names}. "
            "If you meant to remove them, run `gateway restart`, or `gateway remove ID` for a provider."
        )


def read_whole(text: str) -> Reading:
    return Reading(parse_config(text), TomlLines(text).paths(), text)


def read_edit(last: Reading, text: str) -> Reading:
    """Read a text that may be unfinished, and fill in its missing end from the last reading."""
    new, values = read_whole(text), TomlLines(text).values
    survivors = [place for place, path in enumerate(last.paths) if value_at(values, path) is not None]
    lost = last.paths[max(survivors, default=-1) + 1 :]
    if _may_end_inside_a_number(text) and (lost or last.whole_text.removeprefix(text)[:1].isdigit()):
        lost = [*new.paths[-1:], *lost]
    elif _ends_alike(last.whole_text, text) or _is_replaced(lost, last, new):
        return new
    kept = [entry for entry in dict.fromkeys(map(_entry, lost)) if _is_entry(entry)]
    if not kept:
        return new
    paths = list(dict.fromkeys((*new.paths, *lost)))
    return Reading(_with_entries(new.config, last.config, kept), paths, last.whole_text, kept)


def _entry(path: KeyPath) -> KeyPath:
    """Return the provider, the alias or the top-level setting that a key belongs to.

    An entry is kept whole or not at all, since a mixture could send the old key to a new address.
    """
    return path[:2] if path[0] in _TABLES_OF_ENTRIES else path[:1]


def _is_entry(path: KeyPath) -> bool:
    return len(path) == 2 or path[0] not in _TABLES_OF_ENTRIES


def _may_end_inside_a_number(text: str) -> bool:
    """Whether the last value may be cut. Any other value that is cut is not valid TOML."""
    return text[-1:].isdigit() and "#" not in text.rpartition("\n")[2]


def _ends_alike(before: str, after: str) -> bool:
    """Whether the last line is still the last, even as a comment, which shows that the whole file is there."""
    old, new = ([bare for line in text.splitlines() if (bare := line.strip("# \t"))] for text in (before, after))
    return bool(old) and old[-1:] == new[-1:] and new.count(old[-1]) >= old.count(old[-1])


def _is_replaced(lost: Collection[KeyPath], last: Reading, new: Reading) -> bool:
    """Whether the file ends in something new that takes the place of what it lost.

    That is another key in the same entry, or as many new providers or aliases as were lost.
    """
    if not new.paths or new.paths[-1] in last.paths:
        return False
    ending, gone = _entry(new.paths[-1]), set(filter(_is_entry, map(_entry, lost)))
    added = set(filter(_is_entry, map(_entry, new.paths))) - set(map(_entry, last.paths))
    successors = [entry for entry in added if entry[0] == ending[0]]
    return gone == {ending} or (all(entry[0] == ending[0] for entry in gone) and len(successors) >= len(gone))


def _with_entries(config: Config, source: Config, entries: Collection[KeyPath]) -> Config:
    """Return the configuration with these entries as they are in the source."""
    changes = {}
    for field in fields(Config):
        old = getattr(source, field.name)
        if (field.encode_name,) in entries:
            changes[field.name] = old
        elif field.name in _TABLES_OF_ENTRIES:
            restored = {name: value for name, value in old.items() if (field.name, name) in entries}
            changes[field.name] = getattr(config, field.name) | restored
    return replace(config, **changes)
