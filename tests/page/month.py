"""A made-up month of use, which is the same each time but for its dates."""

import random
import time
from datetime import date, datetime, timedelta

from translate.core import jsontext
from translate.core.limits import FIVE_HOURS, MONTH, WEEK, Limit
from translate.records.accounting import Record
from transport.storage.ledger import Ledger

# The provider, its route, the vendor and the model.
SONNET = ("anthropic", "anthropic-api", "anthropic", "claude-sonnet-4-6")
MODELS = [
    SONNET,
    ("claude", "claude-subscription", "anthropic", "claude-opus-4-6"),
    ("copilot", "copilot-subscription", None, "gpt-5.4"),
    ("openai", "responses-api", "openai", "gpt-5.4"),
    ("claude", "claude-subscription", "anthropic", "claude-sonnet-4-6"),
    ("gemini", "chat-completions", "gemini", "gemini-2.5-pro"),
    ("deepseek", "chat-completions", "deepseek", "deepseek-v4-pro"),
    ("anthropic", "anthropic-api", "anthropic", "claude-haiku-4-5"),
    ("lab", "chat-completions", None, "house-coder"),
]
PROJECTS = ["storefront", "billing-api", "mobile-app", "docs-site", "data-pipeline", "infra"]
MISSES = ["idle too long"] * 14 + ["compaction", "compaction", "tools", "model", "unknown"]
FAILURES = ["rate_limit_exceeded"] * 4 + ["upstream_timeout", "upstream_timeout", "usage_limit_reached"]


def record(model=SONNET, **fields):
    names = dict(zip(("provider", "route", "vendor", "model"), model, strict=True))
    usual = {"started_at": time.time(), "outcome": "completed", "usage_reported": True, "cache_reported": True}
    return Record(**usual | names | fields)


def write(ledger_file, records):
    ledger = Ledger(ledger_file)
    for row in records:
        ledger.add(row, None)
    ledger.close()


def write_limits(folder):
    now = int(time.time())
    plans = {
        "claude": [Limit(FIVE_HOURS, 38, now + 8_100), Limit(WEEK, 81, now + 190_000)],
        "copilot": [Limit(MONTH, 46, now + 1_000_000)],
    }
    (folder / "limits.json").write_bytes(jsontext.encode({"version": 1, "providers": plans}))


def month():
    chance = random.Random(7)
    for back in reversed(range(30)):
        day = date.today() - timedelta(back)
        midnight = datetime(day.year, day.month, day.day).timestamp()
        count = chance.randint(1, 2) if day.weekday() > 4 else chance.randint(4, 8)
        models = chance.choices(MODELS, [6, 5, 3, 4, 2, 2, 2, 1, 0.3], k=count) if back else MODELS[:4]
        for number, model in enumerate(models):
            start = midnight + (chance.uniform(9, 18) * 3600 if back else 60 * number)
            yield from _chat(chance, f"chat-{back}-{number}", model, start)


def _chat(chance, name, model, moment):
    chat = {"thread_id": name, "chat_id": name, "project": chance.choice(PROJECTS)}
    sent = 0
    for _ in range(int(chance.triangular(4, 70, 10))):
        if chance.random() < 0.003:
            yield record(model, **chat, started_at=moment, outcome="failed", error_code=chance.choice(FAILURES))
        miss = chance.choice(MISSES) if sent and chance.random() < 0.07 else None
        pause = chance.uniform(400, 1500) if miss == "idle too long" else chance.uniform(5, 60)
        cached, size, moment = 0 if miss else sent, (sent or 24_000) + chance.randint(200, 2_400), moment + pause
        yield record(
            model,
            **chat,
            started_at=moment,
            input_tokens=size,
            cached_tokens=cached,
            cache_write_tokens=size - cached if model[2] == "anthropic" else 0,
            output_tokens=chance.randint(150, 1_800),
            credits=chance.uniform(1, 4) if model[0] == "copilot" else None,
            cache_miss=miss,
            missed_tokens=sent if miss else 0,
            pause_seconds=pause if sent else None,
        )
        sent = size
