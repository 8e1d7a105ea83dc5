"""`gateway usage`, and why a request missed the cache."""

import json
import time
import uuid

import pytest
from msgspec.structs import replace

from tests.harness.items import WEATHER, user
from tests.harness.providers import CLAUDE_MODEL
from translate.records import amounts
from translate.records.accounting import Previous, Record, Shape, explain_miss
from transport.storage.ledger import Ledger

SHAPE = Shape(model="a/b", compaction_number="0", effort="low", tools=1, system=2, items=[10, 11])


def record(**fields):
    return Record(**{"started_at": time.time(), "provider": "a", "model": "b", "outcome": "completed"} | fields)


@pytest.fixture
def spent(shell):
    ledger = Ledger(shell.home.ledger_file)
    for row in (
        record(thread_id="t1", input_tokens=30_000, cached_tokens=27_000, output_tokens=500),
        record(thread_id="t1", input_tokens=10_000, cache_miss="tools", missed_tokens=9_000),
        record(thread_id="t2", model="[red]\x1b[2J", input_tokens=20_000, output_tokens=250, credits=1.5),
        record(provider=None, model=None, outcome="failed", error_code="model_not_found"),
        record(started_at=time.time() - 30 * 86_400, input_tokens=1),
    ):
        ledger.add(row, None)
    ledger.close()


def test_the_table_adds_up_and_explains_misses(shell, spent):
    price = {"input": 10, "output": 40, "cacheRead": 1}
    local = {"type": "chat-completions", "baseUrl": "http://127.0.0.1:1/v1", "modelMetadata": {"b": {"price": price}}}
    shell.configure(providers={"a": local})
    lines = shell("usage", "--by", "model").succeeded().lines

    assert lines[:5] == [
        "Model Requests Failed Input Cached Output Billed Credits Tokens",
        "a/b 2 0 40.0k 68% 500 $0.18 - ██████████",  # 13,000 at $10, 27,000 at $1 and 500 at $40.
        "a/[red]?[2J 1 0 20.0k 0% 250 - 1.50 █████░░░░░",
        "(none) 1 1 0 - 0 - - ░░░░░░░░░░",
        "Total 4 1 60.0k 45% 750 $0.18 1.50",
    ]
    assert {"Billed: $0.18", "Copilot: 1.50 credits", "Wasted: $0.08 billed."} <= set(lines)
    assert "Failed: 1 model_not_found. For fixes: gateway doctor" in lines
    assert "1 cache miss cost 9.0k tokens that had been sent before." in lines
    assert lines[-2].endswith("a/b tools 9.0k $0.08")
    assert "MCP servers" in lines[-1]


def test_a_model_without_a_price_is_not_shown_as_free(shell, spent):
    ended = shell("usage").succeeded()

    assert "Unpriced, and in no amount: 2 requests to a/b" in ended.lines
    assert "$" not in ended.stdout


def test_json_is_whole_when_it_is_printed_in_pieces(shell, spent, monkeypatch):
    whole = shell("usage", "--json", "--by", "thread").succeeded().stdout
    monkeypatch.setattr("server.commands.usage._JSON_ENTRIES_AT_ONCE", 2)

    assert shell("usage", "--json", "--by", "thread").succeeded().stdout == whole
    assert len(json.loads(whole)["rows"]) == 3


def test_json_has_exact_numbers_for_the_chosen_days(shell, spent):
    report = json.loads(shell("usage", "--json", "--by", "thread", "--days", "40").succeeded().stdout)

    assert [(row["name"], row["input_tokens"]) for row in report["rows"]] == [
        ("t1", 40_000),
        ("t2", 20_000),
        ("(none)", 1),
    ]
    assert (report["version"], report["total"]["requests"], report["failures"]) == (1, 5, {"model_not_found": 1})
    assert [(miss["thread"], miss["cause"], miss["tokens"]) for miss in report["cache_misses"]] == [
        ("t1", "tools", 9000)
    ]


def test_an_empty_or_damaged_ledger_says_what_to_do(shell):
    assert "gateway codex" in shell("usage").succeeded().stdout
    assert json.loads(shell("usage", "--json").succeeded().stdout)["rows"] == []

    shell.home.ledger_file.write_text("No database. " * 100)
    assert "Move the file away" in shell("usage").complaint


@pytest.mark.parametrize(
    ("changes", "fields", "expected"),
    [
        ({}, {"cached_tokens": 1000}, (None, 0)),
        ({}, {}, (None, 0)),
        ({"model": "a/c"}, {}, ("model", 1000)),
        ({"tools": 9}, {}, ("tools", 1000)),
        ({"system": 9}, {"cached_tokens": 300}, ("system prompt", 700)),
        ({"items": [10, 99, 12]}, {"cached_tokens": 900}, ("item 2", 100)),
        ({"compaction_number": "1", "items": [7]}, {"input_tokens": 400}, ("compaction", 400)),
        ({}, {"started_at": 600}, ("idle too long", 1000)),
        ({}, {"started_at": 600, "cached_tokens": 1000}, (None, 0)),
        ({"effort": "high"}, {}, ("effort", 1000)),
    ],
)
def test_a_miss_is_named_for_what_changed(changes, fields, expected):
    longer = replace(SHAPE, **{"items": [10, 11, 12]} | changes)
    now = record(**{"started_at": 10, "input_tokens": 1200} | fields)

    assert explain_miss(Previous(SHAPE, 0, 1000), longer, now) == expected


def test_a_real_miss_reaches_the_report(shell, gateway, client, anthropic):
    shell.join(gateway)
    anthropic.always("Hello.")
    thread = str(uuid.uuid4())
    options = {"instructions": f"{thread} Be brief. " * 500, "headers": {"thread-id": thread}}

    history = [user("One.")]
    for tools in ([], [], [WEATHER]):
        history += [*client.stream(CLAUDE_MODEL, history, tools=tools, **options).output, user("More.")]

    gateway.ledger_row(thread_id=thread, cache_miss="tools")
    misses = json.loads(shell("usage", "--json").succeeded().stdout)["cache_misses"]
    ours = [(miss["cause"], miss["tokens"]) for miss in misses if miss["thread"] == thread]
    assert ours == [("tools", anthropic.requests[1].usage.input_tokens)]


def test_amounts_round_into_the_next_unit():
    assert [amounts.tokens(count) for count in (999, 1000, 999_949, 999_951)] == ["999", "1.0k", "999.9k", "1.0M"]
    assert [amounts.duration(seconds) for seconds in (-1, 61, 3700, 90_000)] == ["0s", "1m", "1h 1m", "1d 1h"]


def test_a_narrow_terminal_loses_token_columns_before_money(shell, spent, monkeypatch):
    monkeypatch.setattr("server.commands.terminal._PIPE_WIDTH", 50)
    ended = shell("usage", "--by", "model").succeeded()

    assert ended.lines[0] == "Model Requests Cached Credits Unpriced"
    assert max(map(len, ended.stdout.splitlines())) <= 50


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ("[limits]\ndailyDolars = 5", "Did you mean dailyDollars?"),
        ("[limits]\ndailyDollars = nan", "limits.dailyDollars: expected a number"),
        ('[providers.a]\ntype = "anthropic-api"\nmodelMetadata.b.price = { input = 1 }', "price: output is missing"),
    ],
)
def test_a_wrong_price_or_limit_is_named_and_the_report_goes_on(shell, spent, settings, complaint):
    shell.configure()
    shell.home.config_file.write_text(settings)

    ended = shell("usage", "--json").succeeded()

    assert complaint in ended.stderr
    assert json.loads(ended.stdout)["total"]["requests"] == 4


def test_the_dearest_misses_come_first_and_a_proxy_is_told_how_to_get_a_price(shell):
    ledger = Ledger(shell.home.ledger_file)
    for provider, route, vendor, model, tokens in (
        ("proxy", "anthropic-api", "local", "claude-sonnet-4-6", 190_000),
        ("plan", "claude-subscription", "anthropic", "claude-opus-5", 180_000),
        ("api", "anthropic-api", "anthropic", "claude-haiku-4-5", 100_000),
        ("api", "anthropic-api", "anthropic", "claude-opus-5", 50_000),
    ):
        target = {"provider": provider, "route": route, "vendor": vendor, "model": model}
        ledger.add(record(**target, input_tokens=tokens, cache_miss="tools", missed_tokens=tokens), None)
    ledger.close()
    lines = shell("usage").succeeded().lines

    assert [line.partition(" tools ")[2] for line in lines if " tools " in line] == [
        "50.0k $0.23",
        "100.0k $0.09",
        "180.0k $0.81 (plan)",
        "190.0k unpriced",
    ]
    assert "proxy/claude-sonnet-4-6: A server or proxy on a local address never gets a hosted model's price." in lines

    example = next(line for line in lines if line.startswith("modelMetadata")).replace("MODEL", "claude-sonnet-4-6")
    proxy = '[providers.proxy]\ntype = "anthropic-api"\nbaseUrl = "http://127.0.0.1:1/v1"\n'
    shell.home.config_file.write_text(proxy + example)
    assert "Billed: $0.92" in shell("usage").succeeded().lines  # $0.57, $0.10 and $0.25.
