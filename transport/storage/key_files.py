"""Reads key files, so that a request gets the last good key while an editor is saving one."""

from pathlib import Path

from translate.core.failures import UserError
from translate.upstreams.credentials import is_one_key
from transport.host import files
from transport.host.log import log

_last_good: dict[Path, str] = {}
_reported: set[Path] = set()


def read_key_file(path: Path) -> str:
    """Return a key file's text, or the key that it last had if it is now missing, empty or only that key's start."""
    last = _last_good.get(path, "")
    try:
        text = files.read_text(path)
    except UserError:
        if not last:
            raise
        text = ""
    if last != text and last.startswith(text):
        if path not in _reported:
            log.warning("%s is missing or unfinished. Its last key stays in use until `gateway restart`.", path)
        _reported.add(path)
        return last
    _reported.discard(path)
    if is_one_key(text.strip()) and text.strip():
        _last_good[path] = text.strip()
    return text
