"""The usage ledger: one SQLite row for each request."""

import contextlib
import sqlite3
import time
from pathlib import Path

import msgspec
from msgspec.structs import astuple

from translate.core.failures import UserError
from translate.records import accounting
from translate.records.accounting import Previous, Record, Shape
from transport.host import files

LEDGER_ERRORS = (sqlite3.Error, OverflowError, msgspec.DecodeError)
LOCK_WAIT_SECONDS = 120  # No request waits for the ledger, so it can outwait a program that has it open.
THREAD_MEMORY_SECONDS = 30 * 86_400
LATELY_SECONDS = 90 * 86_400

# A released entry never changes: a new schema is a new entry. `user_version` counts those applied.
MIGRATIONS = (
    (
        """CREATE TABLE requests (
            started_at REAL NOT NULL, duration_ms INTEGER NOT NULL,
            provider TEXT, route TEXT, model TEXT, thread_id TEXT, kind TEXT NOT NULL,
            outcome TEXT NOT NULL, error_code TEXT, upstream_code TEXT, tier TEXT,
            input_tokens INTEGER NOT NULL, cached_tokens INTEGER NOT NULL, cache_write_tokens INTEGER NOT NULL,
            output_tokens INTEGER NOT NULL, reasoning_tokens INTEGER NOT NULL, credits REAL,
            session TEXT, cache_miss TEXT, missed_tokens INTEGER NOT NULL)""",
        "CREATE INDEX requests_by_time ON requests (started_at)",
        "CREATE TABLE threads (id TEXT PRIMARY KEY, seen_at REAL NOT NULL, previous BLOB NOT NULL)",
    ),
)

_COLUMNS = ", ".join(Record.__struct_fields__)
_INSERT = f"INSERT INTO requests ({_COLUMNS}) VALUES ({', '.join('?' * len(Record.__struct_fields__))})"


class Ledger:
    """Writes rows to the ledger, from one thread only.

    While it is open, its latest rows are in the -wal file beside it, which would be lost in a move and would damage a
    file that is put in its place. So the writer closes it between bursts, and the next row opens whatever is there.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._database: sqlite3.Connection | None = None
        self._opened: list[int | None] = []  # Which files the connection has open.
        self._is_pruned = False

    def add(self, record: Record, shape: Shape | None) -> None:
        if self._database and self._inodes() != self._opened:
            self.close()
        try:
            with self._database or self._open(record.started_at) as database:
                if shape and record.outcome == "completed":
                    _compare_with_previous(database, record, shape)
                database.execute(_INSERT, astuple(record))
        except sqlite3.Error:
            self.close()
            raise

    def close(self) -> None:
        if self._database:
            # SQLite leaves the -wal file full if the ledger has moved, or if another program has it open.
            with contextlib.suppress(sqlite3.Error):
                self._database.execute("PRAGMA busy_timeout = 0")
                self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            self._database.close()
        self._database = None

    def _inodes(self) -> list[int | None]:
        stamps = (files.stamp(Path(f"{self._path}{suffix}")) for suffix in ("", "-wal", "-shm"))
        return [stamp[0] if stamp else None for stamp in stamps]

    def _open(self, now: float) -> sqlite3.Connection:
        files.make_private_folder(self._path.parent)
        if not self._path.exists():
            self._path.touch(mode=0o600)
        self._database = database = sqlite3.connect(self._path, timeout=LOCK_WAIT_SECONDS)
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA synchronous = NORMAL")
        with database:
            database.execute("BEGIN IMMEDIATE")
            for statements in MIGRATIONS[_version(database) :]:
                for statement in statements:
                    database.execute(statement)
                database.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
            if not self._is_pruned:
                database.execute("DELETE FROM threads WHERE seen_at < ?", (now - THREAD_MEMORY_SECONDS,))
        self._opened, self._is_pruned = self._inodes(), True
        return database


def read_records(path: Path, since: float) -> list[Record]:
    if not path.exists():
        return []
    try:
        with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
            query = f"SELECT {_COLUMNS} FROM requests WHERE started_at >= ? ORDER BY started_at"
            rows = database.execute(query, (since,)).fetchall() if _version(database) else []
    except sqlite3.Error as error:
        raise UserError(f"{path}: {error}. Move the file away to start a new ledger.") from None
    return [Record(**dict(zip(Record.__struct_fields__, row, strict=True))) for row in rows]


def models_used_lately(path: Path) -> frozenset[str] | None:
    """Return the qualified names of the models that have answered, or None if the ledger cannot be read just now."""
    query = "SELECT DISTINCT provider, model FROM requests WHERE started_at >= ? AND outcome = 'completed'"
    try:
        with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=0)) as database:
            rows = database.execute(query, (time.time() - LATELY_SECONDS,)).fetchall()
    except sqlite3.Error:
        return None
    return frozenset(f"{provider}/{model}" for provider, model in rows)


def _version(database: sqlite3.Connection) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise sqlite3.DatabaseError("the ledger was written by a newer gateway")
    return version


def _compare_with_previous(database: sqlite3.Connection, record: Record, shape: Shape) -> None:
    """Note any cache miss since the thread's previous request in the record, and remember this request."""
    if row := database.execute("SELECT previous FROM threads WHERE id = ?", (record.thread_id,)).fetchone():
        previous = msgspec.msgpack.decode(row[0], type=Previous)
        record.cache_miss, record.missed_tokens = accounting.explain_miss(previous, shape, record)
    latest = msgspec.msgpack.encode(Previous(shape, record.started_at, record.input_tokens))
    database.execute("INSERT OR REPLACE INTO threads VALUES (?, ?, ?)", (record.thread_id, record.started_at, latest))
