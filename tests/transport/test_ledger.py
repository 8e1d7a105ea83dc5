"""The ledger's migration, and what it works out from a thread's earlier requests."""

import contextlib
import sqlite3

import pytest
from msgspec.structs import replace

from translate.records.accounting import Record, Shape
from transport.storage.ledger import MIGRATIONS, Ledger, read_records, reading

SHAPE = Shape("a/b", None, None, 1, 2, [3])
OLD_ROWS = [("chat-completions", 100, 0.5), ("copilot-subscription", 100, 3.0), ("claude-subscription", 100, None)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "usage.sqlite"


@pytest.fixture
def version_1(path):
    insert = "INSERT INTO requests VALUES (?, 7, 'a', ?, 'b', 't', 'turn', 'completed', NULL, NULL, 'default', "
    insert += "?, 0, 20, 0, 0, ?, NULL, 'tools', 9)"
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        for statement in (*MIGRATIONS[0], "PRAGMA user_version = 1"):
            database.execute(statement)
        database.executemany(insert, [(n, *row) for n, row in enumerate([*OLD_ROWS, ("responses-api", 0, None)])])


def turn(thread, started_at, **fields):
    fields = {"chat_id": thread, "outcome": "completed", "project": "shop"} | fields
    return Record(started_at=started_at, thread_id=thread, **fields)


def written(path, *rows):
    with contextlib.closing(Ledger(path)) as ledger:
        for record, shape in rows:
            ledger.add(record, shape)
    return read_records(path, 0)


def test_version_1_is_read_whole_and_left_as_it_is(path, version_1):
    before = path.read_bytes()
    rows = read_records(path, 0)

    assert [(row.dollars, row.credits, row.vendor, row.cache_write_1h_tokens, row.usage_reported) for row in rows] == [
        (0.5, None, None, 0, True),
        (None, 3.0, "github", 0, True),
        (None, None, "anthropic", 20, True),
        (None, None, None, 0, False),
    ]
    assert {(row.chat_id, row.duration_ms, row.cache_miss, row.missed_tokens) for row in rows} == {("t", 7, "tools", 9)}
    assert path.read_bytes() == before


def test_the_migration_keeps_every_row(path, version_1):
    before, new = read_records(path, 0), turn("new", 100, dollars=0.25, extra_usage=True, searches=2)

    assert written(path, (new, SHAPE)) == [*before, new]
    with contextlib.closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (2,)
        assert database.execute("SELECT sum(dollars), sum(credits) FROM requests").fetchone() == (0.75, 3.0)


def test_a_missing_ledger_reads_as_empty(path):
    with reading(path) as database:
        assert database.execute("SELECT count(dollars) FROM requests").fetchone() == (0,)
    assert not path.exists()


def test_a_pause_and_a_miss_without_a_cause_are_recorded(path):
    rows = written(path, *((turn("t", at, input_tokens=100_000, cache_reported=True), SHAPE) for at in (10, 52)))

    assert [(row.pause_seconds, row.cache_miss, row.missed_tokens) for row in rows] == [
        (None, None, 0),
        (42, "unknown", 100_000),
    ]


def test_a_sub_agents_search_counts_under_the_chat(path):
    search = turn("agent", 3, kind="search", project=None)
    rows = written(path, (turn("chat", 1), SHAPE), (turn("agent", 2, chat_id="chat"), SHAPE), (search, None))

    assert {(row.chat_id, row.project) for row in rows} == {("chat", "shop")}


@pytest.mark.parametrize("order", [1, -1])
def test_a_title_counts_under_the_chat_that_started_beside_it(path, order):
    pair = [(turn("chat", 100), SHAPE), (turn("title", 101), replace(SHAPE, is_title=True))]
    others = (turn("earlier", 50), SHAPE), (turn("elsewhere", 99, project="blog"), SHAPE)

    rows = written(path, *others, *pair[::order])

    assert [row.chat_id for row in rows] == ["earlier", "elsewhere", "chat", "chat"]
    assert [row.kind for row in rows] == ["turn", "turn", "turn", "title"]
