"""What a request's row holds for pricing: its vendor, chat and project, and what the upstream reported."""

import json

import pytest

from tests.harness.trip import Trip
from translate.records import accounting
from translate.settings.config_file import parse_config
from translate.stages.route.index import ModelIndex
from translate.upstreams.credentials import Access

CHAT = 'type = "chat-completions"\nbaseUrl = "https://api.example/v1"'
RESPONSES = CHAT.replace("chat-completions", "responses-api")
MESSAGES = CHAT.replace("chat-completions", "anthropic-api")


def trip_to(provider=CHAT, headers=None, text="Go"):
    index = ModelIndex(parse_config(f"[providers.api]\n{provider}"), {})
    return Trip(index, json.dumps({"model": "api/asked", "input": text, "stream": True}).encode(), headers)


def row_before_an_answer(*request, **options):
    return trip_to(*request, **options).translation.ledger_row()[0]


def row_after(provider, *events):
    trip = trip_to(provider)
    trip.render_http(lambda provider: Access())
    trip.answer_http([f"data: {json.dumps(event)}\n\n".encode() for event in events])
    return trip.translation.ledger_row()[0]


def chat_row(usage, model=None, provider=CHAT):
    choices = [{"delta": {"content": "Done"}, "finish_reason": "stop"}]
    return row_after(provider, {"model": model, "choices": choices, "usage": usage and {"prompt_tokens": 100} | usage})


def responses_row(usage, output=()):
    response = {"model": "served", "output": output, "usage": {"input_tokens": 100} | usage}
    return row_after(RESPONSES, {"type": "response.completed", "response": response})


@pytest.mark.parametrize("row_of", [chat_row, responses_row])
@pytest.mark.parametrize(
    ("usage", "dollars"),
    [
        ({"cost": 0.5}, 0.5),
        ({"cost": 0}, 0),
        ({"cost": 0.5, "is_byok": False, "cost_details": {"upstream_inference_cost": 0.5}}, 0.5),
        ({"cost": 0.25, "is_byok": True, "cost_details": {"upstream_inference_cost": 5}}, 5.25),
        ({"cost": 0, "is_byok": True, "cost_details": {"upstream_inference_cost": None}}, None),
        ({"cost": {"diem": 3, "usd": 0.5}}, 0.5),
        ({"cost": {"total_cost": 0.5}}, 0.5),
        ({"cost_in_usd_ticks": 5_000_000_000}, 0.5),
        ({"cost_in_usd_ticks": 0}, None),
        ({"cost": {"points": 3}}, None),
        ({"cost": -1}, None),
        ({"cost": True}, None),
    ],
)
def test_a_stated_cost_is_dollars_and_never_credits(row_of, usage, dollars):
    row = row_of(usage)
    assert (row.dollars, row.credits) == (dollars, None)


@pytest.mark.parametrize(("named", "served"), [("maker/other", "maker/other"), ("asked", None), ([1], None)])
def test_the_served_model_is_kept_if_it_is_another(named, served):
    row = chat_row({"completion_tokens": 1}, named)
    assert (row.outcome, row.served_model) == ("completed", served)


def test_a_count_of_zero_differs_from_no_count():
    zero = {"prompt_tokens_details": {"cached_tokens": 0}}
    rows = chat_row(None), chat_row({"completion_tokens": 1}), chat_row(zero)
    assert [(row.usage_reported, row.cache_reported) for row in rows] == [(False, False), (True, False), (True, True)]
    assert not chat_row(zero, provider=f'{CHAT}\ndialect = "lmstudio"').cache_reported


def test_reads_and_writes_stay_within_the_input():
    row = chat_row({"prompt_tokens_details": {"cached_tokens": 70, "cache_write_tokens": 70}})
    assert (row.input_tokens, row.cached_tokens, row.cache_write_tokens) == (100, 70, 30)


def test_hosted_searches_are_counted_and_opened_pages_are_not():
    calls = [{"type": "web_search_call", "action": {"type": kind}} for kind in ("search", "open_page", "search")]
    assert responses_row({}, calls).searches == 2


@pytest.mark.parametrize(("minutes", "hour", "expected"), [(0, 60, 100), (60, 0, 0), (20, 40, 40), (0, 0, 0)])
def test_writes_that_grow_after_the_start_keep_their_lifetime(minutes, hour, expected):
    split = {"ephemeral_5m_input_tokens": minutes, "ephemeral_1h_input_tokens": hour}
    usage = {"cache_creation_input_tokens": minutes + hour, "cache_creation": split}
    start = {"type": "message_start", "message": {"usage": usage}}
    row = row_after(MESSAGES, start, {"type": "message_delta", "usage": {"cache_creation_input_tokens": 100}})
    assert (row.cache_write_tokens, row.cache_write_1h_tokens) == (100, expected)


@pytest.mark.parametrize(
    ("provider", "vendor"),
    [
        (CHAT, None),
        (CHAT.replace("api.example", "openrouter.ai"), "openrouter"),
        (CHAT.replace("api.example", "localhost"), "local"),
        (CHAT.replace("api.example", "192.168.1.9"), "local"),
        (CHAT.replace("api.example", "[::1]"), "local"),
        (CHAT.replace("api.example", "127.0.0.1") + '\ndialect = "deepseek"', "deepseek"),
        (CHAT + '\ndialect = "vllm"', "local"),
        ('type = "claude-subscription"', "anthropic"),
        ('type = "codex-subscription"', "openai"),
        ('type = "copilot-subscription"', "github"),
    ],
)
def test_the_vendor(provider, vendor):
    assert row_before_an_answer(provider).vendor == vendor


@pytest.mark.parametrize(
    ("headers", "chat"),
    [
        ({"session-id": "own"}, "own"),
        ({"session-id": "root", "x-codex-parent-thread-id": "parent"}, "root"),
        ({"session-id": "own", "x-codex-parent-thread-id": "parent"}, "parent"),
    ],
)
def test_a_sub_agent_counts_under_its_chat(headers, chat):
    assert row_before_an_answer(headers={"thread-id": "own"} | headers).chat_id == chat


@pytest.mark.parametrize(
    ("folder", "project"),
    [
        ("/home/ann/shop/", "shop"),
        ("C:\\Users\\ann\\R&amp;D", "R&D"),
        ("/tmp/\x1b[2Jred\u202e", "[2Jred"),
        ("/" + "é" * 300, "é" * 64),
        ("/", None),
    ],
)
def test_the_project_is_only_the_folders_name(folder, project):
    assert row_before_an_answer(text=f"<environment_context>\n  <cwd>{folder}</cwd>").project == project


@pytest.mark.parametrize(("workspaces", "project"), [({"/home/ann/shop": {}}, "shop"), ([1], None)])
def test_the_workspace_names_the_project_and_a_prompt_does_not(workspaces, project):
    headers = {"x-codex-turn-metadata": json.dumps({"thread_id": "a", "workspaces": workspaces})}
    row = row_before_an_answer(headers=headers, text="What is <cwd>secret</cwd>?")
    assert (row.thread_id, row.project) == ("a", project)


@pytest.mark.parametrize(
    ("facts", "first_cached", "misses"),
    [
        ({}, 0, 0),
        ({"cache_reported": True}, 0, 1),
        ({"cache_reported": True, "vendor": "openai"}, 0, 3),
        ({}, 5000, 3),
    ],
)
def test_misses_go_on_counting_only_where_there_is_a_cache(facts, first_cached, misses):
    shape, previous, causes = accounting.Shape("a/b", None, None, 1, 2, [3]), None, []
    for cached in (first_cached, 0, 0, 0):
        row = accounting.Record(started_at=0, input_tokens=100_000, cached_tokens=cached, **facts)
        row.cache_miss = previous and accounting.explain_miss(previous, shape, row)[0]
        previous = accounting.remembered(previous, shape, row)
        causes.append(row.cache_miss)
    assert causes.count("unknown") == misses
