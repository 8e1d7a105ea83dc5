"""Asks the installed Codex for its version and its bundled catalog."""

import asyncio
import contextlib
import os
import shutil
import tempfile
from pathlib import Path

import msgspec

from translate.callers.responses.catalog import base_prompt_from
from translate.core import jsontext
from transport.host import files
from transport.host.programs import output_of, version_number

RECHECK_SECONDS = 5


class CodexFacts(msgspec.Struct, frozen=True):
    """What the installed Codex reports about itself. The fields are empty if it is missing or did not answer."""

    version: str | None = None
    base_prompt: str | None = None
    catalog: bytes = b""


class _Stored(msgspec.Struct):
    """The facts as an earlier server found them."""

    stamp: tuple[int, int, int] | None
    version: str
    catalog: bytes


class InstalledCodex:
    """Caches the facts about the Codex on PATH."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._read_from: object = None
        self._facts = CodexFacts()
        self._file: Path | None = None
        self._recheck: asyncio.Task[None] | None = None

    def keep_in(self, file: Path) -> None:
        """Begin with the facts in this file, and store new ones there, so that a first catalog waits for no Codex.

        A version manager's shim stays the same when its Codex changes, so Codex is still asked a little later.
        """
        self._file = file
        with contextlib.suppress(OSError, *jsontext.UNREADABLE):
            stored = msgspec.msgpack.decode(file.read_bytes(), type=_Stored)
            if (program := shutil.which("codex")) and files.stamp(Path(program)) == stored.stamp:
                self._facts = CodexFacts(stored.version, base_prompt_from(stored.catalog), stored.catalog)
                self._read_from = stored.stamp
                self._recheck = asyncio.create_task(self._ask_later(program))

    async def facts(self) -> CodexFacts:
        """Return the facts, asking Codex again if its program has changed.

        It is also asked again if it gave no answer last time, as happens in the middle of an update.
        """
        async with self._lock:
            program = shutil.which("codex")
            if program and files.stamp(Path(program)) != self._read_from:
                await self._learn(program)
            return self._facts

    async def _ask_later(self, program: str) -> None:
        await asyncio.sleep(RECHECK_SECONDS)
        await self._learn(program)

    async def _learn(self, program: str) -> None:
        stamp = files.stamp(Path(program))
        facts = await _ask(program)
        if not facts.version or (facts, stamp) == (self._facts, self._read_from):
            return
        self._facts, self._read_from = facts, stamp if facts.catalog else None
        if self._file and facts.catalog:
            data = msgspec.msgpack.encode(_Stored(stamp, facts.version, facts.catalog))
            with contextlib.suppress(OSError):
                await asyncio.to_thread(files.write_atomically, self._file, data)


async def ask_codex(program: str, *arguments: str) -> bytes | None:
    """Run Codex with an empty home, so that the user's settings neither matter nor change."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty_home:
        return await output_of([program, *arguments], os.environ | {"CODEX_HOME": empty_home})


async def _ask(program: str) -> CodexFacts:
    version, catalog = await asyncio.gather(
        ask_codex(program, "--version"), ask_codex(program, "debug", "models", "--bundled")
    )
    return CodexFacts(version_number(version), base_prompt_from(catalog or b""), catalog or b"")
