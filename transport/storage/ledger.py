"""The usage ledger: one SQLite row for each request."""

import contextlib
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import astuple

from translate.core.user_error import UserError
from translate.records import accounting
from translate.records.accounting import Previous, Record, Shape
from transport.host import files

LEDGER_ERRORS = (sqlite3.Error, OverflowError, msgspec.DecodeError)
LOCK_WAIT_SECONDS = 120  # No request waits for the ledger, so it can outwait a program that has it open.
THREAD_MEMORY_SECONDS = 30 * 86_400
LATELY_SECONDS = 90 * 86_400
TITLE_SECONDS = 5  # A chat's first turn and the request for its title start at most this far apart.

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
    (
        # Adding a column rewrites no row. What old rows imply for the new columns is worked out on reading.
        "ALTER TABLE requests ADD COLUMN dollars REAL",
        "ALTER TABLE requests ADD COLUMN cache_write_1h_tokens INTEGER",
        "ALTER TABLE requests ADD COLUMN vendor TEXT",
        "ALTER TABLE requests ADD COLUMN served_model TEXT",
        "ALTER TABLE requests ADD COLUMN usage_reported INTEGER",
        "ALTER TABLE requests ADD COLUMN cache_reported INTEGER",
        "ALTER TABLE requests ADD COLUMN extra_usage INTEGER",
        "ALTER TABLE requests ADD COLUMN searches INTEGER",
        "ALTER TABLE requests ADD COLUMN chat_id TEXT",
        "ALTER TABLE requests ADD COLUMN project TEXT",
        "ALTER TABLE requests ADD COLUMN pause_seconds REAL",
        "UPDATE requests SET dollars = credits, credits = NULL WHERE credits NOT NULL AND route = 'chat-completions'",
    ),
)

# The value of each newer column in a row that version 1 wrote.
_IMPLIED = {
    "dollars": "CASE route WHEN 'chat-completions' THEN credits END",
    "cache_write_1h_tokens": "CASE route WHEN 'claude-subscription' THEN cache_write_tokens ELSE 0 END",
    "vendor": """CASE route WHEN 'claude-subscription' THEN 'anthropic' WHEN 'codex-subscription' THEN 'openai'
        WHEN 'copilot-subscription' THEN 'github' END""",
    "served_model": "NULL",
    "usage_reported": "input_tokens > 0 OR output_tokens > 0",
    "cache_reported": "cached_tokens > 0",
    "extra_usage": "0",
    "searches": "0",
    "chat_id": "thread_id",
    "project": "NULL",
    "pause_seconds": "NULL",
}
_CREDITS = "CASE route WHEN 'chat-completions' THEN NULL ELSE credits END"

_COLUMNS = ", ".join(Record.__struct_fields__)
_FLAGS = ("usage_reported", "cache_reported", "extra_usage")  # SQLite stores them as numbers.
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
                _join_chat(database, record)
                if shape and record.outcome == "completed":
                    _compare_with_previous(database, record, shape)
                if shape and shape.is_title:
                    record.kind = "title"  # Codex calls it a turn, and a turn in another thread is a sub-agent's.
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


@contextlib.contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """Open the ledger read-only, as it is at this moment. It is never migrated, since an older server may be writing.

    Whatever the file's version, and also if there is no file, `requests` has a column for each field of `Record`.
    """
    address = f"{path.as_uri()}?mode=ro" if path.exists() else ":memory:"
    try:
        with contextlib.closing(sqlite3.connect(address, uri=True)) as database:
            database.execute("BEGIN")
            database.execute(f"CREATE TEMP VIEW requests ({_COLUMNS}) AS {_whole_rows(_version(database))}")
            yield database
    except sqlite3.Error as error:
        raise UserError(f"{path}: {error}. Move the file away to start a new ledger.") from None


def read_records(path: Path, since: float) -> list[Record]:
    with reading(path) as database:
        rows = database.execute(f"SELECT {_COLUMNS} FROM requests WHERE started_at >= ? ORDER BY started_at", (since,))
        return [record_of(row) for row in rows]


def record_of(row: tuple[object, ...]) -> Record:
    """Return the record in a row that has all the columns, in order."""
    fields: dict[str, Any] = dict(zip(Record.__struct_fields__, row, strict=True))
    fields |= {name: bool(fields[name]) for name in _FLAGS}
    return Record(**fields)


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


def _whole_rows(version: int) -> str:
    """Return the query that gives the rows of a ledger of this version in the newest form."""
    if version == 0:
        return f"SELECT {', '.join('NULL' for _ in Record.__struct_fields__)} WHERE 0"
    newer = _IMPLIED if version == 1 else {name: f"coalesce({name}, {value})" for name, value in _IMPLIED.items()}
    values = newer | {"credits": _CREDITS}
    return f"SELECT {', '.join(values.get(name, name) for name in Record.__struct_fields__)} FROM main.requests"


def _previous(database: sqlite3.Connection, thread_id: str | None) -> Previous | None:
    row = database.execute("SELECT previous FROM threads WHERE id = ?", (thread_id,)).fetchone()
    return msgspec.msgpack.decode(row[0], type=Previous) if row else None


def _join_chat(database: sqlite3.Connection, record: Record) -> None:
    """Give the record the chat and the project of the thread that it names, which may itself be a sub-agent's."""
    if owner := _previous(database, record.chat_id):
        record.chat_id, record.project = owner.chat_id or record.chat_id, record.project or owner.project


def _pair_title_with_chat(database: sqlite3.Connection, record: Record, shape: Shape) -> None:
    """Count a title under its chat, given the first request of either. They may end in any order.

    Codex asks for a title in a thread that names no chat, so the two are matched by their project and their start.
    If several match, the title stays on its own.
    """
    nearby = "started_at BETWEEN ? AND ? AND project IS ? AND chat_id = thread_id AND pause_seconds IS NULL"
    bounds = (record.started_at - TITLE_SECONDS, record.started_at + TITLE_SECONDS, record.project)
    threads = [row[0] for row in database.execute(f"SELECT DISTINCT thread_id FROM requests WHERE {nearby}", bounds)]
    known = {thread: previous for thread in threads if (previous := _previous(database, thread))}
    match [thread for thread, previous in known.items() if previous.shape.is_title != shape.is_title]:
        case [chat] if shape.is_title:
            record.chat_id = chat
        case [title]:
            update = f"UPDATE requests SET chat_id = ? WHERE thread_id = ? AND {nearby}"
            database.execute(update, (record.chat_id, title, *bounds))


def _compare_with_previous(database: sqlite3.Connection, record: Record, shape: Shape) -> None:
    """Note the pause and any cache miss since the thread's previous request, and remember this request."""
    if previous := _previous(database, record.thread_id):
        record.cache_miss, record.missed_tokens = accounting.explain_miss(previous, shape, record)
        record.pause_seconds = round(max(0.0, record.started_at - previous.started_at), 3)
    elif record.chat_id == record.thread_id:
        _pair_title_with_chat(database, record, shape)
    latest = msgspec.msgpack.encode(accounting.remembered(previous, shape, record))
    database.execute("INSERT OR REPLACE INTO threads VALUES (?, ?, ?)", (record.thread_id, record.started_at, latest))
