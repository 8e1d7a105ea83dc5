"""Asks the installed Codex for its version and its bundled catalog."""

import asyncio
import os
import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from translate.callers.responses.catalog import base_prompt_from
from transport.host import files
from transport.host.programs import output_of


@dataclass(frozen=True)
class CodexFacts:
    """What the installed Codex reports about itself. The fields are empty if it is missing or did not answer."""

    version: str | None = None
    base_prompt: str | None = None
    catalog: bytes = b""


class InstalledCodex:
    """Caches the facts about the Codex on PATH."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._read_from: object = None
        self._facts = CodexFacts()

    async def facts(self) -> CodexFacts:
        """Return the facts, asking Codex again if its program has changed.

        It is also asked again if it gave no answer last time, as happens in the middle of an update.
        """
        async with self._lock:
            program = shutil.which("codex")
            if program and (stamp := files.stamp(Path(program))) != self._read_from:
                facts = await _ask(program)
                if facts.version:
                    self._facts, self._read_from = facts, stamp if facts.catalog else None
            return self._facts


async def ask_codex(program: str, *arguments: str) -> bytes | None:
    """Run Codex with an empty home, so that the user's settings neither matter nor change."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty_home:
        return await output_of([program, *arguments], os.environ | {"CODEX_HOME": empty_home})


async def _ask(program: str) -> CodexFacts:
    version, catalog = await asyncio.gather(
        ask_codex(program, "--version"), ask_codex(program, "debug", "models", "--bundled")
    )
    number = re.search(rb"\d+\.\d+\.\d+", version or b"")
    return CodexFacts(number[0].decode() if number else None, base_prompt_from(catalog or b""), catalog or b"")
